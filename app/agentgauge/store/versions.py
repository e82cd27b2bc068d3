"""Loads the stored versions of imported runs, and their points, within the caller's transaction."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from agentgauge.identity.metric_maps import MetricMaps
from agentgauge.identity.tracks import Track, journal_track, track_of
from agentgauge.identity.versions import RunVersion
from agentgauge.records.samples import JOURNAL
from agentgauge.records.series import Series
from agentgauge.store import series as stored_series
from agentgauge.store.database import batches
from agentgauge.store.journal_packing import unpack_chunk
from agentgauge.store.tables.imports import ImportRow, ImportVersionRow, RunVersionRow
from agentgauge.store.tables.journals import JournalChunkRow, JournalRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow

_LABELS_SHARED = 1000

IS_ACTIVE = exists().where(
    ImportVersionRow.version_id == RunVersionRow.id,
    exists().where(ImportRow.id == ImportVersionRow.import_id, ImportRow.stage == "done"),
)


class StoredVersionKey(NamedTuple):
    """The `key` of a stored version. See `RunVersionRow`."""

    id: int
    holder_id: int
    applied: bool


def stored(version: RunVersion) -> StoredVersionKey:
    assert isinstance(version.key, StoredVersionKey)
    return version.key


def of_runs(session: Session, run_ids: Iterable[Hashable]) -> dict[int, list[RunVersion]]:
    """Load each run's versions, oldest first."""
    row, connection = RunVersionRow, session.connection()
    query = (
        select(row.id, row.holder_id, row.applied, row.run_id, row.variant_id, RunRow.scenario, RunRow.task)
        .add_columns(row.name, row.seed, RunRow.state, row.reach, row.generation, row.withdraws, IS_ACTIVE)
        .add_columns(VariantRow.name)
        .join(RunRow, RunRow.id == row.holder_id)
        .join(VariantRow, VariantRow.id == row.variant_id)
        .order_by(row.id)
    )
    found: defaultdict[int, list[RunVersion]] = defaultdict(list)
    shared = MetricMaps[int]()
    # Many runs have the same labels, and each row brings its own copy of them.
    once = lru_cache(_LABELS_SHARED, typed=True)(lambda label: label)
    for ids in batches(run_ids):
        rows = connection.execute(query.where(row.run_id.in_(ids))).all()
        sizes = _sizes(session, {each.holder_id for each in rows})
        for id_, holder_id, applied, run_id, *labels in rows:
            variant_id, scenario, task, name, seed, state, *rest = map(once, labels)
            key, place = StoredVersionKey(id_, holder_id, applied), once((variant_id, scenario, task))
            own = shared.updated({}, sizes[holder_id])
            found[run_id].append(RunVersion(key, run_id, place, name, seed, state, own, *rest))
    return found


def series_of(session: Session, holder_ids: Collection[int]) -> dict[int, list[Series]]:
    query = select(SeriesRow.id, SeriesRow.run_id)
    owners = {
        id_: run_id
        for ids in batches(holder_ids)
        for id_, run_id in session.connection().execute(query.where(SeriesRow.run_id.in_(ids)))
    }
    found: dict[int, list[Series]] = {id_: [] for id_ in holder_ids}
    for id_, series in stored_series.load(session, owners):
        found[owners[id_]].append(series)
    return found


def tracks_of(session: Session, versions: Sequence[RunVersion]) -> list[dict[str, Track]]:
    holders = [stored(version).holder_id for version in versions]
    found = {
        id_: {each.metric.name: track_of(each) for each in series}
        for id_, series in series_of(session, set(holders)).items()
    }
    chunks = select(JournalChunkRow.facts, JournalChunkRow.words).order_by(JournalChunkRow.first)
    for version, id_ in zip(versions, holders, strict=True):
        if JOURNAL in version.sizes:
            own = session.connection().execute(chunks.where(JournalChunkRow.run_id == id_))
            if parts := [journal_track(unpack_chunk(*chunk)) for chunk in own]:
                found[id_][JOURNAL] = parts[0]._replace(data=b"".join(part.data for part in parts))
    return [found[id_] for id_ in holders]


def _sizes(session: Session, holder_ids: Collection[int]) -> defaultdict[int, dict[str, int]]:
    connection = session.connection()
    sizes: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for ids in batches(holder_ids):
        series = select(SeriesRow.run_id, SeriesRow.metric, SeriesRow.points).where(SeriesRow.run_id.in_(ids))
        for id_, metric, points in connection.execute(series):
            sizes[id_][metric] = points
        journals = select(JournalRow.run_id, JournalRow.events).where(JournalRow.run_id.in_(ids))
        for id_, events in connection.execute(journals.where(JournalRow.events > 0)):
            sizes[id_][JOURNAL] = events
    return sizes
