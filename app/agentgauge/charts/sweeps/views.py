"""The views of a sweep: what each finds, its charts, and how to read them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from agentgauge.anytime.analyses import answers, balance, cells, comparison, gains, readings
from agentgauge.anytime.analyses.budget import Budget
from agentgauge.anytime.analyses.surface import Axis, Surface
from agentgauge.anytime.analyses.tables import table
from agentgauge.anytime.plan import Plan
from agentgauge.charts.base import Chart
from agentgauge.charts.sweeps import curves, grids, policies
from agentgauge.charts.sweeps.common import SEEING_TO_TALKING, name
from agentgauge.records.arrays import Floats
from agentgauge.wording import count


@dataclass(frozen=True, slots=True)
class Asked:
    """`chosen` are the heatmaps to show, of `everything` in the sweep."""

    chosen: Sequence[Surface]
    everything: Sequence[Surface]
    budget: Budget | None = None
    address: grids.CellAddress | None = None

    @property
    def complete(self) -> list[Surface]:
        return [surface for surface in self.chosen if surface.complete]

    @property
    def two_way(self) -> list[Surface]:
        """Those in which seeing can be weighed against talking."""
        return [each for each in self.complete if each.panel.talks and min(each.score.shape) > 1]


@dataclass(frozen=True, slots=True)
class Shown:
    """`overviews` take the page's whole width, and `charts` stand side by side."""

    findings: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    overviews: Sequence[Chart] = ()


@dataclass(frozen=True, slots=True)
class View:
    """`analysis` names the table behind it, and `paired` views have two charts for each mode."""

    key: str
    title: str
    analysis: str
    show: Callable[[Asked], Shown]
    method: str
    paired: bool = False


def _comparison(asked: Asked) -> Shown:
    findings, charts = [], []
    for policy in (each for each in asked.complete if each.panel.mode == "policy"):
        group = [policy, *comparison.peers(policy, asked.complete)]
        if len(asked.chosen) > len(policy.panel.plan.modes):
            findings.append(f"{answers.standing(policy, group)} {answers.due_to_talk(policy, group)}")
        if policy.score.size > 1:
            findings.append(answers.finding(policy))
        if trend := readings.complexity(policy):
            findings.append(trend)
        charts += policies.charts(policy, group, asked.address)
    return Shown(findings, charts)


def _heatmaps(asked: Asked) -> Shown:
    span = _span(surface.score for surface in asked.everything)
    charts = [
        grids.heatmap(
            each,
            name(each),
            each.score,
            measure="Score",
            span=span,
            numbers=table("cells", [each]),
            address=asked.address,
        )
        for each in asked.chosen
    ]
    return Shown(charts=charts)


def _gains(asked: Asked) -> Shown:
    leads = [abs(region.lead or 0) for surface in asked.two_way for region in gains.by_region(surface)]
    charts = [grids.gains_by_region(surface, max(leads) or 1) for surface in asked.two_way]
    return Shown([answers.finding(surface) for surface in asked.complete], charts)


def _cheapest(asked: Asked) -> Shown:
    return Shown(
        [readings.cheapest(surface, asked.budget) for surface in asked.complete] if asked.budget else []
    )


def _slices(asked: Asked) -> Shown:
    return Shown(charts=[curves.slices(each, along) for each in asked.complete for along in get_args(Axis)])


def _whiskers(asked: Asked) -> Shown:
    return Shown(charts=[curves.whiskers(each, fixed) for each in asked.complete for fixed in get_args(Axis)])


def _phi(asked: Asked) -> Shown:
    sizes = {surface: [abs(pair.gain) for pair in balance.pairs(surface)] for surface in asked.two_way}
    surfaces = [surface for surface, found in sizes.items() if found]
    if not surfaces:
        return Shown()
    widest = max(max(sizes[surface]) for surface in surfaces) or 1
    charts = [grids.swapped_pairs(surface, widest) for surface in surfaces]
    return Shown([readings.phi(surface) for surface in surfaces], charts, [curves.outcomes(surfaces)])


def _alpha(asked: Asked) -> Shown:
    surfaces = [each for each in asked.complete if each.panel.talks and len(each.h_c) > 1]
    return Shown([readings.alpha(each) for each in surfaces], [curves.best_ratio(each) for each in surfaces])


def _gradient(asked: Asked) -> Shown:
    surfaces = asked.two_way
    if not surfaces:
        return Shown()
    found = [
        np.reshape([row.difference for row in cells.gradients(each)], each.score.shape) for each in surfaces
    ]
    # The first few radii are a fraction of a bit apart, and their steep slopes would wash out the rest.
    widest = float(np.percentile(np.abs(np.concatenate(found, axis=None)), 95)) or 1
    charts = [
        grids.heatmap(
            surface,
            name(surface),
            grid,
            measure="Gradient difference",
            span=(-widest, widest),
            numbers=table("gradient", [surface]),
            scale=SEEING_TO_TALKING,
        )
        for surface, grid in zip(surfaces, found, strict=True)
    ]
    return Shown(
        [readings.gradient(surface) for surface in surfaces], charts, [curves.mean_gradient(surfaces)]
    )


def _precision(asked: Asked) -> Shown:
    surfaces = [surface for surface in asked.complete if surface.repeats > 1]
    measures: dict[str, Callable[[Surface], Floats]] = {
        "Standard error": lambda surface: surface.se,
        "Coefficient of variation": cells.variation,
    }
    spans = {measure: (0.0, _span(map(grid, surfaces))[1]) for measure, grid in measures.items()}
    charts = [
        grids.heatmap(
            surface,
            f"{name(surface)}: {measure.lower()}",
            grid(surface),
            measure=measure,
            span=spans[measure],
            numbers=table("cells", [surface]),
        )
        for surface in surfaces
        for measure, grid in measures.items()
    ]
    return Shown([readings.precision(surface) for surface in surfaces], charts)


