"""Whether the leader is really ahead, the chance that each variant is best, and the runs still needed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from agentgauge.records.arrays import Floats
from agentgauge.scoring.intervals.noise import Contrast, Noise
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.results import Difference

_DRAWS = 4000
_POWER = 0.8


def holm(p: Floats, comparisons: int | None = None) -> Floats:
    """Holm's adjusted p-values. With `comparisons`, `p` are taken to be the smallest of that many."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * ((comparisons or len(p)) - np.arange(len(p))))
    return np.minimum(adjusted, 1.0)


def differences(names: Sequence[str], contrasts: Sequence[Contrast]) -> tuple[Difference, ...]:
    """The first of `names` against each of the others."""
    p = np.array([contrast.p_either_way() if contrast.measurable else 1.0 for contrast in contrasts])
    adjusted = holm(p)
    if (adjusted > ALPHA).any():
        # Among many equals the luckiest does beat the unluckiest, so short of a clean sweep all pairs count.
        adjusted = holm(p, math.comb(len(names), 2))
    return tuple(
        Difference(names[0], name, c.gap, c.interval, q if c.measurable else None, q <= ALPHA, c.paired)
        for name, c, q in zip(names[1:], contrasts, adjusted.tolist(), strict=True)
    )


def runs_needed(contrast: Contrast, have: int, rivals: int) -> int | None:
    """The total at which a true gap of this size shows four times in five. None for no gap to speak of."""
    if not contrast.measurable or abs(contrast.gap) <= 1e-4 * contrast.error:
        return None
    z = -NormalDist().inv_cdf(ALPHA / 2 / rivals)
    normal = have * ((z + NormalDist().inv_cdf(_POWER)) * contrast.error / contrast.gap) ** 2
    # Guenther's term makes up for using the normal curve in place of Student's.
    return max(have + 1, math.ceil(normal + z**2 / (2 if contrast.paired else 4)))


def chances_best(noise: Noise) -> dict[int, float]:
    """By variant, from draws of Student's t around each score. Paired variants are drawn together.

    Variants whose noise is unknown get no chance, and if the leader is one of them, none does.
    """
    scored, root = noise.scored, noise.scored.root.name
    estimate = noise.estimates[root]
    known = estimate.measurable & np.isfinite(estimate.variance)
    ranking = [variant for variant in scored.ranking.tolist() if known[variant]]
    if len(ranking) < 2 or ranking[0] != scored.ranking[0]:
        return {}
    families: dict[bytes, list[int]] = defaultdict(list)
    for variant in ranking:
        families[np.unique(noise.groups(root, variant)).tobytes()].append(variant)
    generator = np.random.default_rng(0)
    variants = [variant for family in families.values() for variant in family]
    draws = np.concatenate([_errors(noise, family, generator) for family in families.values()])
    draws += np.array([scored.gap(root, variant, ranking[0]) for variant in variants])[:, None]
    best = draws >= draws.max(axis=0) - 1e-6 * math.sqrt(estimate.variance[ranking].min())
    wins = best @ (1 / best.sum(axis=0))
    if estimate.variance[ranking].any():
        # Losing every one of some thousand draws does not make a variant impossible.
        wins += 1 / len(wins)
    return dict(zip(variants, (wins / wins.sum()).tolist(), strict=True))


def _errors(noise: Noise, family: list[int], generator: np.random.Generator) -> Floats:
    """(family, draws), correlated as the variants' shared seeds or raters are."""
    estimate = noise.estimates[noise.scored.root.name]
    half = _DRAWS // 2
    if len(family) == 1:
        normal = np.sqrt(estimate.variance[family]) * generator.standard_normal((1, half))
    else:
        loadings, unseen = _loadings(noise, family)
        factors = np.asarray(np.linalg.qr(loadings.T, mode="r")).T
        normal = factors @ generator.standard_normal((factors.shape[1], half))
        if unseen.any():
            normal += np.sqrt(unseen)[:, None] * generator.standard_normal(normal.shape)
    freedom = estimate.freedom[family].mean()
    errors = normal * np.sqrt(freedom / generator.chisquare(freedom, half))
    return np.concatenate([errors, -errors], axis=1)


def _loadings(noise: Noise, family: list[int]) -> tuple[Floats, Floats]:
    """Rows whose products are the variants' covariances; and the variance that each has besides."""
    root = noise.scored.root.name
    if root in noise.draws:
        draws = np.nan_to_num(noise.draws[root][:, family].T)
        return (draws - draws.mean(axis=1, keepdims=True)) / math.sqrt(draws.shape[1]), np.zeros(len(family))
    spreads = [noise.of_variant(root, variant) for variant in family]
    rows = [spread.deviation[np.argsort(noise.strata.slot[spread.units])] for spread in spreads]
    return np.array(rows), np.array([spread.unseen.sum() for spread in spreads])
