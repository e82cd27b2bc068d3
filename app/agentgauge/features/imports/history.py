"""A project's imports: listing them, undoing one, and redoing it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import BadInput, Conflict, Diagnostic, OptionNamer
from agentgauge.features.imports import recognising
from agentgauge.features.imports.summary import ImportSummary, from_stored
from agentgauge.features.jobs import jobs
from agentgauge.features.jobs.jobs import Job
from agentgauge.features.trees import fitting
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.imports import ImportRow, Stage
from agentgauge.wording import quoted

JOB_KIND = "import"

State = Literal["previewing", "draft", "storing", "done", "undone"]


@dataclass(frozen=True, slots=True)
class Import:
    """An import of files into a project.

    A `draft` waits to be confirmed or, if it has an `error`, for a better mapping. While it is `previewing` or
    `storing`, `job` has the progress. `size` is in bytes.
    """

    id: int
    project_id: int
    name: str
    state: State
    size: int
    mapping: dict[str, Any]
    summary: ImportSummary | None
    error: str | None
    job: Job | None
    created_at: datetime

    @property
    def refusal(self) -> Diagnostic | None:
        """The `error` as a record."""
        if not self.error:
            return None
        return (self.summary and self.summary.refusal) or BadInput(self.error).diagnostic

    def raise_refusal(self) -> None:
        """Raise the `error`, if there is one. It blames the files unless it blames an option."""
        if self.refusal:
            raise BadInput.of(self.refusal, (self.summary and self.summary.refused_field) or "file")

    def worded(self, name: OptionNamer) -> "Import":
        """A copy to send as JSON: every hint is plain text, with each option as `name` calls it."""
        if self.summary is None:
            return self
        found = [each.worded(name) for each in self.summary.diagnostics]
        refusal = self.summary.refusal and self.summary.refusal.worded(name)
        summary = msgspec.structs.replace(
            self.summary, warnings=list(map(str, found)), diagnostics=found, refusal=refusal
        )
        return replace(self, summary=summary, error=str(refusal) if refusal else self.error)


def get(db: Database, caller: Caller, *, import_id: int, project_id: int | None = None) -> Import:
    with db.read() as session:
        return view(
            session, row_for(session, caller, ImportRow, import_id, "read", "import", within=project_id)
        )


def list_imports(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[Import]:
    """List a project's imports, newest first."""
    query = (
        select(ImportRow)
        .where(ImportRow.project_id == project_id, ~ImportRow.hidden)
        .order_by(ImportRow.id.desc())
    )
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query, window, lambda row: view(session, row))


def undo(db: Database, caller: Caller, *, import_id: int) -> Import:
    """Take out what only this import gave, and bring back what it replaced. Until a purge, `redo` reverses it."""
    return _switch(db, caller, import_id, "undone", "undid")


def redo(db: Database, caller: Caller, *, import_id: int) -> Import:
    return _switch(db, caller, import_id, "done", "redid")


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


def _switch(db: Database, caller: Caller, import_id: int, stage: Stage, deed: str) -> Import:
    with db.read() as session:
        project_id = row_for(session, caller, ImportRow, import_id, "write", "import").project_id
    with db.write(recognising.turn(project_id)) as session:
        row = row_for(session, caller, ImportRow, import_id, "write", "import")
        if row.stage == "draft":
            raise Conflict("This import has not added anything yet. Confirm it, or discard it.")
        if row.stage != stage:
            recognising.switch(session, row, stage)
            activity.note(session, caller, project_id, f"{deed} the import of {quoted(row.name)}")
        switched = view(session, row)
    fitting.refit(db, caller, project_id=project_id)
    return switched
