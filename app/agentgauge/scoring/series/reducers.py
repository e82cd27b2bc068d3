"""Reduces points to one number for each agent, and agents to one number for each run."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from agentgauge.records.arrays import Codes, Floats, Ints
from agentgauge.records.samples import COLUMNS, Reduction
from agentgauge.records.series import NO_AGENT, Series
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.order import agent_codes, as_counted

_LONG_ROW = 256


def reduce_series(series: Series) -> Reduction:
    """Reduce every agent's points in all the ways of `COLUMNS`. The points may come in any order.

    Of two values at one step the later counts, unless the series averages them. Where an agent has a point
    without a step, `auc` and `slope` take its points to be one step apart.
    """
    return _reduce_point(series) if len(series) == 1 else next(reduce_each([series]))


def reduce_each(many: Iterable[Series]) -> Iterator[Reduction]:
    """Reduce each series as `reduce_series` does. It is faster where neighbours have the same steps and agents."""
    axis = None
    for given in many:
        if len(given) < 2:
            yield _reduce_point(given) if len(given) else Reduction.of({})
            continue
        series = as_counted(given)
        if axis is None or not axis.fits(series):
            axis = _Axis(series)
        names = tuple(None if code == NO_AGENT else series.agents[code] for code in axis.codes)
        reduction = Reduction(names, axis.table(series.values), series.categories, axis.clash)
        if series.averaging != "none":
            reduction = _averaged(reduction, series.take(axis.points), axis.agents)
        yield _with_last_texts(reduction) if series.categories else reduction


class _Axis:
    """All that reducing needs of an ordered series' steps and agents.

    `points` selects those that count, agent by agent. `clash` is the first step at which one replaced another.
    """

    @np.errstate(all="ignore")
    def __init__(self, series: Series) -> None:
        self._series = series
        self.points: Ints | slice = slice(None)
        if series.agent_codes is not None:
            self.points = np.argsort(series.agent_codes, kind="stable")
        codes = agent_codes(series)[self.points]
        steps = np.full(len(codes), np.nan) if series.steps is None else series.steps[self.points]
        replaced = (steps[1:] == steps[:-1]) & (codes[1:] == codes[:-1])
        self.clash = None
        if series.averaging == "none" and replaced.any():
            self.clash = float(steps[1:][replaced].min())
            kept = np.append(~replaced, True)
            self.points, codes, steps = np.arange(len(kept))[self.points][kept], codes[kept], steps[kept]
        self.agents = agents = Segments.of(codes)
        self.codes: list[int] = codes[agents.starts].tolist()
        self._lasts = agents.lasts
        ranks, self._last_steps = agents.ranks(), steps[self._lasts]
        x = np.where(agents.spread(np.isnan(self._last_steps)), ranks, steps)
        self._tail_sizes = -(-agents.sizes // 10)
        self._in_tail = ranks >= agents.spread(agents.sizes - self._tail_sizes)
        self._centred = x - agents.spread(agents.sum(x) / agents.sizes)
        self._squares = agents.sum(self._centred**2)
        self._gaps = np.diff(x)

    def fits(self, series: Series) -> bool:
        own = self._series
        return (
            (len(own), own.averaging) == (len(series), series.averaging)
            and _same(own.steps, series.steps)
            and _same(own.agent_codes, series.agent_codes)
        )

    @np.errstate(all="ignore")
    def table(self, all_values: Floats) -> Floats:
        agents, values = self.agents, all_values[self.points]
        lasts, lowest, highest, sums = (
            values[self._lasts],
            agents.min(values),
            agents.max(values),
            agents.sum(values),
        )
        # Equal values give exactly that value, so that rounding never passes for variation.
        means = np.where(lowest == highest, lowest, sums / agents.sizes)
        trapezoids = np.append(self._gaps * (values[1:] + values[:-1]) / 2, 0.0)
        trapezoids[self._lasts] = 0.0 * lasts
        columns = {
            "last": lasts,
            "mean": means,
            "min": lowest,
            "max": highest,
            "sum": sums,
            "auc": agents.sum(trapezoids),
            "slope": agents.sum(self._centred * (values - agents.spread(means))) / self._squares,
            "tail": agents.sum(np.where(self._in_tail, values, 0.0)) / self._tail_sizes,
            "last_step": self._last_steps,
            "points": agents.sizes,
        }
        return np.array([columns[name] for name in COLUMNS], np.float64).T.copy()


def _same(one: Floats | Codes | None, other: Floats | Codes | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


def _with_last_texts(reduction: Reduction) -> Reduction:
    """Drop the categories on which no agent ends, since a log of messages has as many as it has points."""
    kept = np.unique(reduction.last_codes())
    if len(kept) == len(reduction.categories):
        return reduction
    reduction.table[:, 0] = np.searchsorted(kept, reduction.table[:, 0])
    codes = dict(zip(kept.tolist(), range(len(kept)), strict=True))
    return replace(
        reduction,
        categories=tuple(reduction.categories[code] for code in codes),
        tied=tuple(tuple(codes[code] for code in own) for own in reduction.tied),
    )


@np.errstate(all="ignore")
def _averaged(reduction: Reduction, series: Series, agents: Segments) -> Reduction:
    """Set `last` to the mean of the points that no other comes after, or of all those behind a rate."""
    places = series.times if series.steps is None else series.steps
    if places is None or series.averaging == "all":
        final = np.ones(len(series), np.bool_)
    else:
        ends = agents.spread(places[agents.lasts])
        final = (places == ends) | (np.isnan(places) & np.isnan(ends))
    finals, values = Segments.of(agent_codes(series)[final]), series.values[final]
    if series.categories:
        texts = tuple(tuple(part.tolist()) for part in np.split(values.astype(np.intp), finals.starts[1:]))
        return replace(reduction, tied=texts)
    for column in ("last", "tail") if places is None else ("last",):
        reduction.table[:, COLUMNS.index(column)] = finals.mean(values)
    return reduction


def _reduce_point(series: Series) -> Reduction:
    value = series.values.item()
    step = np.nan if series.steps is None else series.steps.item()
    code = NO_AGENT if series.agent_codes is None else series.agent_codes.item()
    # `0 * value` is the area under one point, and keeps a NaN from turning into 0.
    row = (value, value, value, value, value, 0.0 * value, np.nan, value, step, 1.0)
    return Reduction((None if code == NO_AGENT else series.agents[code],), np.array([row]), series.categories)


def _median(runs: Segments, values: Floats) -> Floats:
    ordered = runs.sort(values)
    middle = (ordered[runs.starts + (runs.sizes - 1) // 2] + ordered[runs.starts + runs.sizes // 2]) / 2
    return np.where(np.isnan(ordered[runs.lasts]), np.nan, middle)


def _gini(runs: Segments, values: Floats) -> Floats:
    """Return the mean absolute difference over twice the mean magnitude: 0 where all have the same."""
    pulls = 2 * runs.ranks() + 1 - runs.spread(runs.sizes)
    total = runs.sum(np.abs(values))
    equal = runs.max(values) - runs.min(values) == 0
    return np.where(equal, 0.0, runs.sum(pulls * runs.sort(values)) / (runs.sizes * total))


OVER_STEPS = ("last", "final", "mean", "min", "max", "sum", "auc", "slope", "tail")

OVER_AGENTS: dict[str, Callable[[Segments, Floats], Floats]] = {
    "mean": Segments.mean,
    "sum": Segments.sum,
    "min": Segments.min,
    "max": Segments.max,
    "median": _median,
    "gini": _gini,
}

# Each is the mean of a window on the sorted scores: how many of `n` it leaves out at the bottom and top.
OVER_RUNS: dict[str, Callable[[Ints], tuple[Ints, Ints]]] = {
    "mean": lambda n: (0 * n, 0 * n),
    "median": lambda n: ((n - 1) // 2, (n - 1) // 2),
    "iqm": lambda n: (n // 4, n // 4),
    "min": lambda n: (0 * n, n - 1),
}


@np.errstate(all="ignore")
def over_runs(how: str, cells: Segments, scores: Floats, counts: np.ndarray) -> Floats:
    """Reduce each cell's scores, which are sorted within it, in many resamples at once.

    `counts` is (scores, resamples): how often each score is drawn. The result is (cells, resamples),
    and NaN where nothing was drawn.
    """
    if how == "mean":
        means = cells.sum(counts * scores[:, None]) / cells.sum(counts)
    else:
        means = np.empty((len(cells.sizes), counts.shape[1]))
        for size in np.unique(cells.sizes).tolist():
            alike = np.flatnonzero(cells.sizes == size)
            rows = cells.starts[alike] + np.arange(size)[:, None]
            means[alike] = _window_means(how, scores[rows], counts[rows].astype(np.int32, copy=False))
    return np.clip(means, scores[cells.starts, None], scores[cells.lasts, None])


def _window_means(how: str, scores: Floats, counts: np.ndarray) -> Floats:
    """Reduce cells of one size. `scores` is (ranks, cells); `counts` is (ranks, cells, resamples), and is used up."""
    drawn = _running_totals(counts)
    totals = drawn[-1].copy()
    below, above = OVER_RUNS[how](totals)
    np.maximum(drawn, below, out=drawn)
    np.minimum(drawn, totals - above, out=drawn)
    inside = np.empty_like(drawn)
    np.subtract(drawn[0], below, out=inside[0])
    np.subtract(drawn[1:], drawn[:-1], out=inside[1:])
    sums = np.einsum("kc,kcr->cr", scores, inside)
    return np.asarray(sums / np.where(totals > 0, totals - below - above, np.nan))


def _running_totals(counts: np.ndarray) -> np.ndarray:
    """Add up along the first axis, in place. Adding long rows one by one is many times faster than NumPy's way."""
    if counts[0].size < _LONG_ROW:
        return np.cumsum(counts, axis=0, out=counts)
    for above, row in pairwise(counts):
        row += above
    return counts
