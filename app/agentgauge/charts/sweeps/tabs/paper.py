"""The finer tabs: the analyses of the paper, and how precise the scores are."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import get_args

import numpy as np

from agentgauge.anytime.analyses import balance, cells, readings
from agentgauge.anytime.analyses.surface import Axis, Surface
from agentgauge.anytime.analyses.tables import table
from agentgauge.charts.base import Chart
from agentgauge.charts.sweeps import curves, grids
from agentgauge.charts.sweeps.common import SEEING_TO_TALKING, name, panel_id, span_of
from agentgauge.charts.sweeps.tabs.base import (
    SweepTab,
    TabContents,
    TabInput,
    varies_both,
    varies_either,
    varies_radio,
)
from agentgauge.records.arrays import Floats


def _along_each_axis(draw: Callable[[Surface, Axis], Chart], asked: TabInput) -> TabContents:
    pairs = product(asked.complete, get_args(Axis))
    return TabContents(charts={f"{panel_id(each)}-{along}": draw(each, along) for each, along in pairs})


def _phi(asked: TabInput) -> TabContents:
    sizes = {surface: [abs(pair.gain) for pair in balance.pairs(surface)] for surface in asked.two_way}
    surfaces = [surface for surface, found in sizes.items() if found]
    if not surfaces:
        return TabContents()
    widest = max(max(sizes[surface]) for surface in surfaces) or 1
    charts = {panel_id(surface): grids.swapped_pairs(surface, widest) for surface in surfaces}
    return TabContents(
        [readings.phi(surface) for surface in surfaces], charts, {"outcomes": curves.outcomes(surfaces)}
    )


def _alpha(asked: TabInput) -> TabContents:
    surfaces = [each for each in asked.complete if each.panel.talks and len(each.h_c) > 1]
    charts = {panel_id(each): curves.best_ratio(each) for each in surfaces}
    return TabContents([readings.alpha(each) for each in surfaces], charts)


def _gradient(asked: TabInput) -> TabContents:
    surfaces = asked.two_way
    if not surfaces:
        return TabContents()
    found = [cells.gradient_differences(each) for each in surfaces]
    # The first few radii are a fraction of a bit apart, and their steep slopes would wash out the rest.
    widest = float(np.percentile(np.abs(np.concatenate(found, axis=None)), 95)) or 1
    charts = {
        panel_id(surface): grids.heatmap(
            surface,
            name(surface),
            grid,
            measure="Gradient difference",
            span=(-widest, widest),
            numbers=table("gradient", [surface]),
            scale=SEEING_TO_TALKING,
        )
        for surface, grid in zip(surfaces, found, strict=True)
    }
    return TabContents(
        [readings.gradient(surface) for surface in surfaces], charts, {"mean": curves.mean_gradient(surfaces)}
    )


def _precision(asked: TabInput) -> TabContents:
    surfaces = [surface for surface in asked.complete if surface.repeats > 1]
    measures: dict[str, Callable[[Surface], Floats]] = {
        "Standard error": lambda surface: surface.se,
        "Coefficient of variation": cells.variation,
    }
    spans = {measure: (0.0, span_of(map(grid, surfaces))[1]) for measure, grid in measures.items()}
    charts = {
        f"{panel_id(surface)}-{measure.split()[-1]}": grids.heatmap(
            surface,
            f"{name(surface)}: {measure.lower()}",
            grid(surface),
            measure=measure,
            span=spans[measure],
            numbers=table("cells", [surface]),
            in_bits=False,
        )
        for surface in surfaces
        for measure, grid in measures.items()
    }
    return TabContents([readings.precision(surface) for surface in surfaces], charts)


def _complexity(asked: TabInput) -> TabContents:
    findings = [text for surface in asked.complete if (text := readings.complexity(surface))]
    return TabContents(
        findings, overviews={"scores": curves.by_complexity(asked.complete)} if findings else {}
    )


_finer = partial(SweepTab, finer=True)

TABS = (
    _finer(
        "precision",
        "Precision",
        "cells",
        _precision,
        "The standard error of each score, and that error as a share of the score (its coefficient of variation). "
        "Four times the repeats halve both.",
        paired=True,
    ),
    _finer(
        "slices",
        "Slices",
        "cells",
        partial(_along_each_axis, curves.slices),
        "The score along one range, with the other held at up to six of its values. H(o) and H(c) are the sensor "
        "and radio ranges as bits of information about the grid. Bars are one standard error.",
        fits=varies_either,
        paired=True,
        in_bits=True,
    ),
    _finer(
        "whiskers",
        "Whiskers",
        "whiskers",
        partial(_along_each_axis, curves.whiskers),
        "Each box holds one range fixed, and spans the scores at all values of the other. A tall box means "
        "that the other range matters there.",
        fits=varies_both,
        paired=True,
        in_bits=True,
    ),
    _finer(
        "phi",
        "Swaps (φ)",
        "pairs",
        _phi,
        "Take two ranges. Is it better to spend the larger on talking, or on seeing? φ is the share of pairs in which "
        "talking is ahead by any amount. Many pairs lie on a plateau, so trust the wins and losses, which are paired "
        "tests at 95%, and above all the size of the gains.",
        fits=lambda plan: varies_radio(plan) and len(set(plan.observation) & set(plan.communication)) > 1,
    ),
    _finer(
        "alpha",
        "Best ratio (α)",
        "alpha",
        _alpha,
        "H(o) and H(c) are the sensor and radio ranges as bits of information about the grid. For each sensor range, "
        "α is H(c) / H(o) at the best radio range. The band spans the ranges that cannot be told from it.",
        fits=varies_radio,
        in_bits=True,
    ),
    _finer(
        "gradient",
        "Gradient",
        "gradient",
        _gradient,
        "H(o) and H(c) are the sensor and radio ranges as bits of information about the grid. The gradient difference "
        "is |∂score/∂H(c)| − |∂score/∂H(o)|. Above zero, the radio moves the score more, whether up or down.",
        fits=varies_both,
        in_bits=True,
    ),
    _finer(
        "complexity",
        "Complexity",
        "complexity",
        _complexity,
        "A task's complexity is how irregular the reward's path is, in Lempel–Ziv phrases. Each point is the mean over "
        "all ranges for the tasks of one complexity, among the first 2,000 repeats. Bars are one standard error.",
    ),
)
