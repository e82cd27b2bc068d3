"""What kind of multi-agent system a game is. Two games' E compare best where their traits match."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from agentgauge.records.closed import Closed
from agentgauge.wording import count

# For each trait that is a choice: its title, and the words for each choice.
CHOICES = {
    "heterogeneity": ("The agents are", {"homogeneous": "all alike", "heterogeneous": "of several kinds"}),
    "scope": ("Goals are", {"local": "local", "global": "global", "both": "local and global"}),
    "goals": (
        "Success is",
        {"quantified": "quantified", "emergent": "emergent", "both": "partly quantified, partly emergent"},
    ),
}


class Traits(Closed):
    """The traits of a game's agents. Each is None until somebody records it."""

    model_config = ConfigDict(frozen=True)

    agents: Annotated[int, Field(ge=1, le=10**9)] | None = None
    heterogeneity: Literal["homogeneous", "heterogeneous"] | None = None
    scope: Literal["local", "global", "both"] | None = None
    goals: Literal["quantified", "emergent", "both"] | None = None

    def describe(self) -> str:
        """`2 agents · the agents are of several kinds · goals are local`."""
        parts = [count(self.agents, "agent")] if self.agents else []
        for trait, (title, words) in CHOICES.items():
            if choice := getattr(self, trait):
                parts.append(f"{title.lower()} {words[choice]}")
        return " · ".join(parts)
