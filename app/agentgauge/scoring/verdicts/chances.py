"""Estimates the chance that each variant is best."""

import numpy as np
import scipy

from agentgauge.records.arrays import Floats
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.spread import RESIDUAL
from agentgauge.scoring.scores.directions import worth_of_root
from agentgauge.scoring.verdicts.comparison import Race

_DRAWS = 4000
_MOST_CONTENDERS = 300


def chances_best(noise: Noise, race: Race) -> dict[int, float]:
    """Return each variant's chance, from draws of Student's t around each rival's contrast with the leader.

    Variants whose noise is unknown get none. Nor does any where a win is withheld, since the gaps as
    measured are then the very thing in doubt.
    """
    known = {
        r: own.contrast
        for r, own in zip(race.order[1:], race.matchups, strict=True)
        if own.contrast.measurable
    }
    if not known or race.withheld:
        return {}
    rivals = sorted(known, key=lambda rival: -known[rival].p_either_way())[:_MOST_CONTENDERS]
    gaps, errors, freedoms = np.array([(known[r].gap, known[r].error, known[r].freedom) for r in rivals]).T
    generator, freedom = np.random.default_rng(0), float(np.median(freedoms))
    values, vectors = np.linalg.eigh(_correlations(noise, race.order[0], rivals))
    normal = (vectors * np.sqrt(np.maximum(values, 0))) @ generator.standard_normal(
        (len(rivals), _DRAWS // 2)
    )
    t = normal * np.sqrt(freedom / generator.chisquare(freedom, _DRAWS // 2))
    leads = errors[:, None] * np.concatenate([t, -t], axis=1) - worth_of_root(noise.scored) * gaps[:, None]
    leads = np.concatenate([np.zeros((1, _DRAWS)), leads])
    best = leads >= leads.max(axis=0) - 1e-6 * errors.min()
    wins = dict.fromkeys(known, 0.0) | dict(
        zip([race.order[0], *rivals], best @ (1 / best.sum(axis=0)), strict=True)
    )
    # Losing every one of some thousand draws does not make a variant impossible.
    least = 1 / len(wins) if errors.any() else 0.0
    return {variant: float(won + least) / (_DRAWS + least * len(wins)) for variant, won in wins.items()}


def _correlations(noise: Noise, leader: int, rivals: list[int]) -> Floats:
    """Correlate the rivals' gaps to the leader, which share its noise and that of any shared units."""
    root, variants, width = noise.scored.root.name, [leader, *rivals], len(noise.scored.variants)
    if root in noise.draws:
        covariances = np.cov(np.nan_to_num(noise.draws[root][:, variants].T))
    else:
        spread = noise.spreads[root]
        layout = spread.variants, noise.strata.places(spread.sources)
        deviations = scipy.sparse.csr_array(
            (spread.deviation * (spread.roles != RESIDUAL), layout), shape=(width, len(noise.strata.sources))
        )[variants]
        unseen = np.bincount(spread.variants, spread.unseen, width)[variants]
        covariances = (deviations @ deviations.T).toarray() + np.diag(unseen)
    gaps = covariances[1:, 1:] - covariances[1:, :1] - covariances[:1, 1:] + covariances[0, 0]
    sizes = np.sqrt(np.diag(gaps))
    correlations = np.nan_to_num(gaps / np.outer(sizes, sizes), posinf=0.0, neginf=0.0).clip(-1, 1)
    np.fill_diagonal(correlations, 1.0)
    return np.asarray(correlations)
