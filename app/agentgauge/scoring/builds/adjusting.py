"""Adjusts builds' scores for the seeds and tasks that they lack, where those decide much of a result.

A run's score is taken to be its build's level in that scenario, plus the effect of its seed or task.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.segments import Segments

_EFFECTS_ARE_REAL = 0.01
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, slots=True, eq=False)
class Adjusted:
    """Holds the builds' adjusted scores.

    `scored` has what each build would score on the usual seeds and tasks, and `moved` says whose that changed.
    `steady` has the effects taken out of every run as well, so that its noise is what pairing leaves.
    """

    scored: Scored
    steady: Scored
    moved: Bools


def adjust(scored: Scored) -> Adjusted:
    """Adjust each build to the usual seeds and tasks. With nothing to adjust, both scorings are `scored` itself."""
    design, shifted, steady = scored.design, [], []
    moved = np.zeros(len(scored.variants), np.bool_)
    for column in scored.leaf_columns:
        whole = column.in_full()
        if (effects := _effects(whole)) is None:
            continue
        shifts = _shifts(whole, effects)
        cells = Segments.of(design.cell(whole.attempts))
        own = effects - cells.spread(whole.cell_means(effects))
        shifted.append(_rescored(column, whole.scores + cells.spread(shifts)))
        steady.append(_rescored(column, whole.scores + cells.spread(shifts) - own))
        moved[design.variant[whole.attempts[cells.starts[shifts != 0]]]] = True
    if not shifted:
        return Adjusted(scored, scored, moved)
    return Adjusted(scored.with_columns(shifted), scored.with_columns(steady), moved)


def on_shared_units(scored: Scored, first: int, second: int) -> Scored:
    """Score two builds alone, on the seeds and tasks that both have in each scenario where they share any."""
    design = scored.design

    def shared(column: Column) -> Column:
        owners, places = design.variant[column.attempts], design.place(column.attempts)
        scenarios = design.scenario[column.attempts]
        common = np.isin(places, np.intersect1d(places[owners == first], places[owners == second]))
        return column.only(
            np.isin(owners, (first, second)) & (common | ~np.isin(scenarios, scenarios[common]))
        )

    return scored.with_columns(map(shared, scored.leaf_columns))


def _effects(whole: Column) -> Floats | None:
    """Estimate the effect of each attempt's seed or task, by ridge regression within each build and scenario.

    It is None where no build lacks anything, or where the effects are lost in noise.
    """
    if not len(whole.attempts):
        return None
    design, cells = whole.design, Segments.of(whole.design.cell(whole.attempts))
    # Each seed of a task has an effect of its own if most recur from build to build. Else the task has one.
    for labels in (design.meetings[whole.attempts], design.place(whole.attempts)):
        _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
        builds_having = np.bincount(
            np.unique(cells.spread(cells.starts) * len(firsts) + places) % len(firsts)
        )
        recurs = builds_having[places] > 1
        if recurs.mean() > 0.5:
            break
    in_scenario = np.bincount(design.scenario[whole.attempts[cells.starts]])
    if not recurs.any() or (builds_having == in_scenario[design.scenario[whole.attempts[firsts]]]).all():
        return None

    def centred(values: Floats) -> Floats:
        return np.asarray(values - cells.spread(cells.mean(values)))

    ridge = _noise_over_effects(centred(whole.scores)[recurs], places[recurs])
    if ridge is None:
        return None
    normal = scipy.sparse.linalg.LinearOperator(
        (len(firsts),) * 2, lambda effects: np.bincount(places, centred(effects[places])) + ridge * effects
    )
    effects, _ = scipy.sparse.linalg.cg(normal, np.bincount(places, centred(whole.scores)), maxiter=200)
    return np.asarray(effects[places])


def _noise_over_effects(values: Floats, places: Ints) -> float | None:
    """Return the variance within places over that between them, if an F-test finds any of the latter."""
    _, places, sizes = np.unique(places, return_inverse=True, return_counts=True)
    means, spare = np.bincount(places, values) / sizes, len(values) - len(sizes)
    between, within = (sizes * means**2).mean(), ((values - means[places]) ** 2).sum() / spare
    if not scipy.special.fdtrc(len(sizes), spare, between / within) < _EFFECTS_ARE_REAL:
        return None
    return max(float(within * sizes.mean() / (between - within)), _NEGLIGIBLE)


def _shifts(whole: Column, effects: Floats) -> Floats:
    """Return, for each cell, how much harder its seeds and tasks are than is usual in its scenario."""
    ease, shifts = replace(whole, scores=effects).cell_scores, np.zeros(len(whole.cell_scores))
    scenarios = whole.design.scenario[whole.firsts[whole.cells.starts]]
    for scenario in np.unique(scenarios):
        own = scenarios == scenario
        shifts[own] = np.quantile(ease[own], 0.5, method="lower") - ease[own]
    shifts = np.clip(whole.cell_scores + shifts, *whole.bounds) - whole.cell_scores
    return np.where(np.abs(shifts) > 1e-4 * np.ptp(effects), shifts, 0.0)


def _rescored(column: Column, scores: Floats) -> Column:
    """Return the column with other scores, which follow the attempts of `column.in_full()`."""
    every = column.all_scores.copy()
    every[np.isfinite(every)] = scores
    return replace(
        column, all_scores=every, scores=every[np.searchsorted(column.binding.attempts, column.attempts)]
    )
