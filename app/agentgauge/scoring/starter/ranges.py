"""The range over which a metric is scored, and the variants whose values decide it."""

import math
from collections.abc import Collection, Sequence
from functools import reduce

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.starter.directions import FAULTS, Better
from agentgauge.scoring.starter.names import word_set, words
from agentgauge.scoring.starter.observed import Observed, mean_of

Ends = tuple[float, float]

_PERCENTAGES = word_set("pct percent percentage")
_GOOD_SHARES = word_set("success accuracy acc precision recall coverage win winrate pass completion")
_SHARES = _GOOD_SHARES | word_set("rate share fraction frac ratio probability prob score quality")
_COUNTS = FAULTS | word_set("death")
# Elo has no true zero. A lead of 400 wins ten games in eleven.
_ELO_REACH = 400.0
# A run is an outlier if it is this many times the size that three quarters of its variant's runs stay within.
_OUTLYING = 5
# A variant is hopeless if it trails the leader by this share of the heaviest metric's range.
_HOPELESS = 0.2


def span(observed: Observed, among: Collection[str] = (), better: Better | None = None) -> Ends:
    """Find round numbers that hold the values and 0, so that a difference counts by its share of their size.

    A range from the least value to the greatest would make 0.4 ms in 100 weigh as much as 60 points of success.
    It holds the means and the usual runs of the variants `among`, or else of all. The others stretch only
    its `better` end, so that none of them can win by lying far beyond it.
    """
    held = [runs for name, runs in observed.values.items() if name in among] or [*observed.values.values()]
    values = np.concatenate([*map(_usual, held), [*map(mean_of, held)]]) if held else np.array([0.0, 1.0])
    low, high = float(values.min()), float(values.max())
    means = [mean_of(_usual(runs)) for runs in observed.values.values()]
    low = min([low, *means]) if better == "lower" else low
    high = max([high, *means]) if better == "higher" else high
    return round_span(*_widened(observed, low, high))


def _usual(runs: Floats) -> Floats:
    """Return a variant's runs without its outliers."""
    sizes = np.abs(runs)
    size = np.sort(sizes)[math.ceil(0.75 * (len(runs) - 1))]
    return runs[sizes / _OUTLYING <= size] if size else runs


def _widened(observed: Observed, low: float, high: float) -> Ends:
    metric = observed.metric
    text = f"{metric.name} {metric.unit or ''}" if metric else ""
    said = set(words(text))
    if "elo" in said:
        middle = (low + high) / 2
        return min(low, middle - _ELO_REACH), max(high, middle + _ELO_REACH)
    least = 0.0
    if "%" in text or said & _PERCENTAGES or "accuracy" in said or ("rate" in said and said & _GOOD_SHARES):
        least = 100.0 if high > 1 else 1.0
    elif said & (_SHARES | _COUNTS) or (metric is not None and metric.type != "number"):
        least = 1.0
    return min(low, 0.0), max(high, least if low >= 0 else 0.0)


def round_span(low: float, high: float) -> Ends:
    """Find the nearest round numbers outside the two."""
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        low, high = sorted((0.0, 2 * high or 1.0))
    width = high - low
    if not 1e-300 < width < 1e300:
        return (low, high) if math.isfinite(width) else (-1e300, 1e300)
    power = 10.0 ** math.floor(math.log10(width))
    step = power / 5 if width < 2 * power else power / 2 if width < 5 * power else power
    ends = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    return float(f"{ends[0]:.14g}"), float(f"{ends[1]:.14g}")


def contenders(weighed: Sequence[tuple[Observed, float]]) -> set[str]:
    """Find the two best variants, and all others that are not hopeless. A weight is negative where lower is better.

    Variants meet two at a time, on ranges that only those two decide, so that no third has a say in who is ahead.
    """
    names = list(dict.fromkeys(name for observed, _ in weighed for name in observed.values))
    weighed = [(each, weight) for each, weight in weighed if weight and 2 * len(each.values) >= len(names)]
    if len(weighed) < 2 or len(names) < 3:
        return set(names)
    heaviest = max(abs(weight) for _, weight in weighed)
    usual = [{name: _usual(runs) for name, runs in each.values.items()} for each, _ in weighed]
    figures = [
        {name: (mean_of(runs), float(runs.min()), float(runs.max())) for name, runs in each.items()}
        for each in usual
    ]

    def lead(first: str, second: str) -> float:
        total = 0.0
        for (observed, weight), known in zip(weighed, figures, strict=True):
            if first in known and second in known:
                means, lows, highs = zip(known[first], known[second], strict=True)
                low, high = _widened(observed, min(lows), max(highs))
                total += weight * (means[0] - means[1]) / (high - low or 1.0)
        return total / heaviest

    def best(of: Sequence[str]) -> str:
        return reduce(lambda holder, rival: rival if lead(rival, holder) > 0 else holder, of)

    # A variant that lacks a metric has no score, and so cannot lead.
    scored = [name for name in names if all(name in known for known in figures)]
    if len(scored) < 2:
        return set(names)
    leader = best(scored)
    second = best([name for name in scored if name != leader])
    return {second, *(name for name in scored if lead(leader, name) < _HOPELESS)}
