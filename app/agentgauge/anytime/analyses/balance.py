"""Works out the paper's two measures of talking against seeing: φ and α."""

from collections import Counter
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from agentgauge.anytime.analyses.surface import Surface, known
from agentgauge.anytime.planning import spelled

Outcome = Literal["win", "loss", "tie", "undecided"]


class RadiusPair(NamedTuple):
    """Compares two radii. `gain` is the score with the larger one spent on talking, less that with it spent on seeing.

    It is a tie where the swap changed nothing at all, and undecided where the gain may be noise.
    """

    larger: int
    smaller: int
    gain: float
    se: float | None
    outcome: Outcome


class Phi(NamedTuple):
    """Holds `phi`, the share of `pairs` in which talking is `ahead`, by however little."""

    phi: float
    ahead: int
    pairs: int
    wins: int
    losses: int
    ties: int
    undecided: int


class Alpha(NamedTuple):
    """Holds the best communication radius for one observation radius, and `alpha` = H(c) / H(o) there.

    `plateau` has the radii whose scores cannot be told from the best, and the range of α that they span.
    """

    observation: int
    h_o: float
    communication: int
    h_c: float
    score: float
    alpha: float
    plateau: str
    least_alpha: float
    most_alpha: float


def pairs(surface: Surface) -> list[RadiusPair]:
    """Compare every two radii that were swept on both axes."""
    shared, seen, heard = np.intersect1d(
        surface.panel.observation, surface.panel.communication, return_indices=True
    )
    if len(shared) < 2:
        return []
    small, large = np.array(list(combinations(range(len(shared)), 2))).T
    folds = surface.folds[seen[small], heard[large]] - surface.folds[seen[large], heard[small]]
    gain, se = surface.estimate(folds)
    clear = np.abs(gain) > surface.margin(se)
    outcome = np.select([~folds.any(axis=1), ~clear, gain > 0], ["tie", "undecided", "win"], "loss")
    columns = shared[large].tolist(), shared[small].tolist(), gain.tolist(), map(known, se), outcome.tolist()
    return [RadiusPair(*row) for row in zip(*columns, strict=True)]


def phi(surface: Surface) -> list[Phi]:
    found = pairs(surface)
    if not found:
        return []
    ahead, outcomes = sum(pair.gain > 0 for pair in found), Counter(pair.outcome for pair in found)
    counts = outcomes["win"], outcomes["loss"], outcomes["tie"], outcomes["undecided"]
    return [Phi(ahead / len(found), ahead, len(found), *counts)]


def alphas(surface: Surface) -> list[Alpha]:
    """Find the best communication radius for each observation radius. Of equal scores, the smallest wins."""
    radii, rows = np.array(surface.panel.communication), []
    for row, observation in enumerate(surface.panel.observation):
        best = int(surface.score[row].argmax())
        behind, se = surface.estimate(surface.folds[row, best] - surface.folds[row])
        # The best was picked after the fact, so each comparison with it must be the stricter.
        level = ~(behind > surface.margin(se, comparisons=max(1, len(radii) - 1)))
        ratios = surface.h_c / surface.h_o[row]
        rows.append(
            Alpha(
                observation=observation,
                h_o=float(surface.h_o[row]),
                communication=int(radii[best]),
                h_c=float(surface.h_c[best]),
                score=float(surface.score[row, best]),
                alpha=float(ratios[best]),
                plateau=spelled(radii[level].tolist()).replace("-", " to ").replace(",", ", "),
                least_alpha=float(ratios[level].min()),
                most_alpha=float(ratios[level].max()),
            )
        )
    return rows
