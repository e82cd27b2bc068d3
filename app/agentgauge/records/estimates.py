"""What a tree's leaves read from matches: figures that all come from one fit, and so have errors that are linked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from agentgauge.errors import Diagnostic
from agentgauge.records.arrays import Floats
from agentgauge.records.series import Metric

ELO, WIN_RATE = "elo", "win_rate"
# These start the names of the metrics of games, and of people's choices.
OF_GAMES, OF_CHOICES = "match.", "choice."
# How many independent parts an estimate's error is split into.
ERROR_PARTS = 50


def is_match_metric(name: str) -> bool:
    family, figure, *_ = [*name.split(".", 2), ""]
    return f"{family}." in (OF_GAMES, OF_CHOICES) and figure in (ELO, WIN_RATE)


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    """One player's figure, which rests on so many independent `units` among its finished `games`.

    `errors` has the `ERROR_PARTS`, which sum to 0, or is None where the noise is unknown. The dot product of two
    players' is the covariance of their figures.
    """

    value: float
    errors: Floats | None
    units: int
    games: int
    unfinished: int


@dataclass(frozen=True, slots=True, eq=False)
class Estimates:
    """One metric for the players of a league's largest pool, from its matches in `scenarios`.

    `kind` is the independent unit: a game, a seed or a rater. Players who are `apart` are in other pools.
    """

    metric: Metric
    league: str
    scenarios: frozenset[str | None]
    players: Mapping[str, Estimate]
    apart: frozenset[str]
    kind: str
    design: str
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True, slots=True)
class Doubt:
    """Says that the matches show a lead with no better p-value than `p`. Unless it is mere noise, it has a `reason`."""

    p: float
    reason: Literal["matches", "still_running"] | None = None
    words: str = ""


class MatchSource(Protocol):
    """Rates the players in the scenarios that a leaf's globs take, or in all where it has none."""

    def estimates(self, metric: str, globs: tuple[str, ...]) -> Estimates | None:
        """Return a metric's estimates, or None where no league has it."""

    def is_early(self, metric: str) -> bool:
        """Tell whether matches are still coming in."""

    def doubts(
        self, metric: str, globs: tuple[str, ...], leader: str, rivals: Sequence[str], *, alone: bool
    ) -> dict[str, Doubt]:
        """Find the rivals that the leader has not beaten, if the matches decide `alone`.

        Otherwise find those against whom its lead is in doubt for another reason than noise.
        """
