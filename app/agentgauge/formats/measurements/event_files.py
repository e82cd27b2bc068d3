"""The scalars, restarts and hyperparameters in one TensorBoard event file.

A record is a length, its checksum, an `Event` in Protocol Buffers, and that event's checksum.
"""

import math
import struct
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from agentgauge.formats import points
from agentgauge.formats.base import InputFile
from agentgauge.formats.text import tidy
from agentgauge.records.arrays import Floats
from agentgauge.wording import count, listing

_HEADER = struct.Struct("<QI")
_KINDS = {
    **dict.fromkeys(("histo", "histograms", "obsolete_old_style_histogram"), "histogram"),
    **dict.fromkeys(("image", "images"), "image"),
    "audio": "audio clip",
    "text": "text",
}
# By a tensor's dtype: how a value is packed in its content, and the field that holds it otherwise.
_NUMBERS = {
    1: ("<f", "float_val"),
    2: ("<d", "double_val"),
    3: ("<i", "int_val"),
    9: ("<q", "int64_val"),
    10: ("<?", "bool_val"),
}


@dataclass(frozen=True)
class EventStretch:
    """The scalars of successive events. `points` has each tag's (steps, times, values, places in the file).

    `restart` is the step from which the writer then disowned all that it had logged, if it did.
    """

    points: dict[str, Floats]
    restart: float = math.inf


@dataclass
class Events:
    """Reads one event file. Iterate over it for the file's stretches. The other fields are complete after that."""

    file: InputFile
    opened: float = math.nan
    hyperparameters: dict[str, str] | None = None
    _skipped: Counter[str] = field(default_factory=Counter)
    _plugins: dict[str, str] = field(default_factory=dict)

    def __iter__(self) -> Iterator[EventStretch]:
        from google.protobuf.message import DecodeError

        try:
            yield from self._stretches()
        except (DecodeError, struct.error):
            raise self.file.refusal(f"the event at byte {self.file.bytes_read:,} is damaged.") from None
        if self._skipped:
            kinds = listing(count(times, kind) for kind, times in self._skipped.items())
            self.file.warn("not_numbers", f"only scalars are read. Skipped: {kinds}.")

    def _stretches(self) -> Iterator[EventStretch]:
        from tensorboardX.proto.event_pb2 import Event, SessionLog

        held: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        size = 0
        for record in _records(self.file):
            event = Event.FromString(record)
            if not self.file.bytes_read:
                self.opened = event.wall_time
            values = event.summary.value
            # Indexing is several times faster than iterating over a repeated field.
            for index in range(len(values)):
                value = values[index]
                number = value.simple_value
                if number or value.HasField("simple_value") or (number := self._other(value)) is not None:
                    held[value.tag].extend(
                        (event.step, event.wall_time or math.nan, number, self.file.bytes_read)
                    )
                    size += 1
            if not values and event.session_log.status == SessionLog.START:
                yield EventStretch(_emptied(held), event.step)
            elif size >= points.HELD_POINTS:
                yield EventStretch(_emptied(held))
                size = 0
        yield EventStretch(_emptied(held))

    def _other(self, value: Any) -> float | None:
        """The scalar in a value that is no simple one, if it has one."""
        # Only a tag's first value need say which plugin it is for.
        if named := value.metadata.plugin_data.plugin_name:
            self._plugins[value.tag] = named
        plugin, kind = self._plugins.get(value.tag, "scalars"), value.WhichOneof("value")
        if plugin == "hparams":
            self.hyperparameters = (self.hyperparameters or {}) | _hyperparameters(value)
        elif kind == "tensor" and plugin == "scalars" and (number := _scalar(value.tensor)) is not None:
            return number
        else:
            self._skipped[_KINDS.get(kind) or _KINDS.get(plugin, "other value")] += 1
        return None


def is_event_file(file: InputFile) -> bool:
    header = file.source.start[: _HEADER.size]
    # No record is 4 GB long. Looking for that first spares all other files the library's import.
    return header[4:8] == bytes(4) and _length(header) is not None


def _records(file: InputFile) -> Iterator[bytes]:
    """Yield the file's records. While a record is in hand, `file.bytes_read` is where it starts."""
    size, file.bytes_read = file.path.stat().st_size, 0
    with file.path.open("rb") as stream:
        while header := stream.read(_HEADER.size):
            length = _length(header)
            if length is None and len(header) == _HEADER.size and any(header):
                raise file.refusal(f"the record at byte {file.bytes_read:,} is damaged.")
            if length is None or (end := file.bytes_read + length + 16) > size:
                file.warn(
                    "cut_off", "the last event is cut short, as when a run is still going, and was left out."
                )
                return
            if length > file.limits.row_bytes:
                file.warn(
                    "too_large",
                    "an event past AGENTGAUGE_MAX_ROW_MB, such as a video or a graph, was left out.",
                )
                stream.seek(end)
            else:
                yield stream.read(length + 4)[:length]
            file.bytes_read = end


@lru_cache(maxsize=4096)
def _length(header: bytes) -> int | None:
    """The length in a record's header, if its checksum holds."""
    from tensorboardX.record_writer import masked_crc32c

    if len(header) < _HEADER.size:
        return None
    length, checksum = _HEADER.unpack(header)
    return int(length) if masked_crc32c(header[:8]) == checksum else None


def _emptied(held: dict[str, "array[float]"]) -> dict[str, Floats]:
    found = {_name(tag): np.array(numbers).reshape(-1, 4).T for tag, numbers in held.items()}
    held.clear()
    return found


def _name(text: str) -> str:
    return tidy(text).replace("\0", "")


def _scalar(tensor: Any) -> float | None:
    if tensor.dtype not in _NUMBERS or any(axis.size != 1 for axis in tensor.tensor_shape.dim):
        return None
    packing, own = _NUMBERS[tensor.dtype]
    numbers = (
        struct.unpack_from(packing, tensor.tensor_content) if tensor.tensor_content else getattr(tensor, own)
    )
    return float(numbers[0]) if numbers else 0.0


def _hyperparameters(value: Any) -> dict[str, str]:
    from tensorboardX.proto.plugin_hparams_pb2 import HParamsPluginData

    given = HParamsPluginData.FromString(value.metadata.plugin_data.content).session_start_info.hparams
    settings = {
        name: getattr(given[name], given[name].WhichOneof("kind") or "string_value") for name in given
    }
    return {
        _name(name): str(setting).removesuffix(".0") if isinstance(setting, float) else _name(str(setting))
        for name, setting in sorted(settings.items())
    }
