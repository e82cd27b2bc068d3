"""Starting an import, changing how its files are read, and confirming or dropping it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path, PurePosixPath

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from agentgauge.access import credentials
from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import BadInput, Conflict, NotFound, Option
from agentgauge.features.imports import history, roles, uploads
from agentgauge.features.imports.history import JOB_KIND, Import
from agentgauge.features.imports.passes import Progress, run_pass
from agentgauge.features.imports.uploads import ReceivedFile, UploadedFile
from agentgauge.features.imports.writing import ImportWriter
from agentgauge.features.jobs import jobs
from agentgauge.features.jobs.jobs import Claim
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.mapping import to_mapping
from agentgauge.formats.paths import folder_label
from agentgauge.formats.reading import read_files
from agentgauge.records.limits import MEGABYTE
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.imports import ImportFileRow, ImportRow
from agentgauge.store.tables.jobs import JobRow
from agentgauge.wording import count

# Up to this size, files are read within the request. Larger ones are left to a job.
INLINE_BYTES = 5 * MEGABYTE
DRAFT_LIFE = timedelta(days=1)


def start(
    db: Database,
    caller: Caller,
    settings: Settings,
    *,
    project_id: int,
    files: Iterable[UploadedFile],
    options: ReadOptions,
    confirmed: bool = False,
) -> Import:
    """Preview the files as a draft or, if `confirmed`, import them. Only the latter raises their refusal."""
    _drop_old_drafts(db, caller, settings, project_id)
    folder = uploads.new_folder(settings)
    try:
        sources = uploads.keep(settings, folder, files)
        names = {source.path: source.name for source in sources}
        used = roles.recall(
            db, project_id, options, lambda: read_files(list(names), options, settings.limits, names=names)
        )
        with db.write() as session:
            row = _new(session, caller, project_id, sources, used, folder=folder, confirmed=confirmed)
            _note_recall(row, used != options)
            claim = _add_job(session, caller, row)
    except BaseException:
        uploads.remove(settings, folder)
        raise
    started = _read_if_small(db, caller, settings, row, claim)
    if confirmed and started.refusal and claim:
        discard(db, caller, settings, import_id=row.id)
        started.raise_refusal()
    return started


def add_paths(
    db: Database,
    caller: Caller,
    settings: Settings,
    *,
    project_id: int,
    paths: Sequence[Path],
    options: ReadOptions,
    names: Mapping[Path, str] | None = None,
    progress: Progress = lambda _: True,
) -> Import:
    """Import files of this machine where they lie, whatever their size, under these `names` or their paths."""
    _drop_old_drafts(db, caller, settings, project_id)
    reading = read_files(paths, options, settings.limits, names=names)
    if (used := roles.recall(db, project_id, options, lambda: reading)) != options:
        reading = read_files(paths, used, settings.limits, names=names)
    sources = [ReceivedFile.of(file.name, file.path) for file in reading.formats]
    with db.write() as session:
        row = _new(session, caller, project_id, sources, used, folder=None, confirmed=True)
        _note_recall(row, used != options)
        claim = jobs.begin(session, caller, project_id=project_id, kind=JOB_KIND, subject_id=row.id)
    try:
        with jobs.attending(db, claim):
            run_pass(db, caller, settings, import_id=row.id, progress=progress, local=reading)
    except BaseException:
        discard(db, caller, settings, import_id=row.id)
        raise
    return history.get(db, caller, import_id=row.id).worded(Option.as_flag)


def preview(
    db: Database, caller: Caller, settings: Settings, *, import_id: int, options: ReadOptions
) -> Import:
    """Read a draft's files again, with other options."""
    with db.write() as session:
        row = _draft(session, caller, import_id)
        if history.view(session, row).state == "storing":
            raise Conflict("This import is being stored. Cancel that first, or wait and undo it.")
        _remap(row, options)
        row.confirmed, row.summary = False, None
        claim = _restart(session, caller, row)
    return _read_if_small(db, caller, settings, row, claim)


def confirm(
    db: Database, caller: Caller, settings: Settings, *, import_id: int, options: ReadOptions | None = None
) -> Import:
    """Store a draft's runs: all or, with an `error` on the draft, none. A second call changes nothing."""
    with db.write() as session:
        row = row_for(session, caller, ImportRow, import_id, "write", "import")
        if (current := history.view(session, row)).state not in ("draft", "previewing"):
            return current
        if options is not None:
            _remap(row, options)
        row.confirmed = True
        claim = _restart(session, caller, row)
    return _read_if_small(db, caller, settings, row, claim)


def discard(db: Database, caller: Caller, settings: Settings, *, import_id: int) -> None:
    """Drop a draft and its files, stopping any work on it."""
    with db.write() as session:
        row = _draft(session, caller, import_id)
        row.revision += 1
        _cancel_jobs(session, row)
    writer = ImportWriter(db, caller, row.id, row.revision)
    writer.clear()
    with writer.turn() as (session, current):
        session.delete(current)
    uploads.remove(settings, row.folder)


