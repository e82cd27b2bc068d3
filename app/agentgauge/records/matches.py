"""Matches between sides of players: one at a time as they are read and stored, and in columns as they are rated."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self, get_args

import numpy as np
from msgspec import Struct

from agentgauge.records.arrays import Bools, Floats, Ints

# What the order of a match's sides means. `sides` are real ones, such as white and black, home and away, or left
# and right. An order that is only `listed` may mean something. It means `nothing` where the winner comes first.
SideOrder = Literal["nothing", "listed", "sides"]
SIDE_ORDERS: tuple[SideOrder, ...] = get_args(SideOrder)


class Side(Struct, frozen=True, gc=False):
    """The players of one side, and its result: higher is better, equal is a draw, and None is unfinished.

    `score` is what it scored in the game's own terms, where that is known.
    """

    players: tuple[str, ...]
    result: float | None
    score: float | None = None


class Match(Struct, frozen=True, gc=False):
    """One game, or one choice between variants on a `criterion`. A cooperative game has one side, with a score.

    Games that share a `seed`, which may be an opening, or a `rater` are not independent.
    """

    sides: tuple[Side, ...]
    order: SideOrder = "listed"
    scenario: str | None = None
    seed: str | None = None
    rater: str | None = None
    criterion: str | None = None
    date: datetime | None = None
    video_url: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Labels:
    """A text for each item, as its place in `names`, or -1 where it has none."""

    names: tuple[str, ...]
    codes: Ints

    @classmethod
    def of(cls, texts: Sequence[str | None]) -> Self:
        import pyarrow as pa  # Every reader of files needs this module, and few need that one.

        coded = pa.array(texts, pa.string()).dictionary_encode()
        return cls(
            tuple(coded.dictionary.to_pylist()), coded.indices.fill_null(-1).to_numpy().astype(np.int64)
        )

    @classmethod
    def blank(cls, items: int) -> Self:
        return cls((), np.full(items, -1))

    def take(self, chosen: Bools) -> "Labels":
        """Keep the chosen items, and only the names that they have."""
        codes = self.codes[chosen]
        is_used = np.bincount(codes + 1, minlength=len(self.names) + 1)[1:] > 0
        names = tuple(name for name, used in zip(self.names, is_used, strict=True) if used)
        return Labels(names, np.append(np.cumsum(is_used) - 1, -1)[codes])


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """Matches in columns.

    `sides` says how many sides each match has, and `orders` is its place in `SIDE_ORDERS`. `sizes`, `results` and
    `scores` are by side, with NaN for none, and `players` has every side's members in turn.
    """

    sides: Ints
    orders: Ints
    scenarios: Labels
    seeds: Labels
    raters: Labels
    sizes: Ints
    results: Floats
    scores: Floats
    players: Labels

    def __len__(self) -> int:
        return len(self.sides)

    @classmethod
    def of(cls, matches: Sequence[Match]) -> Self:
        sides = [side for match in matches for side in match.sides]
        return cls(
            sides=np.array([len(match.sides) for match in matches], np.int64),
            orders=np.array([SIDE_ORDERS.index(match.order) for match in matches], np.int64),
            scenarios=Labels.of([match.scenario for match in matches]),
            seeds=Labels.of([match.seed for match in matches]),
            raters=Labels.of([match.rater for match in matches]),
            sizes=np.array([len(side.players) for side in sides], np.int64),
            results=np.array([side.result for side in sides], np.float64),
            scores=np.array([side.score for side in sides], np.float64),
            players=Labels.of([player for side in sides for player in side.players]),
        )

    @classmethod
    def of_pairs(
        cls,
        firsts: Sequence[str],
        seconds: Sequence[str],
        points: Floats | Sequence[float],
        *,
        order: SideOrder = "listed",
        seeds: Sequence[str | None] | None = None,
        raters: Sequence[str | None] | None = None,
    ) -> Self:
        """Make games of one player against another. `points` are the first's: 1, ½ or 0, and NaN if unfinished."""
        games, both, taken = len(firsts), Labels.of([*firsts, *seconds]), np.asarray(points, np.float64)
        return cls(
            sides=np.full(games, 2),
            orders=np.full(games, SIDE_ORDERS.index(order)),
            scenarios=Labels.blank(games),
            seeds=Labels.blank(games) if seeds is None else Labels.of(seeds),
            raters=Labels.blank(games) if raters is None else Labels.of(raters),
            sizes=np.ones(2 * games, np.int64),
            results=np.column_stack([taken, 1 - taken]).ravel(),
            scores=np.full(2 * games, np.nan),
            players=Labels(both.names, both.codes.reshape(2, games).T.ravel()),
        )

    @property
    def match_of_side(self) -> Ints:
        return np.repeat(np.arange(len(self)), self.sides)

    @property
    def side_of_member(self) -> Ints:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def take(self, chosen: Bools) -> "Matches":
        """Keep the chosen matches, and only the players who are in them."""
        sides = np.repeat(chosen, self.sides)
        return Matches(
            sides=self.sides[chosen],
            orders=self.orders[chosen],
            scenarios=self.scenarios.take(chosen),
            seeds=self.seeds.take(chosen),
            raters=self.raters.take(chosen),
            sizes=self.sizes[sides],
            results=self.results[sides],
            scores=self.scores[sides],
            players=self.players.take(np.repeat(sides, self.sizes)),
        )
