"""Breaks matches into duels of one side against another, and says which duels are one independent unit."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import scipy

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats, Ints
from agentgauge.records.matches import SIDE_ORDERS, Labels, Matches

MOST_PLAYERS = 2_000
MOST_DUELS = 20_000_000

# A `scipy.sparse.csr_array`.
Sparse = Any
UnitKind = Literal["game", "seed", "rater"]


@dataclass(frozen=True, slots=True, eq=False)
class Grouping:
    """Gives each duel the number of its independent unit."""

    kind: UnitKind
    units: Ints

    def summing(self, values: Floats, pairing: Ints, pairings: int) -> Sparse:
        """Sum the duels' values into a table of (units, pairings)."""
        shape = int(self.units.max(initial=0)) + 1, pairings
        return scipy.sparse.csr_array((values, (self.units, pairing)), shape=shape)


@dataclass(frozen=True, slots=True, eq=False)
class Duels:
    """The duels of finished matches. Those between the same two line-ups, in the same order, are one pairing.

    `match`, `pairing`, `points` and `weights` are by duel. The points are the first side's, and the duels of a
    match of k sides weigh 2/k each. `firsts` and `seconds` are (pairings, players), and count each side's members.
    `sided` is 1 for a pairing whose first side may have an advantage. There are no `groupings` where every duel
    is independent.
    """

    players: tuple[str, ...]
    match: Ints
    pairing: Ints
    points: Floats
    weights: Floats
    firsts: Sparse
    seconds: Sparse
    sided: Floats
    has_real_sides: bool
    groupings: tuple[Grouping, ...]

    def by_pairing(self, values: Floats | float) -> Floats:
        """Sum the duels' values, each times its weight."""
        return np.bincount(self.pairing, self.weights * values, len(self.sided)).astype(np.float64)

    @property
    def sides_change(self) -> bool:
        """Whether no one order of the players, such as that of their names, says who has the first side.

        If one does, only cycles of results could tell an advantage from strength, and they may be real.
        """
        before = self.firsts.T @ self.seconds.multiply(self.sided[:, None]).tocsr() > 0
        return bool(
            scipy.sparse.csgraph.connected_components(before, connection="strong")[0] < len(self.players)
        )


def duels_of(matches: Matches) -> Duels:
    _check_size(matches)
    first, second, match = _opposed_sides(matches)
    sizes, has_real_sides = matches.sides[match], bool((matches.orders == SIDE_ORDERS.index("sides")).any())
    lineup, members = _lineups(matches)
    is_sided = matches.orders[match] == SIDE_ORDERS.index("sides" if has_real_sides else "listed")
    # Where a player meets itself, a winner's name does not say which side won.
    is_sided &= (sizes == 2) & (lineup[first] != lineup[second])
    lineups = members.shape[0]
    keys, pairing = numbered((lineup[first] * lineups + lineup[second]) * 2 + is_sided)
    own, other = matches.results[first], matches.results[second]
    return Duels(
        players=matches.players.names,
        match=match,
        pairing=pairing,
        points=(own > other) + 0.5 * (own == other),
        weights=2 / sizes,
        firsts=members[keys // 2 // lineups],
        seconds=members[keys // 2 % lineups],
        sided=(keys % 2).astype(np.float64),
        has_real_sides=has_real_sides,
        groupings=_groupings(matches, match),
    )


def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """Return the distinct keys, and each key's place among them. Unlike `np.unique`, this does not sort."""
    coded = pa.array(keys).dictionary_encode()
    return coded.dictionary.to_numpy(), coded.indices.to_numpy().astype(np.int64)


def _check_size(matches: Matches) -> None:
    if (players := len(matches.players.names)) > MOST_PLAYERS:
        raise BadInput(
            f"These matches have {players:,} players, and at most {MOST_PLAYERS:,} can be rated together.",
            hint="Leave out those who played least.",
        )
    if (duels := int((matches.sides * (matches.sides - 1) // 2).sum())) > MOST_DUELS:
        raise BadInput(
            f"These matches set one side against another {duels:,} times, and the limit is {MOST_DUELS:,}."
        )


def _opposed_sides(matches: Matches) -> tuple[Ints, Ints, Ints]:
    """Pair each side that has a result with each later one of its match. Return both sides, and the match."""
    starts, parts = np.cumsum(matches.sides) - matches.sides, [np.empty((3, 0), np.int64)]
    for size in np.flatnonzero(np.bincount(matches.sides)).tolist():
        chosen, (first, second) = np.flatnonzero(matches.sides == size), np.triu_indices(size, 1)
        start = starts[chosen, None]
        parts.append(np.stack([(start + first).ravel(), (start + second).ravel(), chosen.repeat(len(first))]))
    first, second, match = np.concatenate(parts, axis=1)
    is_finished = ~np.isnan(matches.results)
    kept = is_finished[first] & is_finished[second]
    return first[kept], second[kept], match[kept]


def _lineups(matches: Matches) -> tuple[Ints, Sparse]:
    """Return each side's line-up, and the table of (line-ups, players) that counts their members."""
    codes, players = matches.players.codes, len(matches.players.names)
    if len(codes) == len(matches.sizes):
        return codes, scipy.sparse.eye_array(max(players, 1), players, format="csr")
    members = scipy.sparse.csr_array(
        (np.ones(len(codes)), (matches.side_of_member, codes)), shape=(len(matches.sizes), players)
    )
    # A sum of random 64-bit marks tells line-ups apart, whatever the order of their members.
    marks = np.random.default_rng(0).integers(2**63, size=players)
    sums = np.add.reduceat(marks[codes], np.cumsum(matches.sizes) - matches.sizes)
    _, examples, lineup = np.unique(sums, return_index=True, return_inverse=True)
    return lineup, members[examples]


def _groupings(matches: Matches, match: Ints) -> tuple[Grouping, ...]:
    """Group by seed and by rater where duels share one. A duel that has none goes with the rest of its match."""

    def grouping(kind: UnitKind, labels: Labels) -> Grouping | None:
        codes = labels.codes[match]
        if np.bincount(codes + 1)[1:].max(initial=0) < 2:
            return None
        return Grouping(kind, np.where(codes < 0, len(labels.names) + match, codes))

    found = tuple(filter(None, (grouping("rater", matches.raters), grouping("seed", matches.seeds))))
    return found or ((Grouping("game", match),) if matches.sides.max(initial=0) > 2 else ())
