"""Analyses a whole journal. Figures, findings and selections are all read from the result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agentgauge.journal.chronicle import Chronicle, Groups
from agentgauge.journal.interactions import Interactions, find_interactions
from agentgauge.journal.outcomes import Outcomes, judge
from agentgauge.journal.rules import JournalRules, Tags
from agentgauge.records.arrays import Ints
from agentgauge.records.journals import FACTS, Journal, join


@dataclass(frozen=True, slots=True, eq=False)
class Analysis:
    """Holds an analysed journal. `features` are the readings of each agent's features within each task."""

    chronicle: Chronicle
    outcomes: Outcomes
    interactions: Interactions
    with_player: Ints
    features: Groups


def analyse(
    parts: Sequence[Journal], rules: JournalRules | None = None, tags: Tags | None = None
) -> Analysis:
    rules = rules or JournalRules()
    chronicle = Chronicle.of(join(parts, FACTS))
    interactions = find_interactions(chronicle, rules.gap, tags or {})
    players = {name.casefold() for name in rules.players}
    readings = chronicle.of_kind("feature")
    readings = readings[np.isfinite(chronicle.events.values[readings])]
    return Analysis(
        chronicle=chronicle,
        outcomes=judge(chronicle),
        interactions=interactions,
        with_player=interactions.with_any({n for n in interactions.routes.names if n.casefold() in players}),
        features=chronicle.groups(readings, "agent", "name", "task"),
    )
