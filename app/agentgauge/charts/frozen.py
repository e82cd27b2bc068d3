"""A chart apart from its page: with nothing that leads back there, and packed to be kept."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from agentgauge.charts.base import Chart
from agentgauge.errors import TooLarge
from agentgauge.records.limits import MEGABYTE

ENCODING = 1
_MOST_MEGABYTES = 20


@dataclass(frozen=True, slots=True)
class Picture:
    """A chart with its words.

    `finding` is the sentence that the chart bears out, and `details` add to it. `hint` says what a click does.
    """

    chart: Chart
    caption: str = ""
    finding: str = ""
    details: Sequence[str] = ()
    hint: str = ""


def detached(picture: Picture) -> Picture:
    """A picture without the addresses that its points lead to, or the hint to click them."""
    traces = [
        {**trace, "customdata": _without_addresses(trace["customdata"])} if "customdata" in trace else trace
        for trace in picture.chart.traces
    ]
    return replace(picture, chart=replace(picture.chart, traces=traces), hint="")


def pack(picture: Picture) -> bytes:
    """Compressed JSON, in Python's dialect, which keeps NaN and the infinities."""
    text = json.dumps(asdict(detached(picture)), default=_plain, separators=(",", ":"))
    if len(text) > _MOST_MEGABYTES * MEGABYTE:
        raise TooLarge(f"This chart holds over {_MOST_MEGABYTES} MB. Narrow it down, or pin it live.")
    return zlib.compress(text.encode())


def unpack(packed: bytes) -> Picture:
    document = json.loads(zlib.decompress(packed))
    return Picture(**document | {"chart": Chart(**document["chart"])})


def _without_addresses(data: object) -> object:
    if isinstance(data, np.ndarray | list | tuple):
        return [_without_addresses(item) for item in data]
    return None if isinstance(data, str) and data.startswith("/") else data


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
