"""Explains why one variant leads another, by splitting the gap over the leaves."""

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.scoring.results import Gap, GapPart
from agentgauge.scoring.scores.readings import in_words, readings
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.scores.shapley import leaf_parts
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import quoted


def split_gap(scored: Scored, first: str, second: str) -> Gap:
    """Split `first`'s score less `second`'s into parts that add up to it: each leaf's Shapley value."""
    a, b = scored.place_of(first), scored.place_of(second)
    for name, place in ((first, a), (second, b)):
        if np.isnan(scored.scores[scored.root.name][place]):
            raise BadInput(f"{quoted(name)} has no score, so there is no gap to explain.", field="variant")
    shares = list(leaf_parts(scored, scored.root, a, b))
    parts = sorted(
        (_gap_part(scored, leaf, part, a, b) for leaf, part, _ in shares), key=lambda p: -abs(p.part)
    )
    exact = all(exact for *_, exact in shares)
    return Gap(first, second, scored.gap(scored.root.name, a, b), exact, tuple(parts))


def _gap_part(scored: Scored, leaf: Node, part: float, a: int, b: int) -> GapPart:
    column = scored.columns[leaf.name]
    first, second = readings(scored, column, (a, b))
    sentence = in_words(scored, leaf.name, a, b)
    return GapPart(leaf.name, part + 0.0, first.raw, second.raw, column.unit, sentence)
