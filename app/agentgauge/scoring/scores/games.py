"""Turns the estimates from matches into attempts, so that they are scored and compared as any others are.

A player has one attempt for each part of its error. All have its estimate as their raw value, and their scores
scatter around the estimate's score by those parts. Players share the parts as runs share seeds, so pairing gives a
gap its true error. These attempts are no games: they are never counted or shown.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats
from agentgauge.records.estimates import ERROR_PARTS, Estimates
from agentgauge.records.samples import Evidence, Reduction, Samples, Unit
from agentgauge.scoring.intervals.student import t_95
from agentgauge.scoring.trees.aggregators import POOLED
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import quoted

# A mean of values that scatter by this many times the parts has the parts' variance.
_SCATTER = math.sqrt(ERROR_PARTS * (ERROR_PARTS - 1))


def estimates_for(leaf: Node, evidence: Evidence) -> Estimates | None:
    if evidence.matches is None or leaf.source not in (None, "match"):
        return None
    return evidence.matches.estimates(leaf.metric or "", leaf.scenario)


def filed_as(leaf: Node) -> str:
    """Name a leaf's samples from matches, which differ with its scenarios."""
    return "\0".join([leaf.metric or "", "", *leaf.scenario])


def samples_from_matches(evidence: Evidence, leaves: Iterable[Node]) -> Iterator[tuple[str, list[Samples]]]:
    """Yield the samples of the leaves that read matches, each under its `filed_as`."""
    found = {filed_as(leaf): own for leaf in leaves if (own := estimates_for(leaf, evidence))}
    for name, own in found.items():
        family, samples = _family(own, list(found.values())), list[Samples]()
        parts = [f"{family} {part}" for part in range(ERROR_PARTS)]
        for variant in dict.fromkeys(evidence.variants):
            if player := own.players.get(variant):
                value = Reduction.of({None: player.value})
                errors = [0.0] if player.errors is None else player.errors.tolist()
                samples += (
                    Samples(Unit(variant, "game", part, "all", pairing=part), own.metric, value, error=error)
                    for part, error in zip(parts, errors, strict=False)
                )
        yield name, samples


def _family(own: Estimates, every: Sequence[Estimates]) -> str:
    """Name the parts of a leaf's error. Leaves share them, and so err together, unless their games are independent."""
    overlapping = (it for it in every if it.league == own.league and it.scenarios & own.scenarios)
    is_apart = own.kind == "game" and all(it.scenarios == own.scenarios for it in overlapping)
    return ascii((own.league, sorted(own.scenarios, key=ascii))) if is_apart else "shared"


def scattered(score: Callable[[Floats], Floats], raw: Floats, errors: Floats, players: np.ndarray) -> Floats:
    """Score estimates, and scatter each by its errors at the scale's steeper slope towards an end of its interval."""
    reach = t_95(ERROR_PARTS - 1) * np.sqrt(np.bincount(players, errors**2))[players]
    middle = score(raw)
    up, down = score(raw + reach) - middle, middle - score(raw - reach)
    slope = np.where(np.abs(up) > np.abs(down), up, down) / np.where(reach > 0, reach, 1.0)
    return np.asarray(middle + slope * errors * _SCATTER)


def check_reductions(root: Node, reads_matches: Callable[[Node], bool]) -> None:
    """Refuse to reduce an estimate as if it were many runs, steps or agents."""
    pooled = {leaf.name for node in root.walk() if node.aggregate == POOLED for leaf in node.leaves()}
    for leaf in filter(reads_matches, root.leaves()):
        misfits = {
            f"over_runs: {leaf.over_runs}": leaf.over_runs != "mean",
            f"over_steps: {leaf.over_steps}": leaf.over_steps in ("auc", "slope"),
            f"over_agents: {leaf.over_agents}": leaf.over_agents == "gini",
            f"aggregate: {POOLED}": leaf.name in pooled,
        }
        if misfit := next((words for words, is_so in misfits.items() if is_so), None):
            raise BadInput(
                f"Leaf {quoted(leaf.name)}: {quoted(leaf.metric)} is one figure from all of a player's matches, "
                f"so {quoted(misfit)} does not apply to it.",
                hint="Remove that setting.",
            )
