"""Scores that go on getting worse past the bad end of their scale, so that a drop shows there too."""

from dataclasses import replace

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.trees.scales import Linear, Piecewise, Scale, Target


@np.errstate(all="ignore")
def unclamped(column: Column, sign: int) -> Column:
    """Extend a column's scores past the bad end of its scale, or return it as it is where nothing lies there.

    `sign` is -1 where a higher score is the worse.
    """
    binding = column.binding
    beyond = np.nan_to_num(_beyond(column.leaf.scale, binding.raw, sign), nan=0.0, posinf=0.0)
    if not beyond.any():
        return column
    scores = column.all_scores - sign * beyond
    return replace(
        column,
        binding=replace(binding, leaf=replace(column.leaf, scale=Linear(0.0, 1.0, clamp=False))),
        all_scores=scores,
        scores=scores[np.searchsorted(binding.attempts, column.attempts)],
    )


def _beyond(scale: Scale | None, raw: Floats, sign: int) -> Floats:
    """Return how much worse than the end of its scale each value would score, were the scale to go on."""
    match scale:
        case Linear(clamp=True):
            return np.maximum(sign * (scale.score(raw) - replace(scale, clamp=False).score(raw)), 0.0)
        case Target(target, tolerance) if sign > 0:
            return np.maximum(np.abs(raw - target) / tolerance - 1, 0.0)
        case Piecewise(points):
            xs, scores = np.array(points).T
            worst = sign * scores == (sign * scores).min()
            if worst.all():
                return np.zeros(len(raw))
            # An end of the line counts from where it first reaches the worst score.
            first, last = int(np.argmin(worst)), len(xs) - 1 - int(np.argmin(worst[::-1]))
            below = xs[first - 1] - raw if first else 0.0
            above = raw - xs[last + 1] if last + 1 < len(xs) else 0.0
            return np.asarray(np.fmax(np.fmax(below, above), 0 * raw) * np.ptp(scores) / np.ptp(xs))
    return np.zeros(len(raw))
