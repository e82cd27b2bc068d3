"""A project's imports: listing them, undoing one, and redoing it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.errors import Conflict
from agentgauge.services import activity, jobs
from agentgauge.services.access import Caller, project_for, row_for
from agentgauge.services.authoring import fitting
from agentgauge.services.imports.passes import files_of
from agentgauge.services.imports.repeats import Held
from agentgauge.services.imports.summary import Summary, from_stored
from agentgauge.services.imports.writing import set_in_view
from agentgauge.services.jobs import Job
from agentgauge.services.paging import Page, Window, page_of
from agentgauge.store.database import Database
from agentgauge.store.tables.imports import ImportRow
from agentgauge.wording import quoted

JOB_KIND = "import"

State = Literal["previewing", "draft", "storing", "done", "undone"]


@dataclass(frozen=True, slots=True)
class Import:
    """A `draft` waits to be confirmed or, if it has an `error`, for a better mapping.

    While it is `previewing` or `storing`, `job` has the progress. `size` is in bytes.
    """

    id: int
    project_id: int
    name: str
    state: State
    size: int
    mapping: dict[str, Any]
    summary: Summary | None
    error: str | None
    job: Job | None
    created_at: datetime


def get(db: Database, caller: Caller, *, import_id: int) -> Import:
    with db.read() as session:
        return view(session, row_for(session, caller, ImportRow, import_id, "read", "import"))


def list_imports(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[Import]:
    """Newest first."""
    query = select(ImportRow).where(ImportRow.project_id == project_id).order_by(ImportRow.id.desc())
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query, window, lambda row: view(session, row))


def undo(db: Database, caller: Caller, *, import_id: int) -> Import:
    """Take the import's runs out of view. They stay stored, so that `redo` can bring them back."""
    with db.write() as session:
        row = _stored(session, caller, import_id)
        if row.stage == "done":
            set_in_view(session, row.id, False)
            row.stage = "undone"
            activity.note(session, caller, row.project_id, f"undid the import of {quoted(row.name)}")
        undone = view(session, row)
    fitting.refit(db, caller, project_id=undone.project_id)
    return undone


def redo(db: Database, caller: Caller, *, import_id: int) -> Import:
    with db.write() as session:
        row = _stored(session, caller, import_id)
        if row.stage == "undone":
            held = Held(session, row.project_id)
            for file in files_of(session, row.id):
                if file.variant and held.in_variant(file.digest, row.mapping.get("sheet"), file.variant):
                    raise Conflict(f"{quoted(file.name)} has been added again since. Undo that import first.")
            set_in_view(session, row.id, True)
            row.stage = "done"
            activity.note(session, caller, row.project_id, f"redid the import of {quoted(row.name)}")
        redone = view(session, row)
    fitting.refit(db, caller, project_id=redone.project_id)
    return redone


def view(session: Session, row: ImportRow) -> Import:
    job = jobs.latest(session, kind=JOB_KIND, subject_id=row.id) if row.stage == "draft" else None
    state: State = row.stage
    if job and job.active:
        state = "storing" if row.confirmed else "previewing"
    return Import(
        id=row.id,
        project_id=row.project_id,
        name=row.name,
        state=state,
        size=row.size,
        mapping=row.mapping,
        summary=from_stored(row.summary) if row.summary else None,
        error=row.error or (job.error if job else None),
        job=job if job and job.active else None,
        created_at=row.created_at,
    )


def _stored(session: Session, caller: Caller, import_id: int) -> ImportRow:
    row = row_for(session, caller, ImportRow, import_id, "write", "import")
    if row.stage == "draft":
        raise Conflict("This import has not added anything yet. Confirm it, or discard it.")
    return row
