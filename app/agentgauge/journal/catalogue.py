"""Lists the figures that a journal can give, and what each means."""

from dataclasses import dataclass
from typing import Literal

from agentgauge.journal.rules import GOALS


@dataclass(frozen=True, slots=True)
class Definition:
    """Defines one figure. `narrowed` selects, within its kind, the events behind it."""

    criterion: str
    title: str
    form: Literal["share", "count", "time"]
    narrowed: tuple[tuple[str, str], ...] = ()


_FIRST_SEEN = (("outcome", "yes"),)

FIGURES = {
    "feature_change": Definition("impact", "Change in features", "share"),
    "new_actions": Definition("impact", "Actions seen for the first time", "count", _FIRST_SEEN),
    "late_action_share": Definition("impact", "Actions new in the second half", "share", _FIRST_SEEN),
    "knowledge_share": Definition("knowledge", "Needs known in time", "share"),
    "intention_share": Definition("success", "Intentions followed", "share"),
    "goal_share": Definition("success", "Goals achieved", "share"),
    "local_goal_share": Definition("success", "Local goals achieved", "share", (("scope", "local"),)),
    "global_goal_share": Definition("success", "Global goals achieved", "share", (("scope", "global"),)),
    "interactions": Definition("interaction", "Interactions", "count"),
    "player_interactions": Definition(
        "interaction", "Interactions with the player", "count", (("player", "yes"),)
    ),
    "interaction_coverage": Definition("interaction", "Periods with interaction", "share"),
    "interaction_time": Definition("interaction", "Time interacting", "time"),
    **{
        f"{goal}_time": Definition("interaction", f"Time on {goal}", "time", (("goal", goal),))
        for goal in GOALS
    },
    "deliberation_share": Definition("deliberation", "Use of mental states", "share"),
}
