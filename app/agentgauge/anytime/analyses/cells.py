"""Analyses a heatmap's own shape: its cells, their spread, and its slopes."""

from itertools import product
from typing import NamedTuple

import numpy as np

from agentgauge.anytime.analyses.surface import Axis, Surface, known
from agentgauge.records.arrays import Floats


class CellScore(NamedTuple):
    """Holds one cell's score. `cv` is the coefficient of variation of the mean: its standard error over its size."""

    observation: int
    communication: int
    h_o: float
    h_c: float
    score: float
    se: float | None
    cv: float | None
    repeats: int


class Whisker(NamedTuple):
    """Says how the scores spread along the other axis, while the radius of `fixed` is held."""

    fixed: Axis
    radius: int
    bits: float
    least: float
    lower_quartile: float
    median: float
    upper_quartile: float
    most: float
    mean: float


class Gradient(NamedTuple):
    """Holds the score per bit along each axis. `difference` is |along_h_c| − |along_h_o|."""

    observation: int
    communication: int
    h_o: float
    h_c: float
    along_h_o: float
    along_h_c: float
    difference: float


def variation(surface: Surface) -> Floats:
    return surface.se / np.where(surface.score == 0, np.nan, np.abs(surface.score))


def scores(surface: Surface) -> list[CellScore]:
    values = _cell_by_cell(surface, surface.score, surface.se, variation(surface))
    return [
        CellScore(*place, score, known(se), known(cv), surface.repeats)
        for place, (score, se, cv) in values
        if not np.isnan(score)
    ]


def estimate_at(surface: Surface, observation: int, communication: int) -> list[float | None]:
    """Return one cell's score and the two ends of its 95% interval, each None until there is one."""
    at = surface.panel.observation.index(observation), surface.panel.communication.index(communication)
    return [known(grid[at]) for grid in (surface.score, *surface.bounds)]


def whiskers(surface: Surface) -> list[Whisker]:
    axes: list[tuple[Axis, tuple[int, ...], Floats, Floats]] = [
        ("observation", surface.panel.observation, surface.h_o, surface.score),
        ("communication", surface.panel.communication, surface.h_c, surface.score.T),
    ]
    return [
        Whisker(fixed, radius, *figures)
        for fixed, radii, bits, lines in axes
        for radius, figures in zip(radii, _spread(bits, lines).tolist(), strict=True)
    ]


def gradients(surface: Surface) -> list[Gradient]:
    """Take second-order differences on the uneven entropy axes. Needs two radii on each."""
    if min(surface.score.shape) < 2:
        return []
    along_o, along_c = np.array(np.gradient(surface.score, surface.h_o, surface.h_c))
    values = _cell_by_cell(surface, along_o, along_c, np.abs(along_c) - np.abs(along_o))
    return [Gradient(*place, *slopes) for place, slopes in values]


def gradient_differences(surface: Surface) -> Floats:
    """Return each gradient's `difference`, as (observation, communication)."""
    return np.reshape([row.difference for row in gradients(surface)], surface.score.shape)


def _spread(bits: Floats, lines: Floats) -> Floats:
    return np.column_stack([bits, *np.percentile(lines, [0, 25, 50, 75, 100], axis=1), lines.mean(axis=1)])


def _cell_by_cell(
    surface: Surface, *grids: Floats
) -> list[tuple[tuple[int, int, float, float], list[float]]]:
    radii = product(surface.panel.observation, surface.panel.communication)
    bits = product(surface.h_o.tolist(), surface.h_c.tolist())
    values = np.stack(grids, axis=-1).reshape(-1, len(grids)).tolist()
    return [((*at, *entropies), value) for at, entropies, value in zip(radii, bits, values, strict=True)]
