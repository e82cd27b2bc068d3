"""Where an answer lies on another version of its question's scale."""

from functools import lru_cache

import numpy as np

from agentgauge.rating.rubric import Scale


def carried_over(level: float, asked: Scale, scale: Scale) -> float:
    """Move a level from the scale that it was given on to another.

    A level goes where its label is. Any other keeps its place between those that do, or the ends.
    """
    if asked is scale or asked == scale:
        return level
    moves = _moves(asked, scale)
    targets = list(moves.values())
    turned_round = len(targets) > 1 and targets[0] > targets[-1]
    first, last = (scale.highest, scale.lowest) if turned_round else (scale.lowest, scale.highest)
    known, carried = zip(*sorted(({asked.lowest: first, asked.highest: last} | moves).items()), strict=True)
    return round(float(np.interp(level, known, carried)), 12)


def same_choice(level: float, asked: Scale, scale: Scale) -> int | None:
    """The choice on `scale` that stands for this level. One that stands for another old level does not."""
    carried, moves = carried_over(level, asked, scale), _moves(asked, scale)
    is_taken = level not in moves and carried in moves.values()
    return int(carried) if carried in scale.levels and not is_taken else None


@lru_cache(maxsize=256)
def _moves(asked: Scale, scale: Scale) -> dict[int, int]:
    """The new level of each level whose label remains. A label such as "5" means nothing without its ends."""
    labels = {level: asked.label(level) for level in asked.levels}
    found = {level: scale.level_of(label) for level, label in labels.items() if any(map(str.isalpha, label))}
    return {level: target for level, target in found.items() if target is not None}
