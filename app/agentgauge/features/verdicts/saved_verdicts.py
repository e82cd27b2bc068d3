"""Verdicts kept as they were: the tree's version, the runs and the numbers."""

from dataclasses import dataclass, replace
from datetime import datetime

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import Diagnostic, Forbidden
from agentgauge.features.matches.samples import unseen_metrics
from agentgauge.features.ratings.blindness import WITHHELD
from agentgauge.features.trees.trees import ANY_SIZE
from agentgauge.features.verdicts import verdicts
from agentgauge.features.verdicts.verdicts import VerdictAnswer, VerdictQuestion
from agentgauge.records.samples import Unit
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.trees import SavedVerdictRow, TreeVersionRow
from agentgauge.wording import quoted

# Encoding 1 has a verdict's warnings only as sentences.
_ENCODING = 2


@dataclass(frozen=True, slots=True)
class SavedSummary:
    id: int
    project_id: int
    title: str
    headline: str
    author: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class SavedVerdict(SavedSummary):
    """A verdict as it was saved. `runs` are those that the numbers rest on. Each one's `key` is its id."""

    answer: VerdictAnswer
    runs: tuple[Unit, ...]


@dataclass(frozen=True, slots=True)
class _Document:
    answer: VerdictAnswer
    runs: tuple[Unit, ...]


def save(
    db: Database, caller: Caller, *, project_id: int, question: VerdictQuestion, title: str | None = None
) -> SavedVerdict:
    answer, scored = verdicts.ask_with_evidence(db, caller, project_id=project_id, question=question)
    used = sorted({unit for column in scored.leaf_columns for unit in column.attempts.tolist()})
    runs = tuple(unit for place in used if (unit := scored.design.attempts[place]).kind == "run")
    row = SavedVerdictRow(
        project_id=project_id,
        tree_id=answer.tree_id,
        tree_version=answer.tree_version,
        title=checked_name(title, "The title", "title") if title else answer.verdict.tree,
        headline=answer.verdict.headline,
        author=caller.name,
        encoding=_ENCODING,
        document=msgspec.json.encode(_Document(answer, runs)),
    )
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        session.add(row)
        activity.note(session, caller, project_id, f"saved the verdict {quoted(row.title)}")
        session.flush()
        return _view(row)


def get(db: Database, caller: Caller, *, verdict_id: int) -> SavedVerdict:
    with db.read() as session:
        row = row_for(session, caller, SavedVerdictRow, verdict_id, "read", "saved verdict")
        if _withheld(session, row, unseen_metrics(session, caller, row.project_id)):
            raise Forbidden(WITHHELD)
        return _view(row)


def list_saved(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[SavedSummary]:
    """List the saved verdicts, newest first."""
    query = select(SavedVerdictRow).filter_by(project_id=project_id).order_by(SavedVerdictRow.id.desc())
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        unseen = unseen_metrics(session, caller, project_id)

        def summary(row: SavedVerdictRow) -> SavedSummary:
            headline = WITHHELD if _withheld(session, row, unseen) else row.headline
            return SavedSummary(row.id, row.project_id, row.title, headline, row.author, row.created_at)

        return page_of(session, query, window, summary)


def _withheld(session: Session, row: SavedVerdictRow, unseen: tuple[str, ...]) -> bool:
    """Whether its tree weighs ratings or choices that the caller has yet to see."""
    if not unseen:
        return False
    document = session.get_one(TreeVersionRow, (row.tree_id, row.tree_version)).document
    return any(metric.startswith(unseen) for metric in parse_tree(document, ANY_SIZE).metrics)


def _view(row: SavedVerdictRow) -> SavedVerdict:
    document = msgspec.json.decode(row.document, type=_Document)
    return SavedVerdict(
        row.id,
        row.project_id,
        row.title,
        row.headline,
        row.author,
        row.created_at,
        document.answer if row.encoding > 1 else _with_diagnostics(document.answer),
        document.runs,
    )


def _with_diagnostics(answer: VerdictAnswer) -> VerdictAnswer:
    """Read the warnings of encoding 1 as records, each with its hint apart."""
    split = (warning.partition(" Did you mean ") for warning in answer.verdict.warnings)
    diagnostics = tuple(
        Diagnostic("stored", cause, hint=(mark + rest).strip()) for cause, mark, rest in split
    )
    return replace(answer, verdict=replace(answer.verdict, diagnostics=diagnostics))
