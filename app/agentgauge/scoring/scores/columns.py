"""A leaf's scores, attempt by attempt, and how they become each unit's, each scenario's and each variant's."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.records.estimates import Estimates
from agentgauge.scoring.design.design import Design, ScenarioRule
from agentgauge.scoring.scores.backdrop import LeafBackdrop
from agentgauge.scoring.scores.binding import Binding
from agentgauge.scoring.scores.games import estimates_for, scattered
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.reducers import over_runs
from agentgauge.scoring.trees.scales import UNBOUNDED, Bounds, Linear, Piecewise, Relative, Scale, Target
from agentgauge.scoring.trees.tree import Node

# With this many scenarios and about one run in each, the scenarios themselves serve as the units.
MANY_SCENARIOS = 5


@dataclass(frozen=True, eq=False)
class Column:
    """The attempts that count for a leaf, in the design's order, with their `raw` values and `scores`.

    The attempts of one unit in one scenario are a *group*, and are averaged first. The groups of one variant
    and scenario are a *cell*. The variants that are `present` each have a cell for every one of `scenarios`.
    `all_scores` follows the binding's attempts, so it also has the diverged and those of other scenarios.
    `all_across` makes the scenarios the units of every variant.
    """

    binding: Binding
    design: Design
    all_scores: Floats
    attempts: Ints
    raw: Floats
    scores: Floats
    all_across: bool = False

    @property
    def leaf(self) -> Node:
        return self.binding.leaf

    @property
    def unit(self) -> str | None:
        """What the raw values are measured in."""
        return self.leaf.unit or (self.binding.metric.unit if self.binding.metric else None)

    @property
    def kind(self) -> str:
        """The kind of its attempts: `run`, `rater`, `repeat` or `game`."""
        samples = self.binding.measured.samples
        return samples[0].unit.kind if samples else "run"

    @cached_property
    def estimates(self) -> Estimates | None:
        """What the matches say, for a leaf that reads them."""
        return estimates_for(self.leaf, self.design.evidence) if self.kind == "game" else None

    @property
    def unit_word(self) -> str:
        """What users call its units."""
        return self.estimates.kind if self.estimates else self.kind

    @cached_property
    def used(self) -> Ints:
        """How many runs, raters, repeats or games each variant's score comes from."""
        if self.estimates is None:
            return self.design.tally(self.attempts)
        players = self.estimates.players
        return np.array([players[name].games if name in players else 0 for name in self.design.variants])

    @cached_property
    def groups(self) -> Segments:
        """The attempts, cut into groups."""
        design = self.design
        return Segments.of(design.cell(self.attempts) * len(design.labels) + design.unit[self.attempts])

    @cached_property
    def firsts(self) -> Ints:
        """Each group's first attempt."""
        return self.attempts[self.groups.starts]

    @cached_property
    def cells(self) -> Segments:
        """The groups, cut into cells."""
        return Segments.of(self.design.cell(self.firsts))

    @cached_property
    def present(self) -> Ints:
        return np.unique(self.design.variant[self.firsts[self.cells.starts]])

    @cached_property
    def scenarios(self) -> Ints:
        return np.unique(self.design.scenario[self.firsts[self.cells.starts]])

    @cached_property
    def spare(self) -> Ints:
        """How many groups each variant has beyond one a scenario."""
        return self.design.tally(self.firsts) - len(self.scenarios)

    @cached_property
    def across(self) -> Bools:
        """The variants whose units are the scenarios, since they have about one run in each of many."""
        many = len(self.scenarios)
        sparse = (2 * self.spare < many - 1) | self.all_across
        return np.asarray(sparse & (self.spare >= 0) & (many >= MANY_SCENARIOS))

    @cached_property
    def units(self) -> Ints:
        """Each group's unit."""
        design, firsts = self.design, self.firsts
        scenarios = design.scenario_unit(design.scenario[firsts])
        return np.where(self.across[design.variant[firsts]], scenarios, design.unit[firsts])

    @cached_property
    def unit_counts(self) -> Ints:
        """How many independent units each variant has."""
        width = len(self.design.labels)
        distinct = np.unique(self.design.variant[self.firsts] * width + self.units)
        return np.bincount(distinct // width, minlength=len(self.design.variants))

    def places_of(self, variant: int) -> Ints:
        """Return the place in the design of each of a variant's groups."""
        places, starts = self._places
        return places[starts[variant] : starts[variant + 1]]

    @cached_property
    def _places(self) -> tuple[Ints, list[int]]:
        return self.design.place(self.firsts), [0, *np.cumsum(self.design.tally(self.firsts)).tolist()]

    @property
    def shows_noise(self) -> Bools:
        """The variants that have enough units for their noise to be seen."""
        return np.asarray((self.spare > 0) | self.across)

    @cached_property
    def diverged(self) -> Ints:
        return self.binding.attempts[~np.isfinite(self.all_scores)]

    @cached_property
    def failed(self) -> Ints:
        """The attempts that gave no value: they diverged, crashed, went silent or are blank."""
        return np.sort(np.concatenate([self.diverged, self.binding.lost, self.binding.blank]))

    @cached_property
    def last_steps(self) -> Floats:
        """The step at which each attempt's series ends, or NaN."""
        binding = self.binding
        if not len(self.attempts):
            return np.empty(0)
        runs = Segments.of(binding.measured.row_attempts[binding.rows])
        ends = np.fmax.reduceat(binding.measured.column("last_step")[binding.rows], runs.starts)
        return ends[np.searchsorted(binding.attempts, self.attempts)]

    @cached_property
    def is_boolean(self) -> bool:
        """Whether every raw number is a share of true values, be they written as such or as 0 and 1."""
        leaf, metric = self.leaf, self.binding.metric
        boolean = leaf.type == "boolean" or (metric is not None and metric.type == "boolean")
        if metric is not None and metric.source == "measurement" and metric.type == "number":
            boolean = self.binding.measured.is_zero_or_one
        return boolean and leaf.over_steps not in ("sum", "auc", "slope") and leaf.over_agents != "sum"

    @cached_property
    def is_stepped(self) -> bool:
        """Whether its values come in steps so coarse that a few of them can agree by luck."""
        if self.kind == "game":
            return False
        metric = self.binding.metric
        levels = metric is not None and (metric.type == "category" or metric.source == "rating")
        return levels or self.is_boolean or bool((self.raw == np.round(self.raw)).all())

    @property
    def is_win_rate(self) -> bool:
        return self.estimates is not None and self.estimates.metric.unit is None

    @property
    def bounds(self) -> Bounds:
        leaf, metric = self.leaf, self.binding.metric
        if leaf.scale is None:
            return (
                (0.0, 1.0) if self.is_boolean or self.is_win_rate or leaf.over_agents == "gini" else UNBOUNDED
            )
        if metric is not None and metric.type == "category" and leaf.over_agents in ("sum", "gini"):
            return UNBOUNDED
        return leaf.scale.bounds

    def by_variant(self, of_cells: Floats) -> Floats:
        """Average (cells, ...) over the scenarios, giving (variants, ...): NaN where there is no value."""
        means = np.full((len(self.design.variants), *of_cells.shape[1:]), np.nan)
        if len(self.present):
            means[self.present] = of_cells.reshape(len(self.present), -1, *of_cells.shape[1:]).mean(axis=1)
        return means

    def group_means(self, of_attempts: Floats) -> Floats:
        return of_attempts if len(self.firsts) == len(self.attempts) else self.groups.mean(of_attempts)

    def cell_means(self, of_attempts: Floats) -> Floats:
        return self.cells.mean(self.group_means(of_attempts))

    @cached_property
    def group_scores(self) -> Floats:
        return self.group_means(self.scores)

    @cached_property
    def rising(self) -> Ints:
        """The groups in order of score within each cell."""
        return np.lexsort((self.group_scores, self.cells.spread(self.cells.starts)))

    @cached_property
    def cell_scores(self) -> Floats:
        if self.leaf.over_runs == "mean":
            return self.cells.mean(self.group_scores)
        once = np.ones((len(self.firsts), 1))
        return over_runs(self.leaf.over_runs, self.cells, self.group_scores[self.rising], once)[:, 0]

    def raw_means(self) -> Floats:
        return self.by_variant(self.cell_means(self.raw))

    def only(self, kept: Bools) -> "Column":
        """Return the same leaf on some of its attempts."""
        return replace(self, attempts=self.attempts[kept], raw=self.raw[kept], scores=self.scores[kept])

    def in_full(self) -> "Column":
        """Take every attempt that has a value, in whatever scenario. Its variants may differ in their cells."""
        whole = replace(self, attempts=self.binding.attempts, raw=self.binding.raw, scores=self.all_scores)
        return whole.only(np.isfinite(self.all_scores))

    def within(self, scenario: int) -> "Column":
        """Return the same leaf on one scenario alone, whether or not it counts."""
        whole = self.in_full()
        return whole.only(self.design.scenario[whole.attempts] == scenario)


@np.errstate(all="ignore")
def column_of(
    binding: Binding, design: Design, scenario_rule: ScenarioRule, backdrop: LeafBackdrop | None = None
) -> Column:
    """Scale each attempt's number, and keep the attempts in the scenarios that count."""
    scale, raw = binding.leaf.scale, binding.raw

    def counting(usable: Bools) -> Bools:
        if backdrop is None:
            return _in_counted_scenarios(binding, usable, design, scenario_rule)
        return _in_scenarios(binding, usable, design, backdrop.scenarios)

    def score(values: Floats) -> Floats:
        if isinstance(scale, Relative):
            ends = np.array(backdrop.ends) if backdrop else raw[counting(np.isfinite(raw))]
            return scale.score(values, ends, clamp=not _has_errors(binding))
        return values if scale is None else scale.score(values)

    scores = np.where(np.isfinite(raw), _scored(score, binding, design), np.nan)
    whole = Column(binding, design, scores, binding.attempts, raw, scores)
    return whole.only(counting(np.isfinite(scores)))


def _has_errors(binding: Binding) -> bool:
    return binding.metric is not None and binding.metric.source == "match" and len(binding.attempts) > 0


def _scored(score: Callable[[Floats], Floats], binding: Binding, design: Design) -> Floats:
    if not _has_errors(binding):
        return score(binding.raw)
    errors = np.array([sample.error for sample in binding.measured.samples])
    return scattered(score, binding.raw, errors, design.variant[binding.attempts])


def _in_counted_scenarios(
    binding: Binding, usable: Bools, design: Design, scenario_rule: ScenarioRule
) -> Bools:
    if len(design.scenarios) < 2:
        return usable
    attempts = binding.attempts
    has = design.grid(attempts[usable])
    counted = scenario_rule(has, design.grid(np.concatenate([attempts, binding.lost, binding.blank])))
    return _in_scenarios(binding, usable, design, list(compress(design.scenarios, counted)))


def _in_scenarios(binding: Binding, usable: Bools, design: Design, names: Collection[str | None]) -> Bools:
    """Keep the usable attempts in these scenarios, of the variants that have some in every one."""
    attempts, wanted = binding.attempts, set(names)
    counted = np.array([name in wanted for name in design.scenarios], np.bool_)
    complete = design.grid(attempts[usable])[:, counted].sum(axis=1) == len(wanted)
    return np.asarray(usable & counted[design.scenario[attempts]] & complete[design.variant[attempts]])


@dataclass(frozen=True, slots=True, eq=False)
class Pool:
    """The groups' scores of several leaves together, sorted within each variant. `leaves` says whose."""

    variants: Ints
    units: Ints
    leaves: Ints
    scores: Floats
    segments: Segments
    complete: Bools

    @classmethod
    def of(cls, columns: Sequence[Column], design: Design) -> "Pool":
        variants = np.concatenate([design.variant[column.firsts] for column in columns])
        units = np.concatenate([column.units for column in columns])
        scores = np.concatenate([column.group_scores for column in columns])
        leaves = np.repeat(np.arange(len(columns)), [len(column.firsts) for column in columns])
        order = np.lexsort((scores, variants))
        having = np.bincount(np.concatenate([c.present for c in columns]), minlength=len(design.variants))
        segments = Segments.of(variants[order])
        return cls(
            variants[order], units[order], leaves[order], scores[order], segments, having == len(columns)
        )

    def iqm(self, counts: np.ndarray) -> Floats:
        """Take the interquartile mean as (variants, resamples), from how often each score is drawn. It is NaN where
        a variant lacks a leaf.
        """
        means = np.full((len(self.complete), counts.shape[1]), np.nan)
        means[self.variants[self.segments.starts]] = over_runs("iqm", self.segments, self.scores, counts)
        means[~self.complete] = np.nan
        return means


# Scores that go on getting worse past the bad end of their scale, so that a drop shows there too.


@np.errstate(all="ignore")
def unclamped(column: Column, sign: int) -> Column:
    """Extend a column's scores past the bad end of its scale, or return it as it is where nothing lies there.

    `sign` is -1 where a higher score is the worse.
    """
    binding = column.binding
    beyond = np.nan_to_num(_beyond(column.leaf.scale, binding.raw, sign), nan=0.0, posinf=0.0)
    if not beyond.any():
        return column
    scores = column.all_scores - sign * beyond
    if (scale := column.leaf.scale) and _has_errors(binding):
        scores = _scored(
            lambda raw: scale.score(raw) - sign * _beyond(scale, raw, sign), binding, column.design
        )
    return replace(
        column,
        binding=replace(binding, leaf=replace(column.leaf, scale=Linear(0.0, 1.0, clamp=False))),
        all_scores=scores,
        scores=scores[np.searchsorted(binding.attempts, column.attempts)],
    )


def _beyond(scale: Scale | None, raw: Floats, sign: int) -> Floats:
    """Return how much worse than the end of its scale each value would score, were the scale to go on."""
    match scale:
        case Linear(clamp=True):
            return np.maximum(sign * (scale.score(raw) - replace(scale, clamp=False).score(raw)), 0.0)
        case Target(target, tolerance) if sign > 0:
            return np.maximum(np.abs(raw - target) / tolerance - 1, 0.0)
        case Piecewise(points):
            xs, scores = np.array(points).T
            worst = sign * scores == (sign * scores).min()
            if worst.all():
                return np.zeros(len(raw))
            # An end of the line counts from where it first reaches the worst score.
            first, last = int(np.argmin(worst)), len(xs) - 1 - int(np.argmin(worst[::-1]))
            below = xs[first - 1] - raw if first else 0.0
            above = raw - xs[last + 1] if last + 1 < len(xs) else 0.0
            return np.asarray(np.fmax(np.fmax(below, above), 0 * raw) * np.ptp(scores) / np.ptp(xs))
    return np.zeros(len(raw))
