"""Defines what a ranking of players says, in plain values with None where there is none."""

from dataclasses import dataclass
from typing import Literal

from agentgauge.errors import Diagnostic
from agentgauge.matches.duels import UnitKind
from agentgauge.scoring.results import Interval

RankingOutcome = Literal["winner", "too_close", "noise_unknown", "tie", "not_connected", "no_score"]
RankingWithheld = Literal[
    "few_units", "always_together", "beaten", "one_side", "unfinished_games", "still_running"
]


@dataclass(frozen=True, slots=True)
class PlayerRating:
    """One player's rating, against the anchor or the mean of its pool. Pools count from 1, the largest first.

    A player with no finished game has neither. Where one side took every point, the rating is only a `bound`: the
    true one may lie any distance past that end of the interval. Those that it is `always_with` share its rating.
    In a free-for-all, a win is a first place and a draw a shared one.
    """

    name: str
    elo: float | None
    interval: Interval | None
    pool: int | None
    games: int
    wins: int
    draws: int
    losses: int
    unfinished: int
    bound: Literal["at_least", "at_most"] | None
    always_with: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Lead:
    """A leader's gap to one rival, in Elo. `p` allows for the number of rivals, and `clear` is `p` ≤ 5%."""

    first: str
    second: str
    gap: float
    interval: Interval | None
    p: float | None
    clear: bool


@dataclass(frozen=True, slots=True)
class PoolResult:
    """Who leads one pool, and whether that is a win.

    `withheld` is set where the lead is clear as measured and still no win, and `obstacle` then says why.
    `units_needed` are the least and the most of `kind` that each of the closest two would need.
    """

    leader: str
    outcome: RankingOutcome
    leads: tuple[Lead, ...]
    kind: UnitKind = "game"
    withheld: RankingWithheld | None = None
    obstacle: str = ""
    units_needed: tuple[int, int | None] | None = None


@dataclass(frozen=True, slots=True)
class Advantage:
    """What playing the first side is worth, in Elo, and the `share` of the points that it gives between equals."""

    elo: float
    interval: Interval | None
    share: float
    clear: bool


@dataclass(frozen=True, slots=True)
class Ranking:
    """Which player is best, and how sure that is. `players` are pool by pool, best first."""

    headline: str
    outcome: RankingOutcome
    winner: str | None
    withheld: RankingWithheld | None
    design: str
    players: tuple[PlayerRating, ...]
    pools: tuple[PoolResult, ...]
    advantage: Advantage | None
    warnings: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]
