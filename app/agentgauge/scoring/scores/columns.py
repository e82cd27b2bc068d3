"""A leaf's scores, unit by unit, and how they become each variant's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.scores.binding import Binding
from agentgauge.scoring.scores.roster import Roster
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.reducers import over_runs
from agentgauge.scoring.trees.scales import UNBOUNDED, Bounds, Relative
from agentgauge.scoring.trees.tree import Node


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """The units that count for a leaf, cut into `cells` by variant and scenario, each sorted by score.

    `present` are the variants that have a value, and each has a cell for every one of `scenarios`.
    `all_scores` follows the binding's units, so it also has the diverged and those of other scenarios.
    """

    binding: Binding
    all_scores: Floats
    units: Ints
    raw: Floats
    scores: Floats
    cells: Segments
    present: Ints
    scenarios: Ints
    width: int

    @property
    def leaf(self) -> Node:
        return self.binding.leaf

    @property
    def unit(self) -> str | None:
        return self.leaf.unit or (self.binding.metric.unit if self.binding.metric else None)

    @property
    def kind(self) -> str:
        """`run`, `rater` or `repeat`."""
        samples = self.binding.measured.samples
        return samples[0].unit.kind if samples else "run"

    @property
    def diverged(self) -> Ints:
        return self.binding.units[~np.isfinite(self.all_scores)]

    @property
    def is_boolean(self) -> bool:
        """Whether every raw number is a share of true values."""
        leaf, metric = self.leaf, self.binding.metric
        boolean = leaf.type == "boolean" or (metric is not None and metric.type == "boolean")
        return boolean and leaf.over_steps not in ("sum", "auc", "slope") and leaf.over_agents != "sum"

    @property
    def is_discrete(self) -> bool:
        metric = self.binding.metric
        stepped = metric is not None and (metric.type == "category" or metric.source == "rating")
        low, high = self.bounds
        return (self.is_boolean or stepped) and 0 < high - low < np.inf

    @property
    def bounds(self) -> Bounds:
        leaf, metric = self.leaf, self.binding.metric
        if leaf.scale is None:
            return (0.0, 1.0) if self.is_boolean or leaf.over_agents == "gini" else UNBOUNDED
        if metric is not None and metric.type == "category" and leaf.over_agents in ("sum", "gini"):
            return UNBOUNDED
        return leaf.scale.bounds

    def by_variant(self, of_cells: Floats) -> Floats:
        """Average (cells, ...) over the scenarios, giving (variants, ...): NaN where there is no value."""
        means = np.full((self.width, *of_cells.shape[1:]), np.nan)
        if len(self.present):
            means[self.present] = of_cells.reshape(len(self.present), -1, *of_cells.shape[1:]).mean(axis=1)
        return means

    def cell_scores(self) -> Floats:
        return over_runs(self.leaf.over_runs, self.cells, self.scores, np.ones((len(self.units), 1)))[:, 0]

    def raw_means(self) -> Floats:
        return self.by_variant(self.cells.mean(self.raw))

    def within(self, scenario: int, roster: Roster) -> "Column":
        """The same leaf on one scenario alone, whether or not all variants share it."""
        inside = roster.scenario[self.binding.units] == scenario
        return _column(self.binding, self.all_scores, inside & np.isfinite(self.all_scores), roster)


# Which of the usable units are compared, so that no variant is scored on harder scenarios than another.
Footing = Callable[[Ints, Bools, Roster], Bools]


def shared_scenarios(units: Ints, usable: Bools, roster: Roster) -> Bools:
    """The scenarios that all variants with a value share."""
    if len(roster.scenarios) < 2:
        return usable
    variants, scenarios = np.divmod(np.unique(roster.cell(units[usable])), len(roster.scenarios))
    shared = np.bincount(scenarios, minlength=len(roster.scenarios)) == len(np.unique(variants))
    return np.asarray(usable & shared[roster.scenario[units]])


def lasting_scenarios(units: Ints, usable: Bools, roster: Roster) -> Bools:
    """The scenarios of the newest variant that the oldest has too, if any, in the variants that have them all.

    Over hundreds of builds, one broken night must not take its missing scenario from all the others.
    """
    if len(roster.scenarios) < 2 or not usable.any():
        return usable
    variants, scenarios = np.divmod(np.unique(roster.cell(units[usable])), len(roster.scenarios))
    newest = scenarios[variants == variants[-1]]
    lasting = np.intersect1d(newest, scenarios[variants == variants[0]])
    lasting = lasting if len(lasting) else newest
    whole = np.bincount(variants[np.isin(scenarios, lasting)], minlength=len(roster.variants)) == len(lasting)
    return np.asarray(usable & np.isin(roster.scenario[units], lasting) & whole[roster.variant[units]])


@np.errstate(all="ignore")
def column_of(binding: Binding, roster: Roster, footing: Footing) -> Column:
    """Scale each unit's number, and keep the units that are on the same footing."""
    scale, raw = binding.leaf.scale, binding.raw
    if isinstance(scale, Relative):
        scores = scale.score(raw, raw[footing(binding.units, np.isfinite(raw), roster)])
    else:
        scores = raw if scale is None else scale.score(raw)
    scores = np.where(np.isfinite(raw), scores, np.nan)
    return _column(binding, scores, footing(binding.units, np.isfinite(scores), roster), roster)


def _column(binding: Binding, scores: Floats, kept: Bools, roster: Roster) -> Column:
    chosen = np.flatnonzero(kept)
    labels = roster.cell(binding.units[chosen])
    chosen = chosen[np.lexsort((scores[chosen], labels))]
    units, cells = binding.units[chosen], Segments.of(labels)
    firsts = units[cells.starts]
    present, scenarios = np.unique(roster.variant[firsts]), np.unique(roster.scenario[firsts])
    raw, width = binding.raw[chosen], len(roster.variants)
    return Column(binding, scores, units, raw, scores[chosen], cells, present, scenarios, width)


@dataclass(frozen=True, slots=True, eq=False)
class Pool:
    """The runs' scores of several leaves together, sorted within each variant. `leaves` says whose."""

    units: Ints
    leaves: Ints
    scores: Floats
    segments: Segments
    present: Ints
    complete: Bools

    @classmethod
    def of(cls, columns: Sequence[Column], roster: Roster) -> "Pool":
        units = np.concatenate([column.units for column in columns])
        scores = np.concatenate([column.scores for column in columns])
        leaves = np.repeat(np.arange(len(columns)), [len(column.units) for column in columns])
        order = np.lexsort((scores, roster.variant[units]))
        variants = roster.variant[units[order]]
        segments = Segments.of(variants)
        having = np.bincount(np.concatenate([c.present for c in columns]), minlength=len(roster.variants))
        present = variants[segments.starts]
        return cls(units[order], leaves[order], scores[order], segments, present, having == len(columns))

    def iqm(self, counts: np.ndarray) -> Floats:
        """(variants, resamples) from how often each score is drawn; NaN where a variant lacks a leaf."""
        means = np.full((len(self.complete), counts.shape[1]), np.nan)
        means[self.present] = over_runs("iqm", self.segments, self.scores, counts)
        means[~self.complete] = np.nan
        return means
