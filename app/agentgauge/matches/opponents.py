"""Tells the fixed opponents among a league's players from the builds that were set against them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from agentgauge.errors import BadInput, Option
from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Matches
from agentgauge.wording import quoted

# A version, a date or a commit.
_NUMBERING = re.compile(r"(?:[0-9a-f]{7,}|\d+)(?:[-._+:T ]g?(?:[0-9a-f]{7,}|\d+))*")
_NIGHTLY = re.compile(r"\b(?:night|nightly|build)[\W_]*\d|20\d\d-?[01]\d-?[0-3]\d", re.IGNORECASE)
# Such a series is more often a ladder of bots than a line of builds.
_GRADED = re.compile(r"(?<![a-z])(?:bot|opponent|level|skill|depth|difficulty)[\W_]*\d+$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class NonBuilds:
    """The players that nothing shows to be builds. The `fixed` ones are opponents, and the `unsure` may be either."""

    fixed: frozenset[str] = frozenset()
    unsure: frozenset[str] = frozenset()

    def check_candidate(self, name: str) -> None:
        """Refuse to gate by default what may be a new bot, since a bad build would then go untested."""
        if name in self.unsure:
            cause = f"The newest player is {quoted(name)}, and nothing shows whether it is a build or an opponent."
            raise BadInput(
                cause, hint=("Name the build with ", Option("--candidate"), "."), field="candidate"
            )


def non_builds(matches: Matches, with_runs: Collection[str] = ()) -> NonBuilds:
    """Find the players that are no builds. Those that were still being played when a build first appeared are fixed.

    If the newest build meets fixed opponents, a player who meets none of them is a further one.
    """
    names, codes = matches.players.names, matches.players.codes
    match = matches.match_of_side[matches.side_of_member]
    first = np.full(len(names), len(matches))
    np.minimum.at(first, codes, match)

    def highest_met(values: Ints) -> Ints:
        by_match, by_player = np.full(len(matches), -1), np.full(len(names), -1)
        np.maximum.at(by_match, match, values[codes])
        np.maximum.at(by_player, codes, by_match[match])
        return by_player

    builds = next(
        filter(np.any, _guesses(names, with_runs, match, codes, first)), np.zeros(len(names), np.bool_)
    )
    arrivals = np.where(builds, first, -1)
    fixed = ~builds & (highest_met(arrivals) >= first)
    if fixed.any():
        meets_fixed = highest_met(fixed.astype(np.int64)) > 0
        fixed |= ~builds & ~meets_fixed & meets_fixed[arrivals.argmax()]
    return NonBuilds(*(frozenset(compress(names, chosen)) for chosen in (fixed, ~builds & ~fixed)))


def _guesses(
    names: Sequence[str], with_runs: Collection[str], match: Ints, codes: Ints, first: Ints
) -> Iterator[Bools]:
    """Mark the builds by one sign after another, the surest first. `match` and `codes` say who played where.

    A series is of names that differ only in their numbers, and the one whose members take turns is
    preferred, and else the one that gained a member last.
    """
    has_runs = np.array([name in with_runs for name in names], np.bool_)
    alike = grouped(range(len(names)), lambda player: _NUMBERING.sub("#", names[player])).values()
    series = [own for own in alike if own[1:] and (has_runs[own].any() or not has_runs.any())]
    takes_turn = _taking_turns(match, codes, first)

    def likeliest(among: list[list[int]]) -> Bools:
        chosen = max(among, key=lambda own: (takes_turn[own].all(), first[own].max()), default=[])
        return np.isin(np.arange(len(names)), chosen)

    yield has_runs | likeliest([own for own in series if has_runs.any() or not _GRADED.search(names[own[0]])])
    yield takes_turn
    yield np.array([bool(_NIGHTLY.search(name)) for name in names], np.bool_)
    yield likeliest(series)


def _taking_turns(match: Ints, codes: Ints, first: Ints) -> Bools:
    """Mark two or more players who share out all the matches, each in one unbroken turn against those who return."""
    last = np.full(len(first), -1)
    np.maximum.at(last, codes, match)
    played = np.bincount(np.unique(match * len(first) + codes) % len(first), minlength=len(first))
    is_unbroken = played == last - first + 1
    takes_turn, free = np.zeros(len(first), np.bool_), 0
    for player in np.lexsort((-last, first)):
        if is_unbroken[player] and first[player] == free:
            takes_turn[player], free = True, last[player] + 1
    if free <= last.max(initial=-1) or min(takes_turn.sum(), (~is_unbroken).sum()) < 2:
        takes_turn[:] = False
    return takes_turn
