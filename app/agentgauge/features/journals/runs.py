"""What a project's runs logged, those without an event among them.

For other services, which have checked the caller.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from typing import Any

from sqlalchemy import exists, select

from agentgauge.features.journals.cache import FIGURES, derived, timings
from agentgauge.features.runs.runs import unit_columns, unit_of
from agentgauge.features.runs.samples import StoredLookup
from agentgauge.journal import matching
from agentgauge.journal.lengths import Timing, stated_in
from agentgauge.journal.matching import LIVE, RunArrival
from agentgauge.journal.samples import JournalMetrics, LoggedRun
from agentgauge.records.runs import plain_name
from agentgauge.records.samples import JOURNAL, Unit
from agentgauge.store.database import Database, batches
from agentgauge.store.memo import remembered
from agentgauge.store.nesting import IS_NO_ATTEMPT
from agentgauge.store.stamps import project_stamp
from agentgauge.store.tables.imports import ImportRunRow
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.mlflow import ArtifactRow, MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow

_HAS_JOURNAL = exists().where(JournalRow.run_id == RunRow.id, JournalRow.events > 0)
_HAS_SERIES = exists().where(SeriesRow.run_id == RunRow.id)
_FROM_RUNS = (
    select(VariantRow.name)
    .join_from(RunRow, VariantRow)
    .outerjoin(ImportRunRow, ImportRunRow.run_id == RunRow.id)
    .outerjoin(MlflowRunRow, MlflowRunRow.run_id == RunRow.id)
)


def whole_runs(db: Database, project_id: int, units: Mapping[int, Unit]) -> dict[int, Unit]:
    """Describe these runs as units, by id.

    Where a run's journal and its measurements came apart, both ids have one unit.
    """
    halves = matching.match_halves(_arrivals(db, _variants_of(db, units)))
    if not halves:
        return dict(units)
    whole = matching.whole_units({unit.key: unit for unit in units.values()}, halves)
    return {int(key): unit for key, unit in whole.items()}


def journals_apart(db: Database, project_id: int, run_ids: Iterable[int] | None = None) -> dict[int, int]:
    """Map the id of each run that has only measurements to that of the run which holds its journal.

    With `run_ids`, only the variants of those runs are read.
    """
    owners = _all_variants(db, project_id) if run_ids is None else _variants_of(db, run_ids)
    halves = matching.match_halves(_arrivals(db, owners))
    return {int(key): int(half.unit.key) for key, half in halves.items() if half.has_journal}


def logging_variants(db: Database, project_id: int, variant_ids: Collection[int] | None = None) -> set[str]:
    """List the variants, among these or all, in which a run that counts has a journal or plainly logged no event."""
    owners = _all_variants(db, project_id) if variant_ids is None else set(variant_ids)
    arrivals, names = _with_witnesses(db, project_id, owners), _names(db, owners)
    quiet = set(matching.eventless(arrivals, matching.match_halves(arrivals), _measured(db)))
    return names & {
        run.unit.variant
        for run in arrivals
        if run.unit.key in quiet or (run.has_journal and not run.left_out)
    }


def journals_of(
    db: Database, project_id: int, units: Mapping[int, Unit], *, with_lengths: bool
) -> JournalMetrics:
    """Load what the runs of `whole_runs` logged. Only rates need their lengths."""
    arrivals = _with_witnesses(db, project_id, _variants_of(db, units))
    halves = matching.match_halves(arrivals)
    quiet = set(map(int, matching.eventless(arrivals, halves, _measured(db))))
    strays = set(map(int, matching.unjoined(arrivals, halves)))
    found = derived(db, project_id, units, [FIGURES])
    lengths = _lengths(db, project_id, {id_: units[id_] for id_ in found}) if with_lengths else {}
    no_length = None, Timing()
    return JournalMetrics(
        [
            LoggedRun(
                units[id_],
                found[id_][FIGURES] if id_ in found else None,
                *lengths.get(id_, no_length),
                id_ in strays,
            )
            for id_ in sorted(units)
            if id_ in found or id_ in quiet
        ]
    )


def _all_variants(db: Database, project_id: int) -> set[int]:
    with db.read() as session:
        return set(session.scalars(select(VariantRow.id).filter_by(project_id=project_id)))


def _variants_of(db: Database, run_ids: Iterable[int]) -> set[int]:
    query = select(RunRow.variant_id).distinct()
    with db.read() as session:
        return {id_ for ids in batches(run_ids) for id_ in session.scalars(query.where(RunRow.id.in_(ids)))}


def _names(db: Database, variant_ids: Iterable[int]) -> set[str]:
    with db.read() as session:
        queries = (select(VariantRow.name).where(VariantRow.id.in_(ids)) for ids in batches(variant_ids))
        return {name for query in queries for name in session.scalars(query)}


def _with_witnesses(db: Database, project_id: int, variant_ids: Set[int]) -> list[RunArrival]:
    """Load these variants' runs. Where some have no journal, add those of the few others that can tell why.

    Whether such a run logged no event depends on how other variants' journals came. One variant speaks for each
    source in the same batch. So does each whose name is alike, or whose journals were imported without measurements.
    """
    arrivals = _arrivals(db, variant_ids, always=True)
    quiet = [run for run in arrivals if not run.has_journal]
    if not quiet:
        return arrivals
    wanted, spellings = {run.batch for run in quiet}, {plain_name(run.unit.variant) for run in quiet}
    logging = _journals_sources(db, project_id)
    witnesses: dict[object, int] = {}
    for id_, name, import_id, from_mlflow, collector, has_series in logging:
        batch = _batch(import_id, from_mlflow)
        if plain_name(name) in spellings or (import_id and batch in wanted and not has_series):
            witnesses[id_] = id_
        else:
            witnesses[(batch, collector if import_id else "", has_series) if batch in wanted else None] = id_
    return arrivals + _arrivals(db, set(witnesses.values()) - variant_ids, always=True) if logging else []


def ways_of_logging(db: Database, project_id: int) -> str:
    """Describe how the project's journals came, which decides whether another variant's quiet runs count 0."""
    ways = {
        (bool(import_id), bool(from_mlflow), bool(has_series))
        for _, _, import_id, from_mlflow, _, has_series in _journals_sources(db, project_id)
    }
    return "".join(f"{imported:d}{tracked:d}{measured:d}" for imported, tracked, measured in sorted(ways))


def _journals_sources(db: Database, project_id: int) -> list[tuple[Any, ...]]:
    """List each variant's id and name with each way in which its journals came, the oldest variant first."""
    source = (ImportRunRow.import_id, MlflowRunRow.run_id.is_not(None), RunRow.collector, _HAS_SERIES)
    query = _FROM_RUNS.with_only_columns(RunRow.variant_id, VariantRow.name, *source).distinct()
    query = query.join(JournalRow, JournalRow.run_id == RunRow.id).order_by(RunRow.variant_id)
    query = query.where(VariantRow.project_id == project_id, ~RunRow.hidden, JournalRow.events > 0)

    def read() -> list[tuple[Any, ...]]:
        with db.read() as session:
            return list(map(tuple, session.execute(query)))

    return remembered(db, ("journals' sources", project_stamp(db, project_id)), read, heavy=False)


