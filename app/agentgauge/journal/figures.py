"""Defines a journal's figures, and counts them for each agent and overall.

They are small, and all that a tree needs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from msgspec import Struct

from agentgauge.journal.analysis import Analysis
from agentgauge.journal.chronicle import PLACES, Chronicle
from agentgauge.journal.outcomes import UNJUDGED
from agentgauge.journal.rules import GOALS
from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.records.journals import BLANK, Clock

OVERALL = -1
PERIODS = 10

# A first and a last time.
Span = tuple[float, float]


class FigureTotals(Struct, frozen=True, array_like=True):
    """Holds a total, or with `whole` a share, for each agent and last for the whole journal.

    Part and whole are kept apart so that journals can be pooled. `kind` is that of the events counted.
    """

    kind: str
    part: list[float]
    whole: list[float] | None = None

    def value(self, row: int = OVERALL) -> float | None:
        if self.whole is None:
            return self.part[row]
        return self.part[row] / self.whole[row] if self.whole[row] else None


class Figures(Struct, frozen=True):
    """Holds one journal's figures and counts of events.

    `tallies` lacks the figures without evidence. `counts` are by kind, then by row of `agents`. Events of no agent
    are counted in the row `BLANK`. `duration` runs from the first event to the last, and need not be the run's
    length. `spans` are by kind, on the journal's clock.
    """

    clock: Clock
    events: int
    duration: float | None
    agents: list[str]
    tallies: dict[str, FigureTotals]
    counts: dict[str, dict[int, int]]
    spans: dict[str, Span]


def count_figures(analysis: Analysis) -> Figures:
    chronicle = analysis.chronicle
    tallies = dict((*_impact(analysis), *_shares(analysis), *_interaction(analysis)))
    return Figures(
        clock=chronicle.events.clock,
        events=len(chronicle.at),
        duration=None if chronicle.events.clock == "none" else chronicle.span,
        agents=list(chronicle.agents),
        tallies={key: tally for key, tally in tallies.items() if tally.value() is not None},
        counts=_counts(chronicle),
        spans=_spans(chronicle),
    )


def relative_change(first: Floats, last: Floats) -> Floats:
    """Return the size of each change beside its starting value, at most 1 so that no feature swamps the rest."""
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        return np.where(first == last, 0.0, np.minimum(np.abs((last - first) / first), 1.0))


def _sums(chronicle: Chronicle, events: Ints, amounts: Floats | Bools | None = None) -> list[float]:
    sums = np.bincount(chronicle.actors[events] - BLANK, amounts, len(chronicle.agents) + 1).astype(float)
    return [*sums[1:].tolist(), float(sums.sum())]


def _mean(chronicle: Chronicle, kind: str, events: Ints, amounts: Floats | Bools) -> FigureTotals:
    return FigureTotals(kind, _sums(chronicle, events, amounts), _sums(chronicle, events))


def _impact(analysis: Analysis) -> Iterator[tuple[str, FigureTotals]]:
    chronicle, features = analysis.chronicle, analysis.features
    first, last = features.first[features.sizes > 1], features.last[features.sizes > 1]
    changes = relative_change(chronicle.events.values[first], chronicle.events.values[last])
    yield "feature_change", _mean(chronicle, "feature", first, changes)
    actions = chronicle.of_kind("action")
    if len(new := actions[analysis.outcomes[actions] == 1]):
        yield "new_actions", FigureTotals("action", _sums(chronicle, new))
        yield "late_action_share", _mean(chronicle, "action", new, chronicle.at[new] > chronicle.span / 2)


def _shares(analysis: Analysis) -> Iterator[tuple[str, FigureTotals]]:
    chronicle, outcomes = analysis.chronicle, analysis.outcomes

    def share(kind: str, scope: str | None = None) -> FigureTotals:
        events = chronicle.of_kind(kind)
        events = events[outcomes[events] != UNJUDGED]
        if scope:
            events = events[chronicle.events["scope"].among(scope)[events]]
        return _mean(chronicle, kind, events, outcomes[events] == 1)

    yield "knowledge_share", share("needs")
    yield "intention_share", share("intention")
    yield "goal_share", share("goal")
    yield "local_goal_share", share("goal", "local")
    yield "global_goal_share", share("goal", "global")
    has_decisions = "decision" in chronicle.events["kind"].names
    yield "deliberation_share", share("decision" if has_decisions else "message")


def _interaction(analysis: Analysis) -> Iterator[tuple[str, FigureTotals]]:
    chronicle, found = analysis.chronicle, analysis.interactions
    agents = len(chronicle.agents)

    def total(amounts: Floats | Bools) -> Floats:
        by_member = np.bincount(found.members[1], amounts[found.members[0]], agents)
        return np.round(np.append(by_member[:agents], amounts.sum()), PLACES).astype(float)

    everything = np.arange(len(found))
    yield "interactions", FigureTotals("message", total(everything >= 0).tolist())
    with_player = np.isin(everything, analysis.with_player)
    yield "player_interactions", FigureTotals("message", total(with_player).tolist())
    if chronicle.events.clock != "none":
        yield "interaction_time", FigureTotals("message", total(found.durations).tolist())
        for goal in GOALS:
            yield f"{goal}_time", FigureTotals("message", total(found.time_on(goal)).tolist())
    if len(found):
        busy = np.sum([total(under_way) > 0 for under_way in _by_period(analysis)], axis=0, dtype=float)
        yield "interaction_coverage", FigureTotals("message", busy.tolist(), [float(PERIODS)] * (agents + 1))


def _by_period(analysis: Analysis) -> Iterator[Bools]:
    """For each tenth of the journal, yield the interactions that are under way at some time in it."""
    chronicle, found = analysis.chronicle, analysis.interactions
    begins, ends = chronicle.at[found.first], chronicle.at[found.last]
    edges = np.linspace(0, chronicle.span, PERIODS + 1)
    for opens, closes in pairwise(edges):
        yield (ends >= opens) & ((begins < closes) | (closes == chronicle.span))


def _counts(chronicle: Chronicle) -> dict[str, dict[int, int]]:
    groups = chronicle.groups(np.arange(len(chronicle.at)), "kind", "agent")
    kinds = chronicle.events["kind"]
    counts: dict[str, dict[int, int]] = {}
    for event, size in zip(groups.first, groups.sizes.tolist(), strict=True):
        counts.setdefault(kinds[event], {})[int(chronicle.actors[event])] = size
    return counts


def _spans(chronicle: Chronicle) -> dict[str, Span]:
    groups = chronicle.groups(np.arange(len(chronicle.at)), "kind")
    kinds, times = chronicle.events["kind"], chronicle.start + chronicle.at
    ends = zip(groups.first, groups.last, strict=True)
    return {kinds[first]: (float(times[first]), float(times[last])) for first, last in ends}


@dataclass(frozen=True, slots=True)
class FigureDefinition:
    """Defines one figure. `narrowed` selects, within its kind, the events behind it."""

    criterion: str
    title: str
    form: Literal["share", "count", "time"]
    narrowed: tuple[tuple[str, str], ...] = ()


_FIRST_SEEN = (("outcome", "yes"),)

FIGURES = {
    "feature_change": FigureDefinition("impact", "Change in features", "share"),
    "new_actions": FigureDefinition("impact", "Actions seen for the first time", "count", _FIRST_SEEN),
    "late_action_share": FigureDefinition("impact", "Actions new in the second half", "share", _FIRST_SEEN),
    "knowledge_share": FigureDefinition("knowledge", "Needs known in time", "share"),
    "intention_share": FigureDefinition("success", "Intentions followed", "share"),
    "goal_share": FigureDefinition("success", "Goals achieved", "share"),
    "local_goal_share": FigureDefinition("success", "Local goals achieved", "share", (("scope", "local"),)),
    "global_goal_share": FigureDefinition(
        "success", "Global goals achieved", "share", (("scope", "global"),)
    ),
    "interactions": FigureDefinition("interaction", "Interactions", "count"),
    "player_interactions": FigureDefinition(
        "interaction", "Interactions with the player", "count", (("player", "yes"),)
    ),
    "interaction_coverage": FigureDefinition("interaction", "Periods with interaction", "share"),
    "interaction_time": FigureDefinition("interaction", "Time interacting", "time"),
    **{
        f"{goal}_time": FigureDefinition("interaction", f"Time on {goal}", "time", (("goal", goal),))
        for goal in GOALS
    },
    "deliberation_share": FigureDefinition("deliberation", "Use of mental states", "share"),
}
