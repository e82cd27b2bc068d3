"""Learns the weights under which past variants' scores best predict how those variants turned out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.wording import count, number

Finding = Literal["too_little_history", "unrelated", "no_better", "better"]

_MOST_FOLDS = 50
# An error has to fall by this share before the fall is worth reporting.
_MARGIN = 0.05


@dataclass(frozen=True, slots=True)
class PredictionErrors:
    """Holds root-mean-square errors, in the outcome's unit, on variants that were left out of the fit."""

    learnt: float
    today: float
    guessing_the_mean: float


@dataclass(frozen=True, slots=True)
class LearntWeights:
    """Holds learnt `weights`, with today's total. A child in `unvaried` scored alike everywhere, and keeps its own."""

    finding: Finding
    headline: str
    variants: int
    variants_needed: int
    weights: dict[str, float] | None = None
    errors: PredictionErrors | None = None
    unvaried: tuple[str, ...] = ()


def variants_needed(weights: int) -> int:
    """Return how many variants a fit needs: two for each weight, and two for the outcome's level."""
    return 2 * (weights + 1)


def learn(today: Mapping[str, float], scores: Floats, outcomes: Floats) -> LearntWeights:
    """Fit by non-negative least squares. `scores` is (variants, children); a higher outcome is better.

    A child that a weighted sum subtracts today is still subtracted.
    """
    known, needed = len(outcomes), variants_needed(len(today))
    if known < needed:
        headline = (
            f"Too little history: {count(len(today), 'weight')} take at least {needed} variants "
            f"with scores and a known outcome, and there {'is' if known == 1 else 'are'} {known}."
        )
        return LearntWeights("too_little_history", headline, known, needed)
    size = float(np.abs(outcomes).max()) or 1.0
    outcomes = outcomes / size
    signed = np.array(list(today.values()))
    signs, weights = np.where(signed < 0, -1, 1), np.abs(signed)
    scores = scores * signs
    fitted = _fit(scores, outcomes)
    # Today's weights get the same freedom as the learnt ones to match the outcome's level and range.
    designs = (scores, (scores @ weights)[:, None], scores[:, :0])
    errors = PredictionErrors(*(size * _held_out_error(design, outcomes) for design in designs))
    finding, headline = _finding(errors)
    if finding == "unrelated" or not fitted.any():
        return LearntWeights(finding, headline, known, needed, errors=errors)
    varied = _varies(scores)
    total = weights[varied].sum() or 1.0
    learnt = signs * np.where(varied, fitted / fitted.sum() * total, weights)
    unvaried = tuple(name for name, varies in zip(today, varied, strict=True) if not varies)
    named = dict(zip(today, learnt.tolist(), strict=True))
    return LearntWeights(finding, headline, known, needed, named, errors, unvaried)


def _finding(errors: PredictionErrors) -> tuple[Finding, str]:
    learnt, today = number(errors.learnt), number(errors.today)
    if min(errors.learnt, errors.today) >= (1 - _MARGIN) * errors.guessing_the_mean:
        return "unrelated", "These scores do not predict the outcome: guessing its mean does about as well."
    # Exact fits differ only by rounding.
    if errors.learnt >= (1 - _MARGIN) * errors.today - 1e-9 * errors.guessing_the_mean:
        return (
            "no_better",
            f"Keep today's weights: they miss the outcome by {today}, and learnt ones by {learnt}.",
        )
    return (
        "better",
        f"Learnt weights predict the outcome better: they miss it by {learnt}, and today's by {today}.",
    )


def _varies(scores: Floats) -> np.ndarray:
    return np.asarray(np.ptp(scores, axis=0) > 1e-12 * np.abs(scores).max(axis=0))


def _fit(scores: Floats, outcomes: Floats) -> Floats:
    """Fit the slopes. Centring leaves the intercept free, and standardising keeps the solver steady."""
    from scipy.optimize import nnls

    slopes, varied = np.zeros(scores.shape[1]), _varies(scores)
    if varied.any() and np.ptp(outcomes):
        centred = scores[:, varied] - scores[:, varied].mean(axis=0)
        spreads = centred.std(axis=0)
        slopes[varied] = nnls(centred / spreads, outcomes - outcomes.mean())[0] / spreads
    return slopes


def _held_out_error(scores: Floats, outcomes: Floats) -> float:
    folds = np.arange(len(outcomes)) % _MOST_FOLDS
    misses = np.empty(len(outcomes))
    for fold in np.unique(folds):
        out = folds == fold
        slopes = _fit(scores[~out], outcomes[~out])
        predicted = outcomes[~out].mean() + (scores[out] - scores[~out].mean(axis=0)) @ slopes
        misses[out] = predicted - outcomes[out]
    return float(np.sqrt(np.mean(misses**2)))
