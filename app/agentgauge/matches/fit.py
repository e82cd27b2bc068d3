"""Fits the Bradley–Terry model by maximum likelihood. Strengths are in log odds, and a team's is its members' sum."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from agentgauge.matches.duels import Duels, Sparse
from agentgauge.records.arrays import Bools, Floats, Ints

ELO = 400 / math.log(10)

# A very wide prior keeps the first side's advantage finite where that side won every game.
_ADVANTAGE_PRECISION = (ELO / 400) ** 2
_MOST_STEPS = 100
_SETTLED = 1e-10
# When the search has settled, a pairing with no finite fit is beyond these log odds.
_CERTAIN = 14
_ZERO = 1e-7


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """The fitted strengths, with what their noise is worked out from.

    The parameters are the players' strengths, and last the first side's advantage. `design` is (pairings,
    parameters). A `one_sided` pairing is one whose odds have no finite fit, because a side took every point.

    These number the players. Those of one `pool` can be compared. Those of one `circle` can be compared without
    any one-sided pairing. Those of one `block` always play together. To first order, the parameters move by
    `response` times the ordinary pairings' score, and by `bound_response` times the one-sided pairings'.
    """

    duels: Duels
    design: Sparse
    parameters: Floats
    has_advantage: bool
    one_sided: Bools
    pool: Ints
    circle: Ints
    block: Ints
    response: Floats
    bound_response: Floats

    @property
    def strengths(self) -> Floats:
        return self.parameters[:-1]

    @property
    def chances(self) -> Floats:
        """The first side's expected share of the points, by pairing."""
        return np.asarray(scipy.special.expit(self.design @ self.parameters))


def fit(duels: Duels, *, with_advantage: bool) -> Fit:
    """Fit the strengths. The advantage is left out where it cannot be told from them.

    One-sided pairings have no say among the players that the others connect. They only place those circles
    against one another, as if each circle had given up half a point.
    """
    games, points = duels.by_pairing(1.0), duels.by_pairing(duels.points)
    block = _blocks(duels)
    design = _design(duels, block, duels.sided * with_advantage)
    blind = _blind_directions(design)
    has_advantage = bool(np.abs(blind[-1]).max(initial=0) < _ZERO)
    if with_advantage and not has_advantage:
        return fit(duels, with_advantage=False)
    pool = _classes(blind, block)
    prior = np.zeros(design.shape[1])
    prior[-1] = _ADVANTAGE_PRECISION
    parameters, response = _likeliest(design, games, points, np.zeros(len(games)), prior, blind)
    one_sided, circle, bound_response = np.zeros(len(games), np.bool_), pool, np.zeros_like(response)
    if (certain := np.abs(design @ parameters) > _CERTAIN).any():
        # The advantage is finite under its prior, so it is never a direction in which the odds run away.
        loose = _blind_directions(design[~certain], prior)
        directions, sizes, _ = np.linalg.svd(loose - blind @ (blind.T @ loose), full_matrices=False)
        free = directions[:, sizes > 0.5]
        one_sided = np.linalg.norm(design @ free, axis=1) > _ZERO
    if one_sided.any():
        circle, rest, bound = _classes(loose, block), ~one_sided, design[one_sided]
        parameters, response = _likeliest(
            design[rest], games[rest], points[rest], np.zeros(rest.sum()), prior, loose
        )
        given_up = 0.5 / (_units_behind(duels, design, one_sided, circle) + 1)
        softened = np.abs(points[one_sided] - games[one_sided] * given_up)
        moves, inverse = _likeliest(
            scipy.sparse.csr_array(bound @ free),
            games[one_sided],
            softened,
            bound @ parameters,
            np.zeros(free.shape[1]),
            np.empty((free.shape[1], 0)),
        )
        parameters, bound_response = parameters + free @ moves, free @ inverse @ free.T
        pull = weighted_square(bound, games[one_sided] * spread_of(scipy.special.expit(bound @ parameters)))
        response = response - bound_response @ pull @ response
    return Fit(
        duels, design, parameters, has_advantage, one_sided, pool, circle, block, response, bound_response
    )


def spread_of(chances: Floats) -> Floats:
    """Return the variance of one game that is won with each chance, and otherwise lost."""
    return chances * (1 - chances)


