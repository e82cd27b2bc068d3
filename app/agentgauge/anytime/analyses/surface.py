"""Holds one heatmap's scores, with what it takes to compare any of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from agentgauge.anytime.plan import HeatmapPlan, Plan
from agentgauge.anytime.tally import FOLDS, Tally
from agentgauge.records.arrays import Floats, Ints

Entropy = Literal["share", "log"]
Axis = Literal["observation", "communication"]

CONFIDENCE = 0.95


@dataclass(frozen=True, slots=True, eq=False)
class Surface:
    """Holds one heatmap's scores. `score` and `se` are (observation, communication), and NaN where a cell has none yet.

    `folds` adds an axis to that: the summed totals of the repeats in each fold. `task_scores` has the
    mean over all cells for each early repeat.
    """

    panel: HeatmapPlan
    repeats: int
    h_o: Floats
    h_c: Floats
    score: Floats
    se: Floats
    folds: Ints
    task_scores: Floats

    @property
    def complete(self) -> bool:
        """Whether every cell has a score."""
        return not np.isnan(self.score).any()

    @property
    def two_way(self) -> bool:
        """Whether seeing can be weighed against talking."""
        return self.panel.talks and min(self.score.shape) > 1

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """Each score's 95% interval; NaN with one repeat."""
        margin = t_quantile(self.repeats - 1) * self.se
        return self.score - margin, self.score + margin

    def estimate(self, folds: Floats | Ints) -> tuple[Floats, Floats]:
        """Return the mean score and standard error of a sum or difference of cells, given as (..., folds).

        Cells share their tasks, so the luck of the task cancels within each repeat. Up to FOLDS repeats
        this is the paired t-test; beyond, its method of batch means.
        """
        sizes = np.bincount(np.arange(self.repeats) % FOLDS)
        mean = folds.sum(axis=-1) / self.repeats
        spread = ((folds - mean[..., None] * sizes) ** 2 / sizes).sum(axis=-1) / (len(sizes) - 1 or np.nan)
        full_marks = 2 * self.panel.agents * self.panel.plan.iterations
        return mean / full_marks, np.sqrt(spread / self.repeats) / full_marks

    def margin(self, se: Floats, comparisons: int = 1) -> Floats:
        """Half the width of the interval around an `estimate`, widened for several comparisons."""
        return se * t_quantile(self.folds.shape[-1] - 1, comparisons)


def t_quantile(freedom: int, comparisons: int = 1) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - (1 - CONFIDENCE) / 2 / comparisons)) if freedom > 0 else np.nan


def bits(radii: Sequence[int], side: int, entropy: Entropy) -> Floats:
    """Return the entropy of each radius: its share of the grid's log₂ N bits, or log₂ of its own cells."""
    cells = (2.0 * np.array(radii) + 1) ** 2
    return np.asarray(np.log2(cells) if entropy == "log" else cells / side**2 * np.log2(side**2))


def surfaces_of(plan: Plan, tally: Tally, entropy: Entropy = "share") -> list[Surface]:
    scores, errors = tally.scores(plan)
    return [
        Surface(
            panel=panel,
            repeats=tally.repeats,
            h_o=bits(panel.observation, panel.side, entropy),
            h_c=bits(panel.communication, panel.side, entropy),
            score=scores[panel.grid],
            se=errors[panel.grid],
            folds=tally.folds[panel.grid, : tally.repeats],
            task_scores=by_task / (2 * panel.agents * plan.iterations * len(panel.rows)),
        )
        for panel, by_task in zip(plan.panels, tally.by_task, strict=True)
    ]


def by_size(surfaces: Sequence[Surface]) -> list[list[Surface]]:
    """Return the heatmaps of each side and group size, in the plan's order."""
    return [list(alike) for _, alike in groupby(surfaces, lambda each: (each.panel.side, each.panel.agents))]


def of_size(surfaces: Sequence[Surface], panel: HeatmapPlan) -> list[Surface]:
    """Return the heatmaps with the panel's side and group size."""
    return [each for each in surfaces if (each.panel.side, each.panel.agents) == (panel.side, panel.agents)]


def known(value: float | Floats) -> float | None:
    return float(value) if np.isfinite(value) else None
