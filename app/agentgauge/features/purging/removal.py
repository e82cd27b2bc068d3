"""Takes rows and their files out of the store. The callers have checked who may.

What is too large for one transaction is first hidden for good, and then erased a little at a time.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import ColumnElement, delete, exists, func, select, update
from sqlalchemy.orm import Session

from agentgauge.errors import writing
from agentgauge.features.imports import recognising, uploads
from agentgauge.features.purging.due import KINDS, PurgeKind, PurgeScope
from agentgauge.settings import Settings
from agentgauge.store import settling
from agentgauge.store import variants as stored_variants
from agentgauge.store.database import Database, batches
from agentgauge.store.rows import erase
from agentgauge.store.tables import metadata
from agentgauge.store.tables.base import now
from agentgauge.store.tables.imports import ImportRow, ImportRunRow, ImportVersionRow, RunVersionRow
from agentgauge.store.tables.jobs import JobRow
from agentgauge.store.tables.mlflow import ArtifactRow
from agentgauge.store.tables.projects import ProjectRow, RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow

# An archive's import that has shown no sign of life for this long was killed.
ABANDONED_AFTER = timedelta(minutes=15)
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)

_AT_ONCE = 200


def clear_out(db: Database, scope: PurgeScope, settings: Settings | None) -> Counter[str]:
    """Remove what is due, and count it by noun. Without `settings` this is a copy, whose files are not its own."""
    removed = Counter({kind.noun: _remove(db, scope, kind) for kind in KINDS})
    with db.read() as session:
        hidden = select(ImportRow.id).where(ImportRow.project_id == scope.project_id, ImportRow.hidden)
        import_ids = session.scalars(hidden).all()
    for import_id in import_ids:
        _erase_import(db, scope.project_id, import_id)
    if _erase_loose_runs(db, scope.project_id, settings) or import_ids or scope.before is None:
        with _writing(db, scope.project_id) as session:
            hidden = select(VariantRow.id).where(VariantRow.project_id == scope.project_id, VariantRow.hidden)
            stored_variants.delete_hidden(session, session.scalars(hidden).all())
    return +removed


def condemn(session: Session, where: ColumnElement[bool]) -> int:
    """Put these projects beyond restoring, for `erase_condemned`. Returns how many there were."""
    condemning = update(ProjectRow).where(where).values(hidden=True, deleted_at=LONG_AGO)
    return session.connection().execute(condemning).rowcount


def erase_condemned(db: Database, settings: Settings) -> None:
    """Erase the projects that are condemned, or whose import was killed."""
    with db.read() as session:
        gone = (ProjectRow.hidden, ProjectRow.deleted_at < now() - ABANDONED_AFTER)
        project_ids = session.scalars(select(ProjectRow.id).where(*gone)).all()
    for project_id in project_ids:
        with db.read() as session:
            folders = session.scalars(select(ImportRow.folder).filter_by(project_id=project_id)).all()
        for folder in folders:
            uploads.remove(settings, folder)
        _remove_artifacts(db, settings, ArtifactRow.project_id == project_id)
        erase(db, metadata().tables["projects"], ProjectRow.id == project_id)


@contextmanager
def _writing(db: Database, project_id: int) -> Iterator[Session]:
    """Write as the project's only writer, so that nothing is restored, pinned or imported in between."""
    with db.giving_way(), db.write(recognising.turn(project_id)) as session:
        session.execute(select(ProjectRow.id).filter_by(id=project_id).with_for_update(key_share=True))
        yield session


def _remove(db: Database, scope: PurgeScope, kind: PurgeKind) -> int:
    removed = 0
    while True:
        with db.read() as session:
            if not kind.due(session, scope, 1):
                return removed
        with _writing(db, scope.project_id) as session:
            ids = kind.due(session, scope, 1 if kind.noun == "sweep" else _AT_ONCE)
            if kind.table is ImportRow:
                session.execute(update(ImportRow).where(ImportRow.id.in_(ids)).values(hidden=True))
            else:
                session.execute(delete(kind.table).where(kind.table.id.in_(ids)))
            session.execute(delete(JobRow).where(JobRow.kind == kind.noun, JobRow.subject_id.in_(ids)))
        removed += len(ids)


def _erase_import(db: Database, project_id: int, import_id: int) -> None:
    link = ImportVersionRow
    with db.read() as session:
        told = select(RunVersionRow.run_id).join(link).where(link.import_id == import_id)
        run_ids = sorted(set(session.scalars(told)))
    heir = (
        select(func.min(link.import_id))
        .join(RunVersionRow)
        .where(RunVersionRow.run_id == ImportRunRow.run_id)
    )
    for ids in batches(run_ids, _AT_ONCE):
        with _writing(db, project_id) as session:
            connection = session.connection()
            # An import that is being judged against these versions must start again.
            connection.execute(
                update(ImportRow).filter_by(id=import_id).values(revision=ImportRow.revision + 1)
            )
            versions = select(RunVersionRow.id).where(RunVersionRow.run_id.in_(ids))
            # The sum keeps SQLite from walking all the import's links for every batch.
            connection.execute(
                delete(link).where(link.import_id + 0 == import_id, link.version_id.in_(versions))
            )
            settling.forget(session, ids)
            # A run that another import also gave must go on counting as imported.
            written = update(ImportRunRow).where(
                ImportRunRow.run_id.in_(ids), ImportRunRow.import_id + 0 == import_id
            )
            connection.execute(written.values(import_id=func.coalesce(heir.scalar_subquery(), import_id)))
    erase(db, metadata().tables["imports"], ImportRow.id == import_id)


def _erase_loose_runs(db: Database, project_id: int, settings: Settings | None) -> bool:
    """Erase the runs that are hidden, and that no version, rating or import under way refers to."""
    uses = (RunVersionRow.run_id, RunVersionRow.holder_id, RatingRow.run_id)
    under_way = select(ImportRunRow.run_id).join(ImportRow).where(ImportRow.stage == "draft")
    query = select(RunRow.id).where(
        RunRow.project_id == project_id, RunRow.hidden, RunRow.id.not_in(under_way)
    )
    with db.read() as session:
        run_ids = session.scalars(query.where(*(~exists().where(use == RunRow.id) for use in uses))).all()
    for ids in batches(run_ids):
        if settings:
            _remove_artifacts(db, settings, ArtifactRow.run_id.in_(ids))
        erase(db, metadata().tables["runs"], RunRow.id.in_(ids))
    return bool(run_ids)


def _remove_artifacts(db: Database, settings: Settings, where: ColumnElement[bool]) -> None:
    """Remove artifacts' files. Files go before their rows, so that a crash leaves none that nothing knows of."""
    with db.read() as session:
        names = session.scalars(select(ArtifactRow.file).where(where)).all()
    with writing(settings.artifact_folder):
        for name in names:
            (settings.artifact_folder / Path(name).name).unlink(missing_ok=True)
