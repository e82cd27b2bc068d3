"""The figures that a journal can give, and what each means."""

from dataclasses import dataclass
from typing import Literal

from agentgauge.journal.rules import GOALS


@dataclass(frozen=True, slots=True)
class Definition:
    """`counted` words a share's part and whole. `narrowed` selects, within its kind, the events behind it."""

    criterion: str
    title: str
    form: Literal["share", "count", "time"]
    counted: str = ""
    narrowed: tuple[tuple[str, str], ...] = ()


_FIRST_SEEN = (("outcome", "yes"),)

FIGURES = {
    "feature_change": Definition("impact", "Change in features", "share", "on average over {whole}"),
    "new_actions": Definition("impact", "Actions seen for the first time", "count", "", _FIRST_SEEN),
    "late_action_share": Definition(
        "impact", "New in the second half", "share", "{part} of {whole} seen for the first time", _FIRST_SEEN
    ),
    "knowledge_share": Definition("knowledge", "Needs known in time", "share", "{part} of {whole}"),
    "intention_share": Definition("success", "Intentions followed", "share", "{part} of {whole}"),
    "goal_share": Definition("success", "Goals achieved", "share", "{part} of {whole}"),
    "local_goal_share": Definition(
        "success", "Local goals achieved", "share", "{part} of {whole}", (("scope", "local"),)
    ),
    "global_goal_share": Definition(
        "success", "Global goals achieved", "share", "{part} of {whole}", (("scope", "global"),)
    ),
    "interactions": Definition("interaction", "Interactions", "count"),
    "player_interactions": Definition("interaction", "With the player", "count", "", (("player", "yes"),)),
    "interaction_coverage": Definition("interaction", "Periods with interaction", "share", "{part} of {whole}"),
    "interaction_time": Definition("interaction", "Time interacting", "time"),
    **{
        f"{goal}_time": Definition("interaction", f"Time on {goal}", "time", "", (("goal", goal),))
        for goal in GOALS
    },
    "deliberation_share": Definition("deliberation", "Use of mental states", "share", "{part} of {whole}"),
}