def _complexity(asked: Asked) -> Shown:
    findings = [text for surface in asked.complete if (text := readings.complexity(surface))]
    return Shown(findings, overviews=[curves.by_complexity(asked.complete)] if findings else [])


def _sizes(asked: Asked) -> Shown:
    whole = Asked(asked.everything, asked.everything)
    plan = asked.everything[0].panel.plan
    charts = [
        curves.by_size(surfaces, along, lead)
        for along, sizes in (("side", plan.sides), ("agents", plan.agents))
        for lead, surfaces in ((False, whole.complete), (True, whole.two_way))
        if len(sizes) > 1 and surfaces
    ]
    by_size: dict[tuple[int, int], list[Surface]] = {}
    for surface in whole.two_way:
        by_size.setdefault((surface.panel.side, surface.panel.agents), []).append(surface)
    findings = [
        f"Side {side}, {count(agents, 'agent')}. {answers.headline(surfaces)}"
        for (side, agents), surfaces in by_size.items()
    ]
    return Shown(findings, charts)


def _span(grids_: Iterable[Floats]) -> tuple[float, float]:
    """One colour scale for all."""
    found = [value for grid in grids_ for value in grid[np.isfinite(grid)].tolist()] or [0.0]
    return min(found), max(*found, min(found) + 0.001)


VIEWS = (
    View(
        "comparison",
        "Comparison",
        "comparison",
        _comparison,
        "Every group met the same tasks at the same radii, so the comparisons are paired tests, at 95%. What "
        "communication adds is the policy's score less that of the same policy with its links cut. A task's "
        "complexity is the number of Lempel–Ziv phrases in Good's path. Bars are one standard error.",
        paired=True,
    ),
    View(
        "heatmaps",
        "Heatmaps",
        "cells",
        _heatmaps,
        "Each cell is the mean reward per agent and iteration, from −1 to 1, for one seeing radius and one talking "
        "radius. Random moves score 0. H(o) and H(c) are those radii as bits of information about the grid.",
    ),
    View(
        "gains",
        "Gains",
        "gains",
        _gains,
        "Each region shows what one more cell of radius adds to the score there, on average. An axis is named only "
        "where its lead is unlikely to be noise. Gains within a tenth of each other are alike, and gains under "
        "0.001 count for nothing.",
    ),
    View(
        "cheapest",
        "Cheapest radii",
        "cheapest",
        _cheapest,
        "Of the cells whose 95% interval lies wholly at or above the target, the one that costs least.",
    ),
    View(
        "slices",
        "Slices",
        "cells",
        _slices,
        "The score along one axis, with the other held at up to six of its radii. Bars are one standard error.",
        paired=True,
    ),
    View(
        "whiskers",
        "Whiskers",
        "whiskers",
        _whiskers,
        "Each box holds one radius fixed, and spans the scores at all radii of the other axis. A tall box means "
        "that the other axis matters there.",
        paired=True,
    ),
    View(
        "phi",
        "Swaps (φ)",
        "pairs",
        _phi,
        "Take two radii. Is it better to spend the larger on talking, or on seeing? φ is the share of pairs in which "
        "talking is ahead by any amount. Many pairs lie on a plateau, so trust the wins and losses, which are paired "
        "tests at 95%, and above all the size of the gains.",
    ),
    View(
        "alpha",
        "Best ratio (α)",
        "alpha",
        _alpha,
        "For each seeing radius, α is H(c) / H(o) at the best talking radius. The band spans the radii whose scores "
        "cannot be told from the best.",
    ),
    View(
        "gradient",
        "Gradient",
        "gradient",
        _gradient,
        "The gradient difference is |∂score/∂H(c)| − |∂score/∂H(o)|. Above zero, one bit of H(c) moves the score more "
        "than one bit of H(o) does, whether up or down.",
    ),
    View(
        "precision",
        "Precision",
        "cells",
        _precision,
        "The standard error of each cell's mean, and that error as a share of the mean. Four times the repeats "
        "halve both.",
        paired=True,
    ),
    View(
        "complexity",
        "Complexity",
        "complexity",
        _complexity,
        "A task's complexity is the number of Lempel–Ziv phrases in Good's path. Each point is the mean over all "
        "cells for the tasks of one complexity, among the first 2,000 repeats. Bars are one standard error.",
    ),
    View(
        "sizes",
        "Sizes",
        "summary",
        _sizes,
        "Each point sums up one heatmap. Where the lead of talking is above zero, a cell of talking radius gains "
        "more than a cell of seeing radius. Each side has only the radii that fit it.",
        paired=True,
    ),
)


def views_for(plan: Plan) -> list[View]:
    """Those that the plan has the modes, radii and sizes for."""
    sees = len(plan.observation) > 1 and any(panel.sees for panel in plan.panels)
    talks = len(plan.communication) > 1 and any(panel.talks for panel in plan.panels)
    possible = {
        "comparison": plan.policy is not None,
        "gains": sees or talks,
        "slices": sees or talks,
        "whiskers": sees and talks,
        "phi": talks and len(set(plan.observation) & set(plan.communication)) > 1,
        "alpha": talks,
        "gradient": sees and talks,
        "sizes": len(plan.panels) > len(plan.modes),
    }
    return [view for view in VIEWS if possible.get(view.key, True)]
