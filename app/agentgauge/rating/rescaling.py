"""The doubt that comes of comparing answers that were given on different scales."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from agentgauge.rating.answers import Rating
from agentgauge.rating.rubric import Scale


def rescaling_errors(scales: Mapping[str, Scale], ratings: Sequence[Rating]) -> dict[str, dict[str, float]]:
    """By variant and criterion, the standard error that carried-over answers add to the criterion's value.

    A change of scale may shift every answer the same way, so more raters do not average it out. The shift is
    taken to be within half a step of the coarser scale, which counts as two standard errors. A criterion
    that was only ever answered on one scale shifts all variants alike, and has no such error.
    """
    asked: dict[str, dict[str, list[range]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        for key, answer in rating.answers.items():
            if key in scales and answer.level is not None and answer.criterion.scale:
                asked[key][rating.variant].append(answer.criterion.scale.levels)
    errors: dict[str, dict[str, float]] = {rating.variant: {} for rating in ratings}
    for key, variants in asked.items():
        if len({len(levels) for given in variants.values() for levels in given}) > 1:
            for variant, given in variants.items():
                errors[variant][key] = fmean(_error(len(then), len(scales[key].levels)) for then in given)
    return errors


def _error(levels_then: int, levels_now: int) -> float:
    step = (levels_now - 1) / (min(levels_then, levels_now) - 1)
    return 0.0 if levels_then == levels_now else step / 4
