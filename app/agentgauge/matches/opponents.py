"""Tells the fixed opponents among a league's players from the builds that were set against them."""

import re
from collections.abc import Collection

import numpy as np

from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Matches

# A version, a date or a commit.
_NUMBERING = re.compile(r"(?:[0-9a-f]{7,}|\d+)(?:[-._+:T ]g?(?:[0-9a-f]{7,}|\d+))*")


def fixed_opponents(matches: Matches, with_runs: Collection[str] = ()) -> set[str]:
    """Find the players that are no builds, and were still being played when a build first appeared.

    Builds are the players `with_runs`, and one series of names that differ only in their numbers: of those that
    have runs, or else of all, the one that gained a member last.
    """
    names, codes = matches.players.names, matches.players.codes
    match = matches.match_of_side[matches.side_of_member]
    first = np.full(len(names), len(matches))
    np.minimum.at(first, codes, match)
    builds = np.array([name in with_runs for name in names], np.bool_)
    alike = grouped(range(len(names)), lambda player: _NUMBERING.sub("#", names[player])).values()
    series = [own for own in alike if own[1:] and (builds[own].any() or not builds.any())]
    builds[max(series, key=lambda own: first[own].max(), default=[])] = True
    newest_build, met = np.full(len(matches), -1), np.full(len(names), -1)
    np.maximum.at(newest_build, match, np.where(builds, first, -1)[codes])
    np.maximum.at(met, codes, newest_build[match])
    return {names[player] for player in np.flatnonzero(~builds & (met >= first))}
