"""A metric's points in a form that does not depend on the file's format, and how two such tracks relate."""

import math
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from agentgauge.records.arrays import Bools, Floats
from agentgauge.records.journals import Journal
from agentgauge.records.series import NO_AGENT, Series, concatenate

# Tracks are `nested` where they agree wherever both have points. The last three have no point in common:
# the new one is of `other agents`, or all its steps are `later` or `earlier`.
Relation = Literal["same", "nested", "differs", "other agents", "later", "earlier"]

_POINT = struct.Struct("3d")
_EVENT_LABELS = ("agent", "kind", "to", "name", "text")
_VALUES_WEIGHED = 8


class Track(NamedTuple):
    """One metric's points in one run, for comparing.

    `data` holds each point's agent, place and value as three doubles, in arrival order. The place is a step if the
    track is `stepped`, else a time, else minus infinity. Agents are hashes, and so are the values of a track that
    is `worded`.
    """

    data: bytes
    stepped: bool
    worded: bool

    @property
    def size(self) -> int:
        return len(self.data) // _POINT.size

    @property
    def points(self) -> Floats:
        return np.frombuffer(self.data).reshape(-1, 3)


def track_of(series: Series) -> Track:
    places = series.times if series.steps is None else series.steps
    stepped, worded = series.steps is not None, bool(series.categories)
    if len(series) == 1 and series.agent_codes is None:
        place, value = math.nan if places is None else places.item(), series.values.item()
        value = _worth(series.categories[int(value)]) if worded else value
        return Track(_POINT.pack(0, -math.inf if math.isnan(place) else place, value), stepped, worded)
    values = series.values
    if worded:
        values = np.array([_worth(text) for text in series.categories])[values.astype(np.intp)]
    agents = np.array([*(_hash(name) + 1 for name in series.agents), 0])
    codes = NO_AGENT if series.agent_codes is None else series.agent_codes
    return Track(_packed(agents[codes], places, values), stepped, worded)


def journal_track(journal: Journal) -> Track:
    mixed = np.nan_to_num(journal.values).astype(np.float32).view(np.uint32).astype(np.int64)
    for name in _EVENT_LABELS:
        labels = journal[name]
        mixed = (mixed * 31 + np.array([*map(_hash, labels.names), 0])[labels.codes]) % 16_777_213
    return Track(_packed(np.zeros(1), journal.times, mixed), stepped=False, worded=True)


def relate(new: Track, old: Track) -> Relation:
    if new.data == old.data:
        return "same"
    if _plainly_differ(*sorted((new, old), key=lambda track: len(track.data))):
        return "differs"
    ours, theirs = new.points, old.points
    final, curve = (ours, theirs) if old.stepped else (theirs, ours)
    if new.stepped != old.stepped and len(final) == 1:
        end = curve[curve[:, 1] == curve[:, 1].max()]
        return "nested" if _equal(final[:, ::2], end[-1:, ::2]) else "differs"
    if _holds(*sorted((ours, theirs), key=len)):
        return "same" if len(ours) == len(theirs) else "nested"
    ours, theirs = ours[np.isin(ours[:, 0], theirs[:, 0])], theirs[np.isin(theirs[:, 0], ours[:, 0])]
    if not len(ours):
        return "other agents"
    if new.stepped and old.stepped:
        first = max(ours[:, 1].min(), theirs[:, 1].min())
        last = min(ours[:, 1].max(), theirs[:, 1].max())
        if first > last:
            return "later" if ours[0, 1] > theirs[0, 1] else "earlier"
        ours, theirs = (points[(first <= points[:, 1]) & (points[:, 1] <= last)] for points in (ours, theirs))
    return "nested" if len(ours) and len(theirs) and _holds(*sorted((ours, theirs), key=len)) else "differs"


def opening(track: Track) -> bytes:
    """Return the first value, roughly: a key that a track shares with its copies and with those that go on from it."""
    points = track.points
    first = points[0] if len(points) == 1 else points[np.lexsort(points.T[[2, 0, 1]])[0]]
    return b"%.6g" % first[2]


