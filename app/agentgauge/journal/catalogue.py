"""Lists the figures that a journal can give, and what each means."""

from dataclasses import dataclass
from typing import Literal

from agentgauge.journal.rules import GOALS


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
