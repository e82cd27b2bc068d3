"""Works out how long a run lasted on its journal's own clock, which is what a rate is taken over.

The span of a few events says nothing of it: two incidents 5 s apart may be all that happened in ten minutes.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
from msgspec import Struct

from agentgauge.journal.figures import Figures, Span
from agentgauge.records.runs import plain_name
from agentgauge.records.series import Series

ENOUGH_EVENTS = 30
# Samples of a run begin a little after it does, and end a little before, by at most this share of their span.
_OVERHANG = 0.25
# A stated length may have been rounded down by a second, or by this share.
_ROUNDING = 0.02

_RUN = "(?:run|session|game|match|episode|level|round|mission|playtest|play|simulation|sim)"
_START = re.compile(f"{_RUN}?(?:start|started|begin){_RUN}?")
_END = re.compile(f"{_RUN}?(?:end|ended|finish|finished){_RUN}?|{_RUN}(?:over|stop|stopped)")

_SECONDS_IN = {
    **dict.fromkeys(("ms", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
    **dict.fromkeys(("h", "hours"), 3600.0),
}
_UNIT = "|".join(_SECONDS_IN)
_DURATION = re.compile(rf"(?:total)?(?:{_RUN}?duration|playtime)(?:in)?[(\[]?({_UNIT})?[)\]]?")
# Without a unit, these may as well count steps.
_LENGTH = re.compile(rf"(?:total)?{_RUN}?(?:length)?(?:in)?[(\[]?({_UNIT})?[)\]]?")
_CLOCK = re.compile(rf"{_RUN}?time[(\[]?s?[)\]]?|seconds")

# Kinds with the same key are one kind. Every run is asked about the same few.
kind_key = lru_cache(maxsize=4096)(plain_name)


class Timing(Struct, frozen=True):
    """Holds what a run's measurements say of its length: the seconds that they state, and the times that they span."""

    stated: float | None = None
    span: Span | None = None

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(self.stated or other.stated, _hull(filter(None, (self.span, other.span))))


def marks_an_end(kind: str) -> bool:
    return _END.fullmatch(kind_key(kind)) is not None


def marks_a_start(kind: str) -> bool:
    return _START.fullmatch(kind_key(kind)) is not None


def seconds_in(name: str, unit: str | None = None) -> float | None:
    """Return the seconds in one unit of a column or field, if its name plainly means a run's length."""
    plain, given = plain_name(name), plain_name(unit or "")
    if found := _DURATION.fullmatch(plain):
        return _SECONDS_IN.get(found[1] or given or "s")
    if plain not in ("s", "h", "min", "mins", "ms") and (found := _LENGTH.fullmatch(plain)):
        is_plain = "length" in plain or (found[1] or "").endswith(("seconds", "minutes"))
        return _SECONDS_IN.get(found[1] or given) if is_plain else None
    return None


def stated_in(fields: Mapping[str, object]) -> float | None:
    """Return the seconds that one of these parameters or fields gives as the run's length."""
    for name, value in fields.items():
        if scale := seconds_in(name):
            try:
                seconds = scale * float(str(value))
            except ValueError:
                continue
            if 0 < seconds < math.inf:
                return seconds
    return None


def timing_of(series: Series) -> Timing:
    """Read a run's length from a series. A duration that changes within the run is something else's, and is ignored."""
    name, values, times = series.metric.name, series.values, series.times
    stated = None
    if series.metric.type == "number" and len(values):
        scale = seconds_in(name, series.metric.unit)
        if scale and 0 < values[0] < math.inf and (values == values[0]).all():
            stated = scale * float(values[0])
        elif times is None and _CLOCK.fullmatch(plain_name(name)) and (np.diff(values) >= 0).all():
            times = values
    if times is None or not len(times := times[np.isfinite(times)]):
        return Timing(stated)
    return Timing(stated, (float(times.min()), float(times.max())))


class Length:
    """Works out a run's length. Where only its events tell, that depends on the kind whose rate is taken."""

    def __init__(self, figures: Figures, stated: float | None, timing: Timing) -> None:
        self._figures = figures
        self._whole = _hull(figures.spans.values()) if figures.clock not in ("ticks", "none") else None
        self._known = stated if figures.clock == "none" else None
        if self._whole:
            marked = _covering(_start_to_end(figures), self._whole)
            self._known = marked or stated or _covering(timing.span, self._whole)

    def minutes(self, kind: str, events: int) -> float | None:
        """Return the minutes over which to take the rate of a kind of which the run has this many events."""
        seconds = self._known
        if not seconds and self._whole and self._figures.events - events >= ENOUGH_EVENTS:
            firsts, lasts = self._extremes
            first = next(time for time, other in firsts if other != kind_key(kind))
            last = next(time for time, other in lasts if other != kind_key(kind))
            seconds = _covering((first, last), self._whole)
        return seconds / 60 if seconds else None

    @cached_property
    def _extremes(self) -> tuple[list[tuple[float, str]], list[tuple[float, str]]]:
        """Each kind's first time, earliest first; and its last, latest first."""
        spans = self._figures.spans.items()
        return (
            sorted((first, kind_key(kind)) for kind, (first, _) in spans),
            sorted(((last, kind_key(kind)) for kind, (_, last) in spans), reverse=True),
        )


def lengths_of(runs: Sequence[tuple[Figures, float | None, Timing]]) -> list[Length]:
    """Return the length of each of a variant's runs, from its journal, its stated duration and its measurements.

    If the events of any run outlast its stated length, those lengths are on another clock, and none is used.
    """
    stated = [duration or timing.stated for _, duration, timing in runs]
    if any(length and _outlasts(run[0], length) for run, length in zip(runs, stated, strict=True)):
        stated = [None] * len(runs)
    return [
        Length(figures, length, timing) for (figures, _, timing), length in zip(runs, stated, strict=True)
    ]


def _outlasts(figures: Figures, seconds: float) -> bool:
    return figures.clock != "ticks" and (figures.duration or 0) > seconds + max(1, _ROUNDING * seconds)


def _start_to_end(figures: Figures) -> Span | None:
    starts = _hull(span for kind, span in figures.spans.items() if marks_a_start(kind))
    ends = _hull(span for kind, span in figures.spans.items() if marks_an_end(kind))
    return (starts[0], ends[1]) if starts and ends else None


def _covering(span: Span | None, events: Span) -> float | None:
    """Return the length of the span with any events just beyond it, or None if events lie far outside it."""
    if span is None:
        return None
    first, last = min(span[0], events[0]), max(span[1], events[1])
    overhang = max(span[0] - first, last - span[1])
    return round(last - first, 6) if overhang <= _OVERHANG * (span[1] - span[0]) else None


def _hull(spans: Iterable[Span]) -> Span | None:
    times = [time for span in spans for time in span]
    return (min(times), max(times)) if times else None
