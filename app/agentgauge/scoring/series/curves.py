"""Thins series to curves that are small enough to draw, and that keep their spikes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.arrays import Floats, Ints
from agentgauge.records.samples import COLUMNS
from agentgauge.records.series import Series
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.order import as_counted
from agentgauge.scoring.series.reducers import OVER_AGENTS, reduce_series

BUCKETS = 500


@dataclass(frozen=True, slots=True)
class SeriesSummary:
    """Sums up a series without drawing it.

    `last` combines its agents at its last step, or their means where points are averaged. Unless `stepped`, a step
    is a value's number, from 1. It is no line if all its points share one step.
    """

    last: float
    not_finite: int
    first_gap: float | None
    stepped: bool
    is_line: bool
    agents: int


@dataclass(frozen=True, slots=True, eq=False)
class Sketch:
    """Holds a series, its agents combined at each step, in at most `BUCKETS` stretches of steps.

    `buckets` is (6, stretches): each one's mean step and mean value, then the step and value of its
    lowest point, and of its highest. Values that are not finite are in no bucket: `gaps` has the steps of
    some of them, one in each stretch that has any.
    """

    buckets: Floats
    gaps: Floats
    thinned: bool

    def line(self) -> tuple[Floats, Floats]:
        """Return the steps and values of every point or, if thinned, of each stretch's extremes. NaN marks a gap."""
        steps, values = self.extremes() if self.thinned else self.buckets[:2]
        steps, values = np.append(steps, self.gaps), np.append(values, np.full(len(self.gaps), np.nan))
        order = np.argsort(steps, kind="stable")
        return steps[order], values[order]

    def extremes(self) -> tuple[Floats, Floats]:
        return self.buckets[[2, 4]].ravel(), self.buckets[[3, 5]].ravel()


@dataclass(frozen=True, slots=True, eq=False)
class Band:
    """Holds several runs' mean along common steps.

    `low` and `high` bound their mean with 95% confidence, or are NaN under two units. `least` and `most` are the
    extremes that any run reached near each step.
    """

    steps: Floats
    mean: Floats
    low: Floats
    high: Floats
    least: Floats
    most: Floats
    runs: Ints


@dataclass(frozen=True, slots=True, eq=False)
class Curve:
    """Holds a line to draw: a variant's, with its `band`, or one run's or agent's. NaN in `values` is a gap."""

    name: str
    variant: str
    run_id: int | None
    steps: Floats
    values: Floats
    thinned: bool
    band: Band | None = None


