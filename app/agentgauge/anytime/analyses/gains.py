"""Works out what one more cell of radius adds to the score on each axis, over the whole heatmap and by region."""

from itertools import pairwise, product
from typing import Literal, NamedTuple

import numpy as np

from agentgauge.anytime.analyses.surface import Surface, known
from agentgauge.records.arrays import Floats, Ints

Better = Literal["talking", "seeing", "alike", "neither", "unclear"]

BANDS = 3
# Below this much score per cell of radius, a gain is not worth having, however sure it is.
NEGLIGIBLE = 0.001
# Gains within this share of each other are alike.
ALIKE = 0.1


class Gain(NamedTuple):
    """Holds the mean gain per cell of radius within a region. An axis with one radius has none.

    `lead` is `talking` less `seeing`, and `se` its standard error.
    """

    observation_from: int
    observation_to: int
    communication_from: int
    communication_to: int
    seeing: float | None
    talking: float | None
    lead: float | None
    se: float | None
    better: Better


def overall(surface: Surface) -> Gain:
    rows, columns = surface.score.shape
    return _gain(surface, slice(0, rows), slice(0, columns))


def by_region(surface: Surface) -> list[Gain]:
    """Return the gain in each region. Each axis is cut into up to three bands, which share their ends."""
    return [_gain(surface, *bands) for bands in product(*map(_bands, surface.score.shape))]


def _bands(radii: int) -> list[slice]:
    ends = np.linspace(0, radii - 1, max(1, min(BANDS, radii - 1)) + 1).astype(int)
    return [slice(first, last + 1) for first, last in pairwise(ends.tolist())]


def _gain(surface: Surface, rows: slice, columns: slice) -> Gain:
    sight, talk = surface.panel.observation[rows], surface.panel.communication[columns]
    folds = surface.folds[rows, columns]
    seeing, talking = _slope(folds, sight), _slope(folds.swapaxes(0, 1), talk)
    means, errors = surface.estimate(np.stack([seeing, talking, talking - seeing]))
    better = _better(means, surface.margin(errors))
    figures = known(means[0]), known(means[1]), known(means[2]), known(errors[2])
    return Gain(sight[0], sight[-1], talk[0], talk[-1], *figures, better)


def _slope(folds: Ints, radii: tuple[int, ...]) -> Floats:
    return np.asarray((folds[-1] - folds[0]).mean(axis=0) / (radii[-1] - radii[0] or np.nan))


def _better(means: Floats, margins: Floats) -> Better:
    """Say which range gains more. Both arguments are for seeing, talking and the lead of talking."""
    (seeing, talking, lead), margin = means, margins[2]
    if np.isnan(margin):
        return "unclear"
    if (means[:2] + margins[:2]).max() < NEGLIGIBLE:
        return "neither"
    if abs(lead) + margin < ALIKE * max(seeing, talking):
        return "alike"
    if abs(lead) <= margin or (means[:2] - margins[:2]).max() <= 0:
        return "unclear"
    return "talking" if lead > 0 else "seeing"