def _new(
    session: Session,
    caller: Caller,
    project_id: int,
    sources: Sequence[ReceivedFile],
    options: ReadOptions,
    *,
    folder: str | None,
    confirmed: bool,
) -> ImportRow:
    project_for(session, caller, project_id, "write")
    row = ImportRow(
        project_id=project_id,
        name=_title([source.name for source in sources]),
        confirmed=confirmed,
        folder=folder,
        size=sum(source.path.stat().st_size for source in sources),
        mapping=to_mapping(options),
    )
    session.add(row)
    session.flush()
    files = [
        {"import_id": row.id, "position": position, "name": source.name, "digest": source.digest}
        for position, source in enumerate(sources)
    ]
    session.connection().execute(insert(ImportFileRow), files)
    return row


def _note_recall(row: ImportRow, recalled: bool) -> None:
    """Mark an import whose roles were remembered from an earlier one.

    Whatever roles such an import ends with are remembered in their turn, even if it is left with none.
    """
    row.recalled, row.headers = recalled, [] if recalled else None


def _remap(row: ImportRow, options: ReadOptions) -> None:
    row.recalled &= options.roles == row.mapping.get("roles")
    row.mapping = to_mapping(options)


def _title(names: Sequence[str]) -> str:
    if len(names) == 1:
        path = PurePosixPath(names[0])
        folder = folder_label(path, path.stem, in_folder=False, alone=True)
        return f"{folder}/{path.name}" if folder else path.name
    shared = set.intersection(*(set(PurePosixPath(name).parents) for name in names))
    folder = max(shared, key=lambda path: len(path.parts)).name if shared else ""
    return (
        f"{folder} ({count(len(names), 'file')})"
        if folder
        else f"{_title(names[:1])} and {len(names) - 1:,} more"
    )


def _draft(session: Session, caller: Caller, import_id: int) -> ImportRow:
    row = row_for(session, caller, ImportRow, import_id, "write", "import")
    if row.stage != "draft":
        raise Conflict("This import is already stored. Undo it, and add its files again.")
    return row


def _restart(session: Session, caller: Caller, row: ImportRow) -> Claim | None:
    row.summary = None if row.error else row.summary
    row.error, row.revision = None, row.revision + 1
    _cancel_jobs(session, row)
    return _add_job(session, caller, row)


def _cancel_jobs(session: Session, row: ImportRow) -> None:
    """Cancel the import's jobs. A worker stops at its next heartbeat."""
    active = (JobRow.kind == JOB_KIND, JobRow.subject_id == row.id, JobRow.state.in_(("queued", "running")))
    session.connection().execute(update(JobRow).where(*active).values(state="cancelled"))


def _add_job(session: Session, caller: Caller, row: ImportRow) -> Claim | None:
    """Make the job that reads the import.

    A large import is queued. A small one is a job that the request holds, so that it too outlives a crash.
    """
    if row.size <= INLINE_BYTES:
        return jobs.begin(session, caller, project_id=row.project_id, kind=JOB_KIND, subject_id=row.id)
    jobs.enqueue(session, caller, project_id=row.project_id, kind=JOB_KIND, subject_id=row.id)
    return None


def _read_if_small(
    db: Database, caller: Caller, settings: Settings, row: ImportRow, claim: Claim | None
) -> Import:
    if claim:
        # The refusal is now the draft's `error`.
        with suppress(BadInput), jobs.attending(db, claim):
            run_pass(db, caller, settings, import_id=row.id)
    return history.get(db, caller, import_id=row.id)


def drop_all_old(db: Database, settings: Settings) -> None:
    """For the server's upkeep: drop every project's old drafts, and uploads that a crash left without one."""
    with db.read() as session:
        drafts = session.scalars(select(ImportRow).where(ImportRow.stage == "draft")).all()
    uploads.remove_strays(settings, {row.folder for row in drafts}, before=now() - DRAFT_LIFE)
    for project_id in {row.project_id for row in drafts if row.created_at < now() - DRAFT_LIFE}:
        with suppress(NotFound):
            _drop_old_drafts(db, credentials.administrator(db), settings, project_id)


def _drop_old_drafts(db: Database, caller: Caller, settings: Settings, project_id: int) -> None:
    old = (ImportRow.stage == "draft", ImportRow.created_at < now() - DRAFT_LIFE)
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        rows = session.scalars(select(ImportRow).where(ImportRow.project_id == project_id, *old))
        idle = [row.id for row in rows if history.view(session, row).job is None]
    for import_id in idle:
        with suppress(Conflict, NotFound):
            discard(db, caller, settings, import_id=import_id)