@np.errstate(all="ignore")
def sketch(series: Series, over_agents: str = "mean") -> tuple[Sketch, SeriesSummary]:
    """Thin a series and sum it up. It must have at least one point, and the points may be in any order."""
    steps, values, stepped = _placed(as_counted(series))
    not_finite = int(np.count_nonzero(~np.isfinite(values)))
    if series.agent_codes is not None:
        at_step = Segments.of(steps)
        steps, values = steps[at_step.starts], OVER_AGENTS[over_agents](at_step, values)
    last, is_line, finite = float(values[-1]), len(steps) > 1, np.isfinite(values)
    if series.averaging != "none":
        ends = reduce_series(series).table[:, COLUMNS.index("last")]
        last = float(OVER_AGENTS[over_agents](Segments.of(np.zeros(len(ends))), ends)[0])
    gaps = np.empty(0)
    if not finite.all():
        lost = np.flatnonzero(~finite)
        gaps = steps[lost[Segments.of(lost * BUCKETS // len(steps)).starts]]
        steps, values = steps[finite], values[finite]
    summary = SeriesSummary(
        last, not_finite, float(gaps[0]) if len(gaps) else None, stepped, is_line, len(series.agents)
    )
    return Sketch(_buckets(steps, values), gaps, len(steps) > BUCKETS), summary


def _placed(series: Series) -> tuple[Floats, Floats, bool]:
    """Return the steps in order, their values, and whether the steps are the series' own.

    Where only some points have a step, the others have no place on its axis.
    """
    steps, values = series.steps, series.values
    if steps is not None:
        placed = int(np.searchsorted(steps, np.inf, side="right"))
        return steps[:placed], values[:placed], True
    if series.agent_codes is None:
        return np.arange(1.0, len(values) + 1), values, False
    by_agent = np.argsort(series.agent_codes, kind="stable")
    numbers = Segments.of(series.agent_codes[by_agent]).ranks().astype(np.float64) + 1
    by_number = np.argsort(numbers, kind="stable")
    return numbers[by_number], values[by_agent[by_number]], False


def _buckets(steps: Floats, values: Floats) -> Floats:
    if len(steps) <= BUCKETS:
        return np.array([steps, values] * 3)
    bounds = np.arange(BUCKETS + 1) * len(steps) // BUCKETS
    stretches = Segments(bounds[:-1], np.diff(bounds))
    rows = [stretches.sum(column) / stretches.sizes for column in (steps, values)]
    for extreme in (stretches.min(values), stretches.max(values)):
        reached = np.flatnonzero(values == stretches.spread(extreme))
        rows += [steps[reached[np.searchsorted(reached, stretches.starts)]], extreme]
    return np.array(rows)


@np.errstate(all="ignore")
def band(sketches: Sequence[Sketch], scenarios: Ints, units: Ints) -> Band:
    """Average runs into a band. Each counts from its own first step to its last, and is never padded.

    `scenarios` and `units` number the runs' as the design does, and count as they do in a verdict.
    """
    kept = np.flatnonzero([each.buckets.size for each in sketches])
    drawn = [sketches[place] for place in kept.tolist()]
    steps = np.unique(np.concatenate([np.empty(0), *(each.buckets[0] for each in drawn)]))
    if len(steps) > BUCKETS:
        steps = steps[np.linspace(0, len(steps) - 1, BUCKETS).round().astype(np.intp)]
    lines = np.array([np.interp(steps, each.buckets[0], each.buckets[1], np.nan, np.nan) for each in drawn])
    lines = lines.reshape(len(drawn), len(steps))
    runs = np.count_nonzero(~np.isnan(lines), axis=0)
    mean, reach = _mean_and_reach(lines, scenarios[kept], units[kept])
    result = Band(steps, mean, mean - reach, mean + reach, mean, mean, runs)
    return _with_extremes(result, drawn) if drawn else result


def _mean_and_reach(lines: Floats, scenarios: Ints, units: Ints) -> tuple[Floats, Floats]:
    """Return the mean of (runs, steps) over the scenarios, and half its interval, which needs two units in each."""
    from scipy.special import stdtrit

    (scenario, unit), places = np.unique([scenarios, units], axis=1, return_inverse=True)
    groups = np.divide(*_totals(lines, places.ravel()))
    scenario = np.unique(scenario, return_inverse=True)[1]
    sums, sizes = _totals(groups, scenario)
    many, means = np.count_nonzero(sizes, axis=0), sums / sizes
    deviations = (groups - means[scenario]) / (many * np.sqrt(sizes * (sizes - 1))[scenario])
    by_unit, seen = _totals(deviations, np.unique(unit, return_inverse=True)[1])
    freedom = np.minimum(np.count_nonzero(seen, axis=0) - 1, sizes.sum(axis=0) - many)
    reach = np.sqrt((by_unit**2).sum(axis=0)) * stdtrit(freedom, 0.975)
    return np.nansum(means, axis=0) / many, np.where((sizes == 1).any(axis=0), np.nan, reach)


def _totals(lines: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """By label and step, return the sum of the lines that have a value there, and their number."""
    sums, sizes = np.zeros((2, labels.max(initial=-1) + 1, lines.shape[1]))
    np.add.at(sums, labels, np.nan_to_num(lines))
    np.add.at(sizes, labels, ~np.isnan(lines))
    return sums, sizes


def _with_extremes(result: Band, sketches: Sequence[Sketch]) -> Band:
    steps, values = np.concatenate([each.extremes() for each in sketches], axis=1)
    nearest = np.searchsorted((result.steps[1:] + result.steps[:-1]) / 2, steps)
    least, most = result.mean.copy(), result.mean.copy()
    np.fmin.at(least, nearest, values)
    np.fmax.at(most, nearest, values)
    return replace(result, least=least, most=most)
