"""A project's latest finding, in a sentence."""

from dataclasses import dataclass
from typing import Literal

from agentgauge.access.roles import Caller
from agentgauge.access.sharing import shared_result
from agentgauge.errors import BadInput
from agentgauge.features.matches import findings as match_findings
from agentgauge.features.matches.findings import LeagueFinding
from agentgauge.features.ratings import results
from agentgauge.features.sweeps import lifecycle
from agentgauge.features.trees import trees
from agentgauge.features.verdicts import verdicts
from agentgauge.features.verdicts.verdicts import VerdictAnswer, VerdictQuestion
from agentgauge.store.database import Database
from agentgauge.store.paging import Window

_RUNNING_SECONDS = 3
_PENDING_SECONDS = 15


@dataclass(frozen=True, slots=True)
class ProjectFinding:
    """The sentence that a project opens on.

    `section` is the project's page that tells more. `answer` is the verdict behind the headline, if any, and
    `played` the finding of a league.
    """

    headline: str
    answer: VerdictAnswer | None = None
    section: Literal["verdict", "matches", "ratings", "sweeps"] = "verdict"
    played: LeagueFinding | None = None

    @property
    def refresh_seconds(self) -> int | None:
        """How soon a page should ask again: while runs or matches come in, or older builds are being summed up."""
        if self.answer is None:
            return _RUNNING_SECONDS if self.played and self.played.league.early else None
        if self.answer.coverage and self.answer.coverage.pending:
            return _PENDING_SECONDS
        return _RUNNING_SECONDS if self.answer.running_runs else None


@dataclass(frozen=True, slots=True)
class Headline:
    """A project's finding in brief."""

    text: str
    refresh_seconds: int | None


def headline(db: Database, caller: Caller, *, project_id: int) -> Headline | None:
    """Return the sentence of a project's finding. It is kept apart, so that it outlasts the verdict behind it."""

    def compute(reader: Caller) -> Headline | None:
        finding = latest(db, reader, project_id=project_id, wait=False)
        return Headline(finding.headline, finding.refresh_seconds) if finding else None

    return shared_result(db, caller, project_id, "headline", compute)


def latest(
    db: Database, caller: Caller, *, project_id: int, tree_id: int | None = None, wait: bool = True
) -> ProjectFinding | None:
    """Work out a project's finding: from its tree or, where it has none, from its matches, ratings or sweeps.

    Without `wait`, a long project's finding may be of its newest builds alone, and then says so.
    """
    if trees.of_project(db, caller, project_id=project_id, tree_id=tree_id) is None:
        return _without_tree(db, caller, project_id)
    try:
        answer = verdicts.ask(
            db, caller, project_id=project_id, question=VerdictQuestion(tree=tree_id), wait=wait
        )
    except BadInput as refusal:
        return ProjectFinding(f"The tree cannot be scored as it stands. {refusal.message}")
    return ProjectFinding(answer.verdict.headline, answer)


def _without_tree(db: Database, caller: Caller, project_id: int) -> ProjectFinding | None:
    if played := match_findings.latest(db, caller, project_id=project_id):
        return ProjectFinding(played.headline, section="matches", played=played)
    if rubrics := results.rated_rubrics(db, caller, project_id=project_id):
        rated = results.get(db, caller, project_id=project_id, key=rubrics[0])
        return ProjectFinding(rated.summary.headline, section="ratings")
    sweeps = lifecycle.list_sweeps(db, caller, project_id=project_id, window=Window(limit=1)).items
    return ProjectFinding(sweeps[0].answer, section="sweeps") if sweeps and sweeps[0].answer else None
