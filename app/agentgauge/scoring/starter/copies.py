"""Finds the metrics that say the same as another, and so should count once between them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np

from agentgauge.records.arrays import Bools, Floats
from agentgauge.records.grouping import grouped
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.names import UNITS, word_set, words
from agentgauge.scoring.starter.observed import Observed, mean_of
from agentgauge.scoring.starter.ranges import span
from agentgauge.scoring.starter.screening import BESIDE_THE_POINT
from agentgauge.scoring.starter.weighing import KINDS, kind_of

_FORMS = (BESIDE_THE_POINT | UNITS).union(
    word_set("p median iqm peak total sum num number count rate ratio share fraction final last best"),
    word_set("raw norm normalized normalised smoothed"),
)
_TOKEN_KINDS = word_set("input output prompt completion reasoning in out used")
# A copy that was rounded leaves at most this share of the runs' own scatter unexplained.
_UNEXPLAINED = 0.02
# With fewer runs than this, beyond one a variant, two metrics may well agree by chance.
_LEAST_SPARE_RUNS = 4


def copies(seen: Mapping[str, Observed], ways: Mapping[str, Better | None]) -> dict[str, str]:
    """Find, for each copy, the metric that counts in its place. All of `seen` were observed together, and have values.

    That is one whose direction is known, and which the most variants have: a result before a cost, the whole
    before its parts, and then the one that parts the variants most.
    """
    alike: dict[str, set[str]] = defaultdict(set)
    for first, second in (*_by_name(ways), *_by_values(seen, ways)):
        alike[first].add(second)
        alike[second].add(first)
    originals: dict[str, str] = {}
    kept = set()
    for name in sorted(
        (name for name in seen if name in alike),
        key=lambda name: (
            ways[name] is None,
            -len(seen[name].values),
            KINDS.index(kind_of(name, ways[name])),
            _is_detail(name),
            -round(_reach(seen[name]), 6),
        ),
    ):
        if name not in originals:
            kept.add(name)
            originals |= dict.fromkeys(alike[name] - kept - originals.keys(), name)
    return originals


def _reach(observed: Observed) -> float:
    """Measure how far apart the variants lie, as a share of the range that they would be scored on."""
    means = [mean_of(values) for values in observed.values.values()]
    low, high = span(observed)
    return (max(means) - min(means)) / (high - low)


def _is_detail(name: str) -> bool:
    return not (_TOKEN_KINDS | {"p", "peak", "best", "min", "max"}).isdisjoint(words(name))


def _by_name(ways: Mapping[str, Better | None]) -> Iterator[tuple[str, str]]:
    """Pair the names of one quantity, such as `latency_ms` and `latency_p95`, and the kinds of token."""
    quantities: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for name, way in ways.items():
        task, _, own = name.rpartition("/")
        said = words(own)
        # A number tells `agent_1` from `agent_2`, but in `p95` or `score.1` it names a form.
        numbers = {n for word, n in pairwise(said) if word == "p" or own.endswith(f".{n}")}
        forms = _FORMS | set(filter(str.isdigit, numbers)) | (_TOKEN_KINDS if "token" in said else set())
        quantity = tuple(word for word in said if word not in forms)
        if way and quantity:
            quantities[task, way, quantity].append(name)
    for names in quantities.values():
        yield from combinations(names, 2)


def _by_values(seen: Mapping[str, Observed], ways: Mapping[str, Better | None]) -> Iterator[tuple[str, str]]:
    """Find pairs of which one follows from the other in every run, unless their directions then disagree."""
    by_attempts = grouped(seen, lambda name: seen[name].attempts)
    for names in (names for names in by_attempts.values() if names[1:]):
        values = np.array([seen[name].pooled for name in names])
        sizes = [len(each) for each in seen[names[0]].values.values()]
        signs = np.array([{"higher": 1, "lower": -1, None: 0}[ways[name]] for name in names])
        with np.errstate(all="ignore"):
            # A frame rate is one over a frame time.
            same = _in_line(values, values, sizes, signs) | _in_line(values, -1 / values, sizes, signs)
        yield from ((names[i], names[j]) for i, j in np.argwhere(np.triu(same | same.T, 1)).tolist())


def _in_line(first: Floats, second: Floats, sizes: Sequence[int], signs: Floats) -> Bools:
    """Tell which rows of `first` lie on a straight line with which of `second`. Both are (metrics, runs by variant).

    Any two metrics that differ between two variants are correlated, so the line must also explain the
    scatter within the variants.
    """
    first, second = _standardised(first), _standardised(second)
    correlation = first @ second.T
    within = np.minimum.outer(_within(first, sizes), _within(second, sizes))
    unexplained = 1 - correlation**2
    close = (unexplained < _UNEXPLAINED * within) & (within > 1e-12)
    exact = (unexplained < 1e-12) & (np.array([len(np.unique(row)) for row in first]) > 2)[:, None]
    enough = sum(sizes) - len(sizes) >= _LEAST_SPARE_RUNS
    return np.asarray(((close & enough) | exact) & (np.outer(signs, signs) * correlation >= 0))


def _standardised(values: Floats) -> Floats:
    """Give each row mean 0 and length 1, or NaN if it never varies."""
    centred = values - values.mean(axis=1, keepdims=True)
    varies = np.ptp(values, axis=1, keepdims=True) > 0
    return np.where(varies, centred / np.linalg.norm(centred, axis=1, keepdims=True), np.nan)


def _within(rows: Floats, sizes: Sequence[int]) -> Floats:
    """Return the share of each standardised row's variance that lies within the variants."""
    sums = np.add.reduceat(rows, np.cumsum([0, *sizes[:-1]]), axis=1)
    return np.asarray(1 - (sums**2 / sizes).sum(axis=1))
