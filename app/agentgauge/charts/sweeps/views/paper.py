"""The finer views: the analyses of the paper, and how precise the scores are."""

from collections.abc import Callable
from functools import partial
from typing import get_args

import numpy as np

from agentgauge.anytime.analyses import balance, cells, readings
from agentgauge.anytime.analyses.surface import Axis, Surface
from agentgauge.anytime.analyses.tables import table
from agentgauge.charts.sweeps import curves, grids
from agentgauge.charts.sweeps.common import SEEING_TO_TALKING, name, span_of
from agentgauge.charts.sweeps.views.base import Asked, Shown, View, varies_both, varies_either, varies_radio
from agentgauge.records.arrays import Floats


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
    found = [cells.gradient_differences(each) for each in surfaces]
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
    spans = {measure: (0.0, span_of(map(grid, surfaces))[1]) for measure, grid in measures.items()}
    charts = [
        grids.heatmap(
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
    ]
    return Shown([readings.precision(surface) for surface in surfaces], charts)


def _complexity(asked: Asked) -> Shown:
    findings = [text for surface in asked.complete if (text := readings.complexity(surface))]
    return Shown(findings, overviews=[curves.by_complexity(asked.complete)] if findings else [])


_finer = partial(View, finer=True)

VIEWS = (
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
        _slices,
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
        _whiskers,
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
