"""A project's latest finding, in a sentence."""

from dataclasses import dataclass

from agentgauge.errors import BadInput
from agentgauge.services import trees, verdicts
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
    except BadInput as refusal:
        return Finding(f"The tree cannot be scored as it stands. {refusal.message}", None)
    return Finding(answer.verdict.headline, answer)
