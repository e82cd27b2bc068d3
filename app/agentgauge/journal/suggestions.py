"""Suggests a rating from the evidence, with its reason. A person decides."""

from collections.abc import Mapping
from statistics import fmean

from msgspec import Struct

from agentgauge.journal.rules import Threshold
from agentgauge.rating.library import GAME
from agentgauge.wording import percent

# By criterion, the figures that a suggestion can rest on, and how each is told. The first with evidence decides,
# but for success: following a plan that gets nowhere is only half of it, so there both count alike.
_BASES = {
    "impact": {
        "feature_change": "Features changed by {share} ({detail})",
        "late_action_share": "{share} of the different actions first appeared in the second half ({detail})",
    },
    "knowledge": {"knowledge_share": "{share} of what was needed was known by then ({detail})"},
    "success": {
        "intention_share": "{share} of intentions were followed by the matching action ({detail})",
        "goal_share": "{share} of goals were achieved ({detail})",
    },
    "interaction": {"interaction_coverage": "There was interaction in {share} of the journal ({detail})"},
    "deliberation": {"deliberation_share": "Mental states were in use {share} of the time ({detail})"},
}

_WANTED = {
    "impact": "feature events (name, value, task) at the start and end of a task, or action events (name)",
    "knowledge": "needs events and knows events (name)",
    "success": "intention events with the action events that follow (name), or goal events (name, achieved)",
    "interaction": "message events (to, text)",
    "deliberation": "decision events (name, mental_states), or emotion or affection events beside messages",
}


class SuggestedRating(Struct, frozen=True):
    """Holds a suggested `level` from 1 to 3, or None where there is no evidence."""

    level: int | None
    label: str | None
    reason: str


def level_label(criterion: str, level: int) -> str:
    scale = GAME.criterion(criterion).scale
    assert scale is not None
    return scale.label(level)


def suggest(
    criterion: str, figures: Mapping[str, tuple[float, str]], threshold: Threshold
) -> SuggestedRating:
    """Suggest a criterion's level. `figures` holds each figure's value, and the words for what it counts."""
    bases = [key for key in _BASES[criterion] if key in figures][: 2 if criterion == "success" else 1]
    if not bases:
        return SuggestedRating(None, None, f"No evidence. For some, log {_WANTED[criterion]}.")
    share = fmean(figures[key][0] for key in bases)
    level = 1 + (round(share, 9) >= threshold.medium) + (round(share, 9) >= threshold.high)
    medium, high = percent(threshold.medium), percent(threshold.high)
    band = (f"under {medium}", f"from {medium} up to {high}", f"{high} or more")[level - 1]
    label = level_label(criterion, level)
    told = [
        _BASES[criterion][key].format(share=percent(figures[key][0]), detail=figures[key][1]) for key in bases
    ]
    found = " and ".join(told) + (f", {percent(share)} on average" if len(bases) > 1 else "")
    return SuggestedRating(level, label, f"{found}; {band} suggests {label}.")
