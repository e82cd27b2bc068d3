"""Works out each player's Elo and win rate with their errors, in the form that a tree's leaves take."""

import zlib
from collections.abc import Sequence

import numpy as np
import scipy

from agentgauge.matches.fit import ELO
from agentgauge.matches.league import League
from agentgauge.matches.standings import core_of, tallies_of
from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.records.estimates import ERROR_PARTS, Estimate
from agentgauge.scoring.intervals.student import t_95

_PAIRS_AT_ONCE = 200_000


def estimates_of(league: League, *, as_win_rate: bool) -> tuple[dict[str, Estimate], str]:
    """Estimate the players of the largest pool, and name the kind of unit that they rest on.

    A win rate is the share of the points that a player would take from all the others, had it met each as often.
    """
    if not league.pools:
        return {}, "game"
    pool = np.array(sorted(league.pools[0].tolist(), key=league.names.__getitem__))
    names, strengths = [league.names[player] for player in pool], league.fit.strengths[pool]
    reaches, units, kind = _gaps(league, pool)
    known = np.isfinite(reaches).sum(axis=1) > 1
    errors = np.zeros((len(pool), ERROR_PARTS))
    if known.any():
        distances = np.nan_to_num(reaches[np.ix_(known, known)]) / t_95(ERROR_PARTS - 1)
        errors[known] = _placed(distances) @ _directions([names[at] for at in np.flatnonzero(known)])
        errors -= _middle(errors, known & np.isin(pool, core_of(league, pool)))
    if as_win_rate:
        values, errors = _win_rates(strengths, errors, np.nan_to_num(reaches))
    else:
        values, errors = (strengths - strengths.mean()) * ELO, errors * ELO
    tallies = tallies_of(league)[pool].tolist()
    return {
        name: Estimate(
            # Players who are level must not be parted by how far the fit's search went.
            value=round(float(values[at]), 7) + 0.0,
            errors=errors[at] if known[at] else None,
            units=int(units[at]),
            games=sum(tallies[at][:3]),
            unfinished=tallies[at][3],
        )
        for at, name in enumerate(names)
    }, kind


def _gaps(league: League, pool: Ints) -> tuple[Floats, Ints, str]:
    """Return half of the 95% interval of each pair's gap, each player's units, and their kind."""
    reaches, units, kind = np.zeros((len(pool),) * 2), np.zeros((len(pool),) * 2, np.int64), "game"
    pairs = np.array(np.triu_indices(len(pool), 1))
    for start in range(0, pairs.shape[1], _PAIRS_AT_ONCE):
        first, second = pairs[:, start : start + _PAIRS_AT_ONCE]
        errors = league.noise.between(pool[first], pool[second])
        reaches[first, second], units[first, second], kind = errors.reaches, errors.units, errors.kinds[0]
    return reaches + reaches.T, (units + units.T).max(axis=1), kind


def _placed(distances: Floats) -> Floats:
    """Place a point for each player so that they are these distances apart, by classical scaling.

    Where no points can be, some are further apart, and none is nearer.
    """
    squares = distances**2
    products = (squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares.mean() - squares) / 2
    sizes, axes = np.linalg.eigh(products)
    return np.asarray(axes * np.sqrt(np.maximum(sizes, 0)) @ axes.T)


def _directions(names: Sequence[str]) -> Floats:
    """Give each player a direction among the parts of an error, as (players, parts).

    Those of fewer players than parts are at right angles, which keeps every distance. Those of more are random,
    which blurs a distance just as Student's t allows for. They go by name, so a player's errors in two leaves agree.
    """
    seeds = (zlib.crc32(name.encode(errors="replace")) for name in names)
    drawn = np.array([np.random.default_rng(seed).normal(size=ERROR_PARTS) for seed in seeds])
    drawn -= drawn.mean(axis=1, keepdims=True)
    if len(names) >= ERROR_PARTS:
        return np.asarray(drawn / np.linalg.norm(drawn, axis=1, keepdims=True))
    left, _, right = np.linalg.svd(drawn, full_matrices=False)
    return np.asarray(left @ right)


def _middle(errors: Floats, core: Bools) -> Floats:
    """Return the errors of the core's mean, from which all are measured, so that a perfect score widens no other."""
    return np.asarray(errors[core].sum(axis=0) / max(int(core.sum()), 1))


def _win_rates(strengths: Floats, errors: Floats, reaches: Floats) -> tuple[Floats, Floats]:
    """Return the win rates and their errors.

    A pair's share moves at the slope from its gap to the end of that gap's interval on the side of even odds, since
    the slope at a lopsided share itself would make it look sure.
    """
    gaps, others = strengths[:, None] - strengths, max(len(strengths) - 1, 1)
    reach = np.maximum(reaches, 1e-6)
    slopes = (scipy.special.expit(np.abs(gaps)) - scipy.special.expit(np.abs(gaps) - reach)) / reach
    shares = (scipy.special.expit(gaps).sum(axis=1) - 0.5) / others
    return shares, (slopes.sum(axis=1)[:, None] * errors - slopes @ errors) / others
