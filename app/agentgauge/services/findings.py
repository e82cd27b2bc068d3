"""A project's latest finding, in a sentence."""

from dataclasses import dataclass

from agentgauge.errors import BadInput
from agentgauge.services import gates, trees, verdicts
from agentgauge.services.access import Caller
from agentgauge.services.verdicts import Answer, Question
from agentgauge.store.database import Database


@dataclass(frozen=True, slots=True)
class Finding:
    """`answer` is the verdict behind the headline, or None where the tree cannot be scored."""

    headline: str
    answer: Answer | None


def latest(db: Database, caller: Caller, *, project_id: int) -> Finding | None:
    """None where the project has no tree."""
    if trees.of_project(db, caller, project_id=project_id) is None:
        return None
    try:
        answer = verdicts.ask(db, caller, project_id=project_id, question=Question())
        gate = gates.latest_against_baseline(db, caller, project_id=project_id)
    except BadInput as refusal:
        return Finding(f"The tree cannot be scored as it stands. {refusal.message}", None)
    # Against a baseline the news is whether anything got worse, unless the build is unscored or simply better.
    if gate is None or gate.score is None or (gate.passed and answer.verdict.winner == gate.candidate):
        return Finding(answer.verdict.headline, answer)
    return Finding(gate.headline, answer)
