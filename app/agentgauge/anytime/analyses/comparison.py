"""Compares a policy with the other modes, and with itself with its links cut. All are paired by task."""

from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple

from agentgauge.anytime.analyses.surface import Surface, known, of_size
from agentgauge.anytime.world import AnyMode
from agentgauge.records.arrays import Floats

Outcome = Literal["ahead", "behind", "level", "undecided"]


class ModeComparison(NamedTuple):
    """Compares the policy with one mode by mean score over all cells. It is level only if it scored the very same."""

    against: AnyMode
    score: float
    their_score: float
    lead: float
    se: float | None
    outcome: Outcome


class CommunicationShare(NamedTuple):
    """Says how much of a policy's score is due to its links.

    `gain` is `score` less `unlinked`. `share` is that over the score, where the score is surely above 0.
    """

    observation: int | None
    communication: int | None
    score: float
    unlinked: float
    gain: float
    se: float | None
    share: float | None
    outcome: Outcome


def peers(policy: Surface, surfaces: Sequence[Surface]) -> list[Surface]:
    """Return the other complete heatmaps of its side and group."""
    return [each for each in of_size(surfaces, policy.panel) if each.complete and each is not policy]


def mean_folds(surface: Surface) -> Floats:
    means: Floats = surface.folds.mean(axis=(0, 1))
    return means


def standings(policy: Surface, surfaces: Sequence[Surface]) -> list[ModeComparison]:
    """Compare the policy with each other mode, the best first."""
    ours = mean_folds(policy)
    return [
        ModeComparison(
            each.panel.mode,
            float(policy.score.mean()),
            float(each.score.mean()),
            *_lead(policy, ours - mean_folds(each)),
        )
        for each in sorted(peers(policy, surfaces), key=lambda each: -each.score.mean())
    ]


def shares(policy: Surface, surfaces: Sequence[Surface]) -> list[CommunicationShare]:
    """Return the share that is due to the links in each cell."""
    cells = list(product(enumerate(policy.panel.observation), enumerate(policy.panel.communication)))
    return [
        _share(policy, seeing, talking, policy.folds[row, column] * 1.0, cut.folds[row, column] * 1.0)
        for cut in _unlinked(policy, surfaces)
        for (row, seeing), (column, talking) in cells
    ]


def overall_share(policy: Surface, surfaces: Sequence[Surface]) -> CommunicationShare | None:
    """Return the share that is due to the links in the mean over all cells."""
    for cut in _unlinked(policy, surfaces):
        return _share(policy, None, None, mean_folds(policy), mean_folds(cut))
    return None


def _unlinked(policy: Surface, surfaces: Sequence[Surface]) -> list[Surface]:
    return [each for each in peers(policy, surfaces) if each.panel.mode == "unlinked"]


def _share(
    policy: Surface, seeing: int | None, talking: int | None, linked: Floats, cut: Floats
) -> CommunicationShare:
    score, _, against_zero = _lead(policy, linked)
    gain, se, outcome = _lead(policy, linked - cut)
    share = gain / score if against_zero == "ahead" else None
    return CommunicationShare(
        seeing, talking, score, float(policy.estimate(cut)[0]), gain, se, share, outcome
    )


def _lead(policy: Surface, folds: Floats) -> tuple[float, float | None, Outcome]:
    lead, se = policy.estimate(folds)
    outcome: Outcome = "undecided" if folds.any() else "level"
    if abs(lead) > policy.margin(se):
        outcome = "ahead" if lead > 0 else "behind"
    return float(lead), known(se), outcome
