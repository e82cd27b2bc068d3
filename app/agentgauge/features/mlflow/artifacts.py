"""Files that MLflow's clients log to a run. They lie in the data folder, under names of our own."""

import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import BadInput, Conflict, NotFound
from agentgauge.features.mlflow.runs import row_of
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.settings import Settings
from agentgauge.store import journals as stored_journals
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.privacy import make_folder
from agentgauge.store.tables.base import now
from agentgauge.store.tables.mlflow import ArtifactRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.wording import count, quoted


@dataclass(frozen=True, slots=True)
class Artifact:
    id: int
    run_id: int
    run: str
    variant: str
    path: str
    size: int
    read_as_journal: bool
    created_at: datetime


@dataclass(frozen=True, slots=True)
class JournalRead:
    project_id: int
    run_id: int
    events: int
    warnings: list[str]


def put(
    db: Database, caller: Caller, settings: Settings, *, run: str, path: str, content: Iterable[bytes]
) -> None:
    """Store a file, or replace the one at that path. It is whole and on disk, or not there at all."""
    with db.write() as session:
        row_of(session, caller, run, "write")
    if any(part in ("", ".", "..") for part in checked_name(path, "An artifact's path").split("/")):
        raise BadInput(f"{quoted(path)} is not the path of a file within the run, such as logs/chat.json.")
    file = settings.artifact_folder / secrets.token_hex(16)
    try:
        size = _write(file, content)
        with db.write() as session:
            owner = row_of(session, caller, run, "write")
            row = _at(session, owner.id, path) or ArtifactRow(
                project_id=owner.project_id, run_id=owner.id, path=path
            )
            replaced = row.file
            row.file, row.size, row.created_at = file.name, size, now()
            session.add(row)
    except BaseException:
        _remove(file)
        raise
    if replaced:
        _remove(file.with_name(replaced))


def find(db: Database, caller: Caller, *, run: str, path: str) -> int:

    with db.read() as session:
        row = _at(session, row_of(session, caller, run, "read").id, path)
        if row is None:
            raise NotFound(f"This run has no artifact {quoted(path)}.")
        return row.id


def folder_listing(db: Database, caller: Caller, *, run: str, path: str) -> dict[str, int | None]:
    """List what lies directly in a folder of the run: each file's size, and None for a folder."""
    prefix = f"{path}/" if path else ""
    with db.read() as session:
        own = ArtifactRow.run_id == row_of(session, caller, run, "read").id
        files = session.execute(select(ArtifactRow.path, ArtifactRow.size).where(own)).all()
    inside = (
        (name.removeprefix(prefix).partition("/"), size) for name, size in files if name.startswith(prefix)
    )
    return {name: None if below else size for (name, below, _), size in inside}


def list_artifacts(
    db: Database, caller: Caller, *, project_id: int, window: Window, run_id: int | None = None
) -> Page[Artifact]:
    """List a project's artifacts, those of the newest run first."""
    file = (ArtifactRow.path, ArtifactRow.size, ArtifactRow.read_as_journal, ArtifactRow.created_at)
    query = (
        select(ArtifactRow.id, RunRow.id, RunRow.name, VariantRow.name, *file)
        .join_from(ArtifactRow, RunRow)
        .join(VariantRow)
        .where(ArtifactRow.project_id == project_id, ~RunRow.hidden)
        .order_by(RunRow.id.desc(), ArtifactRow.path)
    )
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        if run_id is not None:
            query = query.where(RunRow.id == row_for(session, caller, RunRow, run_id, "read", "run").id)
        return page_of(session, query, window, Artifact)


def locate(db: Database, caller: Caller, settings: Settings, *, artifact_id: int) -> tuple[Path, str]:
    """Return where its bytes are, and its own file name."""
    with db.read() as session:
        row = row_for(session, caller, ArtifactRow, artifact_id, "read", "artifact")
        file, name = settings.artifact_folder / row.file, row.path.rpartition("/")[2]
    if not file.is_file():
        raise NotFound(
            f"{quoted(name)} is no longer in {settings.data_folder}. Check AGENTGAUGE_DATA_FOLDER."
        )
    return file, name


def read_as_journal(
    db: Database, caller: Caller, settings: Settings, *, artifact_id: int, pattern: str | None = None
) -> JournalRead:
    """Add the file's events to the journal of its run, once. `pattern` describes the lines of a text log."""
    with db.write() as session:
        _unread(session, caller, artifact_id)
    file, name = locate(db, caller, settings, artifact_id=artifact_id)
    reading = read_files([file], ReadOptions(pattern=pattern), settings.limits, names={file: name})
    journals, runs, duration = [], set(), None
    for part in reading:
        if part.journal is None:
            raise BadInput(f"{name} holds measurements, not events. Download it, and add it as data.")
        journals.append(part.journal)
        runs.add(part.identity)
        duration = duration or part.duration
    if len(runs) > 1:
        raise BadInput(
            f"{name} holds the journals of {count(len(runs), 'run')}. Download it, and add it as data."
        )
    with db.write() as session:
        row = _unread(session, caller, artifact_id)
        activity.note(session, caller, row.project_id, f"read {quoted(name)} as a journal")
        row.read_as_journal = True
        run = session.get_one(RunRow, row.run_id)
        run.duration = run.duration or duration
        stored_journals.append(session, ((row.run_id, journal) for journal in journals))
        return JournalRead(row.project_id, row.run_id, sum(map(len, journals)), reading.warnings)


def _unread(session: Session, caller: Caller, artifact_id: int) -> ArtifactRow:
    row = row_for(session, caller, ArtifactRow, artifact_id, "write", "artifact")
    if row.read_as_journal:
        raise Conflict(f"{quoted(row.path)} is in the run's journal already.")
    return row


def _at(session: Session, run_id: int, path: str) -> ArtifactRow | None:
    return session.scalar(select(ArtifactRow).where(ArtifactRow.run_id == run_id, ArtifactRow.path == path))


def _write(file: Path, content: Iterable[bytes]) -> int:
    try:
        make_folder(file.parent)
        with file.open("wb") as stream:
            stream.writelines(content)
            stream.flush()
            os.fsync(stream.fileno())
            return stream.tell()
    except OSError as error:
        cause = f"The server cannot keep artifacts in {file.parent} ({error.strerror})."
        raise BadInput(f"{cause} Set AGENTGAUGE_DATA_FOLDER to a folder that it may write to.") from None


def _remove(file: Path) -> None:
    # Windows does not remove a file that is being downloaded. Nothing refers to it any more.
    with suppress(OSError):
        file.unlink()
