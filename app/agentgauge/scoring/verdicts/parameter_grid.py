"""Scores a tree over two parameters. The units that share both values are scored as if they were a variant."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from agentgauge.records.samples import Evidence, Samples, Unit
from agentgauge.scoring.scores.readings import finite
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.trees.tree import Tree


@dataclass(frozen=True, slots=True)
class GridCell:
    """Holds the score at one pair of parameter values, if there is one, and the number of runs, raters or repeats."""

    x: str
    y: str
    value: float | None
    units: int


def grid(
    tree: Tree,
    evidence: Evidence,
    parameters_of: Callable[[Unit], Mapping[str, str]],
    *,
    x: str,
    y: str,
    node: str | None = None,
) -> list[GridCell]:
    """Return the cells that have units, by y and then by x. Units that lack either parameter are in none."""
    members: dict[tuple[str, str], list[Unit]] = {}

    @cache
    def moved(unit: Unit) -> Unit | None:
        parameters = parameters_of(unit)
        if x not in parameters or y not in parameters:
            return None
        place = (parameters[x], parameters[y])
        members.setdefault(place, []).append(unit)
        return replace(unit, variant=repr(place), key=repr((unit.variant, unit.key)))

    samples = [
        Samples(unit, each.metric, each.reduction) for each in evidence.samples if (unit := moved(each.unit))
    ]
    places = sorted(members, key=lambda place: (_natural(place[1]), _natural(place[0])))
    scored = score_tree(tree, Evidence(tuple(map(repr, places)), samples), node=node, running=True)
    scores = scored.scores[scored.root.name].tolist()
    return [
        GridCell(*place, finite(score), len(members[place]))
        for place, score in zip(places, scores, strict=True)
    ]


def in_natural_order(values: Iterable[str]) -> list[str]:
    """Return each value once: numbers by size, then texts."""
    return sorted(set(values), key=_natural)


def _natural(text: str) -> tuple[float, str]:
    try:
        size = float(text)
    except ValueError:
        return math.inf, text
    return (math.inf if math.isnan(size) else size), text
