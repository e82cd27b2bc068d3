"""Defines what a team may set about how its journals are judged."""

import math
from collections.abc import Mapping

from msgspec import Struct, field

from agentgauge.errors import BadInput
from agentgauge.wording import listing, quoted

GOALS = ("conversation", "conflict", "information")

# The goal that a person gave to the interaction which holds a line. Keyed by line rather than by
# interaction, so that a tag survives a change of the gap.
Tags = Mapping[int, str]


class Threshold(Struct, frozen=True, forbid_unknown_fields=True):
    """Holds the shares from which a criterion is suggested a 2 and a 3."""

    medium: float
    high: float


THRESHOLDS = {
    "impact": Threshold(0.1, 0.3),
    "knowledge": Threshold(0.5, 0.9),
    "success": Threshold(0.4, 0.75),
    "interaction": Threshold(0.3, 0.7),
    "deliberation": Threshold(0.25, 0.6),
}


class JournalRules(Struct, frozen=True, forbid_unknown_fields=True):
    """Holds a team's settings. `gap` is the longest silence within an interaction. `players` match in any case."""

    gap: float = 30.0
    players: tuple[str, ...] = ("player", "user")
    thresholds: dict[str, Threshold] = field(default_factory=dict)

    def threshold(self, criterion: str) -> Threshold:
        return self.thresholds.get(criterion, THRESHOLDS[criterion])

    def check(self) -> None:
        if not (math.isfinite(self.gap) and self.gap >= 0):
            raise BadInput(f"The gap is {self.gap:g}. Give 0 or more seconds or ticks.", field="gap")
        for criterion, threshold in self.thresholds.items():
            if criterion not in THRESHOLDS:
                known = listing(THRESHOLDS, last="or")
                raise BadInput(f"There is no criterion {quoted(criterion)}. Use {known}.", field="thresholds")
            if not 0 <= threshold.medium <= threshold.high <= 1:
                raise BadInput(
                    f"The thresholds of {criterion} are {threshold.medium:.0%} and {threshold.high:.0%}. "
                    "Both must lie between 0% and 100%, the lower one first.",
                    field=f"thresholds.{criterion}.medium",
                )
