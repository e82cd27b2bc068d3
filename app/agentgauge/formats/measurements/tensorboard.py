"""The scalars of a TensorBoard event file.

A record is a length, its checksum, an `Event` in Protocol Buffers, and that event's checksum. Only a
few fields are wanted, so they are decoded here, and reading needs nothing installed.
"""

import struct
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.encodings import first_bytes
from agentgauge.formats.points import HELD_POINTS
from agentgauge.formats.text import tidy
from agentgauge.records.runs import Run
from agentgauge.records.series import Metric, Series
from agentgauge.wording import count, listing

# Field numbers of Event, Summary.Value and TensorProto.
_WALL_TIME, _STEP, _SUMMARY = 1, 2, 5
_TAG, _SIMPLE_VALUE, _TENSOR, _METADATA = 1, 2, 8, 9
_DTYPE, _SHAPE, _CONTENT = 1, 2, 4
_OTHER_VALUES = {3: "histogram", 4: "image", 5: "histogram", 6: "audio clip"}
_PLUGINS = {"histograms": "histogram", "images": "image", "audio": "audio clip", "text": "text"}
# By dtype: how a value is packed, and the field that holds it where the content does not.
_SCALARS = {1: ("<f", 5), 2: ("<d", 6), 3: ("<i", 7), 9: ("<q", 10), 10: ("<?", 11)}


def recognises(file: InputFile) -> bool:
    return _length(first_bytes(file)[:12]) is not None


def read(file: InputFile) -> Iterator[Run]:
    held: defaultdict[bytes, array[float]] = defaultdict(lambda: array("d"))
    skipped: Counter[str] = Counter()
    plugins: dict[bytes, str] = {}
    size = 0
    for offset, record in _records(file):
        try:
            for tag, point in _scalars(record, plugins, skipped):
                held[tag].extend(point)
                size += 1
        except (IndexError, KeyError, TypeError, ValueError, struct.error):
            raise file.refusal(f"the event at byte {offset:,} is damaged.") from None
        if size >= HELD_POINTS:
            yield _part(file, held)
            held.clear()
            size = 0
    if skipped:
        kinds = listing(count(times, kind) for kind, times in skipped.items())
        file.warn(f"only scalars are read. Skipped: {kinds}.")
    if held:
        yield _part(file, held)


def _part(file: InputFile, held: dict[bytes, "array[float]"]) -> Run:
    series = []
    for tag, points in held.items():
        steps, times, values = np.array(points).reshape(-1, 3).T.copy()
        # A script that gives no step logs everything at step 0, and every value must count.
        stepless = len(steps) > 1 and not steps.any()
        metric = Metric(tidy(tag.decode(errors="replace")).replace("\0", ""))
        series.append(Series(metric, values, None if stepless else steps, times))
    return Run(file.folder or file.label, PurePosixPath(file.name).name, tuple(series))


def _records(file: InputFile) -> Iterator[tuple[int, bytes]]:
    size, offset = file.path.stat().st_size, 0
    with file.path.open("rb") as stream:
        while header := stream.read(12):
            length = _length(header)
            if length is None and len(header) == 12 and any(header):
                raise file.refusal(f"the record at byte {offset:,} is damaged.")
            if length is None or offset + length + 16 > size:
                file.warn("the last event is cut short, as when a run is still going, and was left out.")
                return
            yield offset, stream.read(length + 4)[:length]
            offset = file.bytes_read = offset + length + 16


def _scalars(
    record: bytes, plugins: dict[bytes, str], skipped: Counter[str]
) -> Iterator[tuple[bytes, tuple[float, float, float]]]:
    """Each scalar's tag, and its step, time and value."""
    event = dict(_fields(record))
    if _SUMMARY not in event:
        return
    step = _signed(event.get(_STEP, 0))
    time = struct.unpack("<d", event[_WALL_TIME])[0] if _WALL_TIME in event else np.nan
    for _, entry in _fields(event[_SUMMARY]):
        fields = dict(_fields(entry))
        tag = fields.get(_TAG, b"")
        if _SIMPLE_VALUE in fields:
            yield tag, (step, time, struct.unpack("<f", fields[_SIMPLE_VALUE])[0])
            continue
        # Only a tag's first value need say which plugin it is for.
        if _METADATA in fields:
            plugin = dict(_fields(dict(_fields(fields[_METADATA])).get(1, b""))).get(1, b"scalars")
            plugins[tag] = plugin.decode(errors="replace")
        plugin = plugins.get(tag, "scalars")
        value = _tensor_scalar(fields[_TENSOR]) if _TENSOR in fields and plugin == "scalars" else None
        if value is not None:
            yield tag, (step, time, value)
        else:
            other = next((kind for number, kind in _OTHER_VALUES.items() if number in fields), None)
            skipped[other or _PLUGINS.get(plugin, "other value")] += 1


def _tensor_scalar(tensor: bytes) -> float | None:
    fields = dict(_fields(tensor))
    sizes = [
        dict(_fields(size)).get(1, 0) for number, size in _fields(fields.get(_SHAPE, b"")) if number == 2
    ]
    if fields.get(_DTYPE) not in _SCALARS or any(size != 1 for size in sizes):
        return None
    packing, own = _SCALARS[fields[_DTYPE]]
    if _CONTENT in fields or (own in fields and packing in ("<f", "<d")):
        return float(struct.unpack_from(packing, fields.get(_CONTENT) or fields[own])[0])
    whole = fields.get(own, 0)
    return float(_signed(whole if isinstance(whole, int) else _varint(whole, 0)[0]))


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """Each field's number, with its integer or its bytes."""
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        if key & 7 == 0:
            value, at = _varint(message, at)
            yield key >> 3, value
            continue
        length, at = _varint(message, at) if key & 7 == 2 else ({1: 8, 5: 4}[key & 7], at)
        yield key >> 3, message[at : at + length]
        at += length


def _varint(data: bytes, at: int) -> tuple[int, int]:
    if data[at] < 0x80:
        return data[at], at + 1
    value = 0
    for place in range(10):
        value |= (data[at + place] & 0x7F) << 7 * place
        if data[at + place] < 0x80:
            return value, at + place + 1
    raise ValueError("an integer of more than ten bytes")


def _signed(value: int) -> int:
    return value - (1 << 64) if value >> 63 else value


@lru_cache(maxsize=4096)
def _length(header: bytes) -> int | None:
    """The length in a record's first twelve bytes, if its masked CRC-32C holds."""
    if len(header) < 12:
        return None
    crc = 0xFFFFFFFF
    for byte in header[:8]:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    length, stated = struct.unpack("<QI", header)
    return int(length) if ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF == stated else None


FORMAT = Format("tensorboard", "a TensorBoard event file", recognises, read, columns=lambda _: ())
