"""Draws an arena's first episode as text or as a picture, with x to the right and y downward."""

import numpy as np
from numpy.typing import NDArray

from agentgauge.anytime.policies.arena import Arena
from agentgauge.anytime.rules import Torus

_PIXELS = 600
# From Evil's cell to Good's, in halves of a reward.
_LETTERS = np.array(list("E-.+G"))
_COLOURS = np.array(
    [(213, 94, 0), (240, 199, 166), (250, 250, 248), (166, 206, 228), (0, 114, 178)], np.uint8
)
_AGENT = (26, 32, 48)


def text(arena: Arena) -> str:
    letters, (x, y) = _LETTERS[_levels(arena)], arena.places[..., 0]
    letters[y, x] = "o"
    return "\n".join([f"Step {arena.step} of {arena.cell.iterations}", *map(" ".join, letters)])


def picture(arena: Arena) -> NDArray[np.uint8]:
    scale = max(3, _PIXELS // arena.cell.side)
    pixels, margin = _COLOURS[_levels(arena)].repeat(scale, axis=0).repeat(scale, axis=1), (scale + 2) // 4
    for x, y in (scale * arena.places[..., 0].T).tolist():
        pixels[y + margin : y + scale - margin, x + margin : x + scale - margin] = _AGENT
    return pixels


def _levels(arena: Arena) -> NDArray[np.int8]:
    side, (good_x, good_y) = arena.cell.side, arena.good[:, 0].tolist()
    levels = np.full((side, side), 2, dtype=np.int8)
    for (x, y), reward in Torus(side).rewards((good_x, good_y)).items():
        levels[y, x] = 2 + 2 * reward
    return levels
