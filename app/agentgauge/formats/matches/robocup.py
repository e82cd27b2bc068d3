"""The match in a RoboCup 2D command log, from its teams' arrival and its referee's calls."""

import re
from collections import Counter
from collections.abc import Iterator

from agentgauge.formats.base import InputFile
from agentgauge.formats.text import chunks
from agentgauge.records.matches import Match, Side

_CALL = re.compile(r"(?m)^[\d,]++\s++(?:Recv [^:\n]*+:\s*+\(init ([^\s()]++)|\(referee (\w++)\))")
_ENDS = ("time_over", "time_up")


def match_in(file: InputFile) -> Iterator[Match]:
    """Yield the log's match, if it names both teams. The first to arrive has the left side.

    A shoot-out settles a draw, but adds no goals. Without a final whistle, the match is unfinished.
    """
    teams, calls = dict[str, None](), Counter[str]()
    for _, text in chunks(file):
        for team, call in _CALL.findall(text):
            if team:
                teams[team] = None
            else:
                calls[re.sub(r"_\d+$", "", call)] += 1
    if len(teams) != 2:
        return
    sides = []
    for team, side in zip(teams, "lr", strict=True):
        goals = float(calls[f"goal_{side}"])
        result = goals + (calls[f"penalty_score_{side}"] + calls[f"penalty_winner_{side}"]) / 1000
        sides.append(Side((team,), result if any(calls[end] for end in _ENDS) else None, goals))
    yield Match(tuple(sides))
