"""Makes imported runs hold what their standing versions say, within the caller's transaction.

A run keeps its row, and so its name, marks and ratings, whichever imports come and go.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Table, bindparam, delete, insert, literal, select, update
from sqlalchemy.orm import Session

from agentgauge.identity.merging import Description, longest_journal, whole_description, whole_series
from agentgauge.identity.versions import RunVersion, finest, journalling, standing
from agentgauge.records.samples import JOURNAL
from agentgauge.store import series as stored_series
from agentgauge.store import variants as stored_variants
from agentgauge.store import versions as stored_versions
from agentgauge.store.database import batches
from agentgauge.store.tables import metadata
from agentgauge.store.tables.imports import ImportVersionRow, RunVersionRow
from agentgauge.store.tables.projects import RunRow
from agentgauge.store.tables.ratings import RatingRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.store.versions import stored

_POINTS_AT_ONCE = 1_000_000
_DESCRIPTION = (RunRow.parameters, RunRow.seed, RunRow.duration, RunRow.state)
_JOURNAL_TABLES = ("journals", "journal_chunks")

# Each run's versions, by its id.
_Versions = Mapping[int, Sequence[RunVersion]]


def settle(session: Session, run_ids: Iterable[Hashable]) -> None:
    """Show the runs that have a standing version, as those versions tell them, and hide the others."""
    for ids in batches(run_ids):
        runs = stored_versions.of_runs(session, ids)
        stands = {id_: standing(versions) for id_, versions in runs.items()}
        changed = [id_ for id_, now in stands.items() if now and now != _applied(runs[id_])]
        if changed:
            _set_aside(session, {id_: runs[id_] for id_ in changed})
            for some in _bounded(stored_versions.of_runs(session, changed)):
                _compose(session, some)
        stored_variants.show_runs(session, [id_ for id_, now in stands.items() if now])
        stored_variants.hide_runs(session, [id_ for id_, now in stands.items() if not now])


def forget(session: Session, run_ids: Sequence[int]) -> None:
    """Delete the versions of these runs that no import holds any more. Rows that only they used are left loose.

    What is in view does not change, since such versions do not stand.
    """
    connection = session.connection()
    linked = select(ImportVersionRow.version_id).join(RunVersionRow).where(RunVersionRow.run_id.in_(run_ids))
    held = set(connection.scalars(linked))
    rated = set(connection.scalars(select(RatingRow.run_id).where(RatingRow.run_id.in_(run_ids))))
    runs = stored_versions.of_runs(session, run_ids)
    left = {id_: [v for v in own if stored(v).id in held and not v.withdraws] for id_, own in runs.items()}
    # A hidden run still holds what last stood. If its row is to stay, that must not, or a Redo would show it.
    stale = {
        id_: own
        for id_, own in runs.items()
        if (left[id_] or id_ in rated) and not standing(own) and not set(_applied(own)) <= set(left[id_])
    }
    if stale:
        _set_aside(session, stale)
        _empty(session, stored_versions.of_runs(session, stale))
        _place(session, {id_: own for id_, own in stale.items() if left[id_]}, left)
    gone = (
        stored(v).id for id_, own in runs.items() for v in own if not left[id_] or stored(v).id not in held
    )
    for ids in batches(gone):
        connection.execute(delete(RunVersionRow).where(RunVersionRow.id.in_(ids)))


def _empty(session: Session, runs: _Versions) -> None:
    """Leave the runs' own rows with nothing of any version."""
    _drop_series(session, runs)
    for id_, versions in runs.items():
        if any(JOURNAL in version.sizes for version in versions):
            _compose_journal(session, id_, _applied(versions), [])
    connection = session.connection()
    connection.execute(
        update(RunVersionRow).where(RunVersionRow.run_id.in_(list(runs))).values(applied=False)
    )
    connection.execute(update(RunRow).where(RunRow.id.in_(list(runs))).values(parameters={}))


def _applied(versions: Sequence[RunVersion]) -> list[RunVersion]:
    return [version for version in versions if stored(version).applied]


def _set_aside(session: Session, runs: _Versions) -> None:
    """Move each first version that still lies in its run's own row to a hidden row."""
    first = {id_: v for id_, own in runs.items() for v in own if stored(v).holder_id == id_}
    if not first:
        return
    connection = session.connection()
    kept = (RunRow.project_id, RunRow.name, RunRow.scenario, RunRow.task, RunRow.collector, *_DESCRIPTION)
    ids = sorted(first)
    rows = connection.execute(select(*kept).where(RunRow.id.in_(ids)).order_by(RunRow.id)).mappings()
    values = [
        {**row, "variant_id": first[id_].place[0], "hidden": True} for id_, row in zip(ids, rows, strict=True)
    ]
    holders = connection.scalars(insert(RunRow).returning(RunRow.id, sort_by_parameter_order=True), values)
    moves = [{"run": id_, "holder": holder} for id_, holder in zip(ids, holders, strict=True)]
    for table in map(_table, ("series", *_JOURNAL_TABLES)):
        own = update(table).where(table.c.run_id == bindparam("run"))
        connection.execute(own.values(run_id=bindparam("holder")), moves)
    own = update(RunVersionRow).where(RunVersionRow.holder_id == bindparam("run"))
    connection.execute(own.values(holder_id=bindparam("holder")), moves)