def _batch(import_id: int | None, from_mlflow: object) -> str:
    return f"import {import_id}" if import_id else "MLflow" if from_mlflow else LIVE


def _arrivals(db: Database, variant_ids: Collection[int], *, always: bool = False) -> list[RunArrival]:
    """Load all these variants' runs, whichever are compared. Unless `always`, it takes a journal among them."""
    traits = (
        _HAS_JOURNAL,
        _HAS_SERIES,
        RunRow.left_out | IS_NO_ATTEMPT,
        exists().where(ArtifactRow.run_id == RunRow.id),
    )
    query = _FROM_RUNS.add_columns(ImportRunRow.import_id, MlflowRunRow.run_id, RunRow.collector, *traits)
    query = query.add_columns(*unit_columns(db)).order_by(RunRow.id)
    owners = [RunRow.variant_id.in_(ids) & ~RunRow.hidden for ids in batches(sorted(variant_ids))]
    with db.read() as session:
        journals = (session.scalar(select(RunRow.id).where(own, _HAS_JOURNAL).limit(1)) for own in owners)
        if not (always or any(journals)):
            return []
        rows = [row for own in owners for row in session.connection().execute(query.where(own))]
    return [
        RunArrival(
            unit_of(variant, *rest[len(traits) :]),
            _batch(import_id, from_mlflow),
            collector if import_id else "",
            *rest[: len(traits)],
        )
        for variant, import_id, from_mlflow, collector, *rest in rows
    ]


def _measured(db: Database) -> Callable[[Sequence[Unit]], list[Set[str]]]:
    return lambda runs: [names - {JOURNAL} for names in StoredLookup(db).measured(runs)]


def _lengths(
    db: Database, project_id: int, journals: Mapping[int, Unit]
) -> dict[int, tuple[float | None, Timing]]:
    """Map the id of each run with a journal to its stated duration, and what its measurements say.

    A live run's parameters are its settings, in which a duration may be only a limit. And what it states of
    its length is on no clock but that of its own events.
    """
    halves = {id_: int(unit.key) for id_, unit in journals.items()}
    is_imported = exists().where(ImportRunRow.run_id == RunRow.id)
    query = select(RunRow.id, RunRow.duration, RunRow.parameters, is_imported)
    with db.read() as session:
        stated = {
            id_: duration or (stated_in(parameters) if imported else None)
            for ids in batches({*halves, *halves.values()})
            for id_, duration, parameters, imported in session.execute(query.where(RunRow.id.in_(ids)))
            if imported or id_ in journals
        }
    # A run that is still going would have all its points read again for every verdict.
    ended = [halves[id_] for id_, unit in journals.items() if unit.state == "finished"]
    timed = timings(db, project_id, ended)
    return {
        id_: (stated.get(id_) or stated.get(half), timed.get(half, Timing())) for id_, half in halves.items()
    }
