"""The matching that each run keeps, and the series that it holds a second time under the project's names.

A script's own series stay as they were logged, so MLflow's clients read back what they wrote, and a
matching can be taken back. It is kept among a run's tags, and a new run takes that of the one before it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import msgspec
from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from agentgauge.features.mlflow.matching.rules import Matching
from agentgauge.records.series import Series
from agentgauge.store import series as stored_series
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import RunRow
from agentgauge.store.tables.series import SeriesRow

TAG = "mlflow.agentgauge.matching"

# Every batch runs this, and building a statement takes longer than running it.
_TAGS = select(MlflowRunRow.tags).where(MlflowRunRow.run_id == bindparam("run"))


class Home(msgspec.Struct, frozen=True):
    """The variant that a run was in before it was matched, and its grouping then. A name survives an archive."""

    variant: str
    grouping: str


class Kept(msgspec.Struct, frozen=True):
    """`copies` takes the name of each copied series to that of its original. It and `home` are one run's own."""

    matching: Matching = msgspec.field(default_factory=Matching)
    saved_at: datetime | None = None
    copies: dict[str, str] = {}
    home: Home | None = None
    version: int = 1


def of(tags: Mapping[str, str]) -> Kept:
    return msgspec.json.decode(tags[TAG], type=Kept) if TAG in tags else Kept()


def of_project(session: Session, project_id: int) -> Kept:
    newest = select(MlflowRunRow.tags).join(RunRow).where(RunRow.project_id == project_id)
    return of(session.scalar(newest.order_by(RunRow.id.desc()).limit(1)) or {})


def adopt(details: MlflowRunRow, model: Kept, home: Home | None = None) -> None:
    """Give a run this matching. Its copies stay as they are until `copy_anew`."""
    _keep(details, msgspec.structs.replace(model, copies=of(details.tags).copies, home=home))


def copy_anew(session: Session, details: MlflowRunRow, wanted: Mapping[str, str]) -> None:
    """Make a run's copies these, but for any name under which it logs a series itself."""
    kept = of(details.tags)
    if wanted == kept.copies:
        return
    own = SeriesRow.run_id == details.run_id
    rows = session.execute(select(SeriesRow.metric, SeriesRow.id, SeriesRow.points).where(own)).all()
    sizes = {name: points for name, _, points in rows}
    # A copy that has outgrown its original holds points that were posted to it, and is now a series of its own.
    mere = {name for name, original in kept.copies.items() if sizes.get(name, 0) <= sizes.get(original, 0)}
    stale = [name for name in mere if wanted.get(name) != kept.copies[name]]
    session.connection().execute(delete(SeriesRow).where(own, SeriesRow.metric.in_(stale)))
    stored = {name: id_ for name, id_, _ in rows if name not in stale}
    logged = {name: id_ for name, id_ in stored.items() if name not in mere}
    copies = {name: original for name, original in wanted.items() if name not in logged}
    for name, original in copies.items():
        if name not in stored and original in logged:
            ((_, series),) = stored_series.load(session, [logged[original]])
            stored_series.append(session, [(details.run_id, _named(series, name))])
    _keep(details, msgspec.structs.replace(kept, copies=copies))


def append(session: Session, run_id: int, logged: Sequence[Series]) -> None:
    """Add to a run's series, and to their copies."""
    if not logged:
        return
    session.flush()
    copies = of(session.connection().scalar(_TAGS, {"run": run_id}) or {}).copies
    parts = {part.metric.name: part for part in logged}
    if not copies.keys().isdisjoint(parts):
        copies = {name: original for name, original in copies.items() if name not in parts}
        copy_anew(session, session.get_one(MlflowRunRow, run_id), copies)
    copied = [_named(parts[original], name) for name, original in copies.items() if original in parts]
    stored_series.append(session, ((run_id, part) for part in (*logged, *copied)))


def _keep(details: MlflowRunRow, kept: Kept) -> None:
    tags = {name: value for name, value in details.tags.items() if name != TAG}
    details.tags = tags if kept == Kept() else {**tags, TAG: msgspec.json.encode(kept).decode()}


def _named(series: Series, name: str) -> Series:
    return replace(series, metric=replace(series.metric, name=name))