def _bounded(runs: _Versions) -> Iterator[_Versions]:
    some: dict[int, Sequence[RunVersion]] = {}
    points = 0
    for id_, versions in runs.items():
        some[id_] = versions
        points += sum(size for version in standing(versions) for size in version.sizes.values())
        if points > _POINTS_AT_ONCE:
            yield some
            some, points = {}, 0
    if some:
        yield some


def _drop_series(session: Session, runs: _Versions) -> None:
    """Take from the runs' own rows the metrics that any of their versions tells of, and their caches."""
    connection = session.connection()
    told = [
        {"run": id_, "name": name} for id_, own in runs.items() for name in {n for v in own for n in v.sizes}
    ]
    if told:
        own = (SeriesRow.run_id == bindparam("run"), SeriesRow.metric == bindparam("name"))
        connection.execute(delete(SeriesRow).where(*own), told)
    caches = _table("journal_caches")
    connection.execute(delete(caches).where(caches.c.run_id.in_(list(runs))))


def _compose(session: Session, runs: _Versions) -> None:
    connection = session.connection()
    stands = {id_: standing(versions) for id_, versions in runs.items()}
    _drop_series(session, runs)
    holders = {stored(version).holder_id for versions in stands.values() for version in versions}
    series, parts = stored_versions.series_of(session, holders), []
    for id_, versions in stands.items():
        if any(JOURNAL in version.sizes for version in runs[id_]):
            _compose_journal(session, id_, _applied(runs[id_]), versions)
        whole = whole_series(versions, lambda version: series[stored(version).holder_id])
        parts += [(id_, each) for each in whole]
    stored_series.append(session, parts)
    _describe(session, stands, holders)
    _place(session, runs, stands)
    flags = [
        {"version": stored(version).id, "applied": version in stands[id_]}
        for id_, versions in runs.items()
        for version in versions
        if stored(version).applied != (version in stands[id_])
    ]
    connection.execute(update(RunVersionRow).where(RunVersionRow.id == bindparam("version")), flags)


def _compose_journal(
    session: Session, run_id: int, before: Sequence[RunVersion], now: Sequence[RunVersion]
) -> None:
    """Give a run its longest journal. Goals that people tagged go with the journal whose lines they name."""
    before, now = journalling([replace(version, active=True) for version in before]), journalling(now)
    longest = longest_journal(now)
    giver = stored(longest).holder_id if longest else None
    for version in before:
        _copy(session, "journal_tags", run_id, stored(version).holder_id)
    if not {version.generation for version in before} & {version.generation for version in now}:
        _copy(session, "journal_tags", giver, run_id)
    for name in _JOURNAL_TABLES:
        _copy(session, name, giver, run_id)


def _copy(session: Session, table_name: str, source_id: int | None, target_id: int) -> None:
    """Give one run the rows that another has in a table, in place of its own."""
    table, connection = _table(table_name), session.connection()
    connection.execute(delete(table).where(table.c.run_id == target_id))
    columns = [literal(target_id) if column.name == "run_id" else column for column in table.c]
    rows = select(*columns).where(table.c.run_id == source_id)
    connection.execute(insert(table).from_select(table.c.keys(), rows))


def _describe(session: Session, stands: _Versions, holders: Iterable[int]) -> None:
    connection = session.connection()
    query = select(RunRow.id, RunRow.collector, *_DESCRIPTION)
    collectors, described = {}, {}
    for ids in batches(holders):
        for id_, collector, parameters, seed, duration, state in connection.execute(
            query.where(RunRow.id.in_(ids))
        ):
            collectors[id_], described[id_] = collector, Description(parameters, seed, duration, state)
    values = [
        whole_description(versions, lambda version: described[stored(version).holder_id])._asdict()
        | {"run": id_, "collector": collectors[stored(versions[-1]).holder_id]}
        for id_, versions in stands.items()
    ]
    connection.execute(update(RunRow).where(RunRow.id == bindparam("run")), values)


def _place(session: Session, runs: _Versions, stands: _Versions) -> None:
    """Give the finest labels to a run that files label differently. One that somebody has moved stays put."""
    connection = session.connection()
    for id_, versions in runs.items():
        if len(places := {version.place for version in versions}) > 1:
            variant_id, scenario, task = finest(stands[id_]).place
            own = update(RunRow).where(RunRow.id == id_)
            connection.execute(own.values(scenario=scenario, task=task))
            if others := {place[0] for place in places if isinstance(place[0], int)} - {variant_id}:
                connection.execute(own.where(RunRow.variant_id.in_(others)).values(variant_id=variant_id))
                stored_variants.hide_empty(session, others)


def _table(name: str) -> Table:
    return metadata().tables[name]