def weighted_square(design: Sparse, weights: Floats) -> Floats:
    """Return XᵀWX."""
    return np.asarray((design.T @ design.multiply(weights[:, None]).tocsr()).toarray())


def _blocks(duels: Duels) -> Ints:
    """Number the players so that those who are always on the same side have the same number."""
    first_marks, second_marks = np.random.default_rng(0).integers(1, 2**30, (2, len(duels.sided)))
    marks = duels.firsts.T @ first_marks + duels.seconds.T @ second_marks
    # A player with no finished game is with nobody.
    return np.unique(np.where(marks > 0, marks, -1 - np.arange(len(marks))), return_inverse=True)[1]


def _design(duels: Duels, block: Ints, sided: Floats) -> Sparse:
    players = duels.firsts - duels.seconds
    sizes = np.bincount(block)[block]
    if all(np.allclose(side.astype(bool) @ (1 / sizes), 1) for side in (duels.firsts, duels.seconds)):
        # Teams that never change are compared as wholes, even if they differ in size.
        players = players.multiply(sizes.max(initial=1) / sizes)
    return scipy.sparse.hstack([players, scipy.sparse.csr_array(sided[:, None])], format="csr")


def _blind_directions(design: Sparse, prior: Floats | None = None) -> Floats:
    """Return, as orthonormal columns, the changes of the parameters that change no pairing's odds."""
    square = weighted_square(design, np.ones(design.shape[0]))
    values, vectors = np.linalg.eigh(square if prior is None else square + np.diag(prior))
    return np.asarray(vectors[:, values < 1e-12 * max(values[-1], 1.0)])


def _classes(blind: Floats, block: Ints) -> Ints:
    """Number the players so that two have the same number if no blind direction moves them apart."""
    moves = blind[:-1] @ np.random.default_rng(0).normal(size=blind.shape[1])
    moves = (np.bincount(block, moves) / np.bincount(block))[block]
    order, classes = np.argsort(moves), np.zeros(len(moves), np.int64)
    classes[order[1:]] = np.cumsum(np.diff(moves[order]) > _ZERO / 10)
    return classes


def _likeliest(
    design: Sparse, games: Floats, points: Floats, offsets: Floats, prior: Floats, blind: Floats
) -> tuple[Floats, Floats]:
    """Return the likeliest parameters that have no part in a blind direction, and their inverse information."""

    def loss(parameters: Floats) -> float:
        odds = offsets + design @ parameters
        lost = (games - points) @ np.logaddexp(0, odds) + points @ np.logaddexp(0, -odds)
        return float(lost + prior @ parameters**2 / 2)

    parameters, unseen = np.zeros(design.shape[1]), blind @ blind.T
    seen = np.eye(len(parameters)) - unseen
    for _ in range(_MOST_STEPS):
        chances = scipy.special.expit(offsets + design @ parameters)
        slope = design.T @ (points - games * chances) - prior * parameters
        information = weighted_square(design, games * spread_of(chances)) + np.diag(prior + 1e-11) + unseen
        step = seen @ np.linalg.solve(information, slope)
        # Newton's step can overshoot far from the top. Near it, the loss is too flat to judge by.
        before = loss(parameters) if slope @ step > 1e-3 else math.inf
        while before < math.inf and loss(parameters + step) > before:
            step /= 2
        parameters = parameters + step
        if slope @ step < _SETTLED:
            break
    return parameters, seen @ np.linalg.inv(information) @ seen


def _units_behind(duels: Duels, design: Sparse, one_sided: Bools, circle: Ints) -> Floats:
    """For each one-sided pairing, count the one-sided games, seeds or raters of its circle that has fewest."""
    members = scipy.sparse.csr_array((np.ones(len(circle)), (np.arange(len(circle)), circle)))
    involved = (abs(design[:, :-1] @ members).multiply(one_sided[:, None]) > _ZERO).tocsr().astype(np.float64)
    counts = involved.T @ np.bincount(duels.pairing, minlength=len(one_sided))
    for grouping in duels.groupings:
        played = grouping.summing(np.ones(len(duels.pairing)), duels.pairing, len(one_sided))
        counts = np.minimum(counts, ((played @ involved) > 0).sum(axis=0))
    return np.asarray(
        1 / involved[one_sided].multiply(1 / np.maximum(counts, 1)).max(axis=1).toarray().ravel()
    )