def detail(track: Track) -> float:
    """Estimate how many bits it would take to guess this track. A lone 0, 1 or word counts for none."""
    values = track.points[:, 2]
    changes = int(np.count_nonzero(np.abs(np.diff(np.nan_to_num(values).clip(-1e300, 1e300)))))
    timed = not track.stepped and math.isfinite(track.points[0, 1])
    numbers = [*([] if track.worded else values[:: 1 + len(values) // _VALUES_WEIGHED].tolist())]
    numbers += track.points[[0, -1], 1].tolist() if timed else []
    return changes + math.log2(10) * sum(_digits(set(numbers)))


def merged(tellings: Sequence[Series]) -> Series:
    """Make one series from several that agree, oldest first: the longest, with the points that only others have."""
    whole, *others = sorted(tellings, key=len)[::-1]
    for other in others:
        if other.metric.type == whole.metric.type:
            has, offered = track_of(whole), track_of(other)
            if has.stepped and offered.stepped:
                lacking = ~np.isin(_spots(offered.points), _spots(has.points))
            else:
                lacking = ~np.isin(offered.points[:, 0], has.points[:, 0])
            whole = concatenate([whole, other.take(lacking)]) if lacking.any() else whole
    return whole


def _plainly_differ(short: Track, long: Track) -> bool:
    """Tell whether two tracks differ at the shorter one's end, as most that differ do. That is quick to see."""
    end = len(short.data) - _POINT.size
    (*spot, value), (*its_spot, its_value) = (_POINT.unpack_from(track.data, end) for track in (short, long))
    is_far = spot == its_spot and abs(value - its_value) > 1e-6 * (abs(value) + 1)
    # Several points at one place may have come in another order.
    return is_far and all(track.data.count(short.data[end : end + 16]) == 1 for track in (short, long))


def _holds(short: Floats, long: Floats) -> bool:
    """Tell whether the points of `short` are the first of `long` or, in any order, plainly a part of it."""
    if _equal(short, long[: len(short)]):
        return True
    if len(long) > len(short):
        long = long[np.isin(_spots(long), _spots(short))]
    if len(long) > len(short):
        long = long[np.isin(long[:, 2], short[:, 2])]
    return len(long) == len(short) and _equal(*(p[np.lexsort(p.T[::-1])] for p in (short, long)))


def _equal(ours: Floats, theirs: Floats) -> bool:
    return bool((ours[:, 0] == theirs[:, 0]).all() and _close(ours[:, 1:], theirs[:, 1:]).all())


@np.errstate(all="ignore")
def _close(ours: Floats, theirs: Floats) -> Bools:
    """Tell whether values are equal but for what saving loses. Excel's CSV keeps about ten digits, float32 fewer."""
    close: Bools = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    if not close.all():
        for exact, saved in ((ours, theirs), (theirs, ours)):
            size = np.abs(saved)
            close |= np.abs(exact - saved) < 5.1e-10 * np.where((size > 1e-4) & (size < 1e8), size + 1, 0)
            for kept in (exact, exact.round(10), exact.astype(np.float32)):
                close |= np.abs(kept - saved) < 1e-14 * size
    return close


def _spots(points: Floats) -> np.ndarray:
    """Return each point's agent and place, as one number that can be sorted."""
    return np.ascontiguousarray(points[:, :2]).view(np.complex128)[:, 0]


def _packed(agents: np.ndarray, places: Floats | None, values: np.ndarray) -> bytes:
    points = np.empty((len(values), 3))
    points[:, 0], points[:, 2] = agents, values
    points[:, 1] = -np.inf if places is None else np.where(np.isnan(places), -np.inf, places)
    return points.tobytes()


def _worth(text: str) -> float:
    """Turn a category into a number to compare by.

    One stray word turns a column of numbers into categories, and its numbers must still be recognised. Each format
    spells a date in its own way. It counts as in pandas' JSON, in milliseconds.
    """
    with suppress(ValueError):
        return float(text)
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
    return _hash(text) >> 8


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _digits(numbers: set[float]) -> Iterator[float]:
    """Yield how many digits it takes to guess each number.

    A share such as 2/3 has many digits, but is as easily guessed as a small whole number.
    """
    for value in map(abs, numbers):
        if math.isfinite(value) and value not in (0, 1):
            share = Fraction(value).limit_denominator(100)
            is_share = abs(share - value) < 1e-7 * min(value, 100) and share.denominator > 1
            written = len(f"{value:.9e}"[:11].replace(".", "").rstrip("0"))
            yield min(written, math.log10(share.numerator * share.denominator)) if is_share else written
