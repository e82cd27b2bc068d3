"""What a project's runs logged, those without an event among them.

For other services, which have checked the caller.
"""

from collections.abc import Callable, Mapping, Sequence, Set

from sqlalchemy import exists, select

from agentgauge.features.journals.cache import FIGURES, derived, timings
from agentgauge.features.runs.runs import unit_columns, unit_of
from agentgauge.features.runs.samples import StoredLookup
from agentgauge.journal import matching
from agentgauge.journal.lengths import Timing, stated_in
from agentgauge.journal.matching import LIVE, RunArrival
from agentgauge.journal.samples import JournalMetrics, LoggedRun
from agentgauge.records.samples import JOURNAL, Unit
from agentgauge.store.database import Database, batches
from agentgauge.store.nesting import IS_NO_ATTEMPT
from agentgauge.store.tables.imports import ImportRunRow
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.mlflow import ArtifactRow, MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow

_HAS_JOURNAL = exists().where(JournalRow.run_id == RunRow.id, JournalRow.events > 0)


def whole_runs(db: Database, project_id: int, units: Mapping[int, Unit]) -> dict[int, Unit]:
    """Describe these runs as units, by id.

    Where a run's journal and its measurements came apart, both ids have one unit.
    """
    halves = matching.match_halves(_arrivals(db, project_id))
    if not halves:
        return dict(units)
    whole = matching.whole_units({unit.key: unit for unit in units.values()}, halves)
    return {int(key): unit for key, unit in whole.items()}


def journals_apart(db: Database, project_id: int) -> dict[int, int]:
    """Map the id of each run that has only measurements to that of the run which holds its journal."""
    halves = matching.match_halves(_arrivals(db, project_id))
    return {int(key): int(half.unit.key) for key, half in halves.items() if half.has_journal}


def logging_variants(db: Database, project_id: int) -> set[str]:
    """List the variants in which a run that counts has a journal, or plainly logged no event."""
    arrivals = _arrivals(db, project_id)
    quiet = set(matching.eventless(arrivals, matching.match_halves(arrivals), _measured(db)))
    return {
        run.unit.variant
        for run in arrivals
        if run.unit.key in quiet or (run.has_journal and not run.left_out)
    }


def journals_of(
    db: Database, project_id: int, units: Mapping[int, Unit], *, with_lengths: bool
) -> JournalMetrics:
    """Load what the runs of `whole_runs` logged. Only rates need their lengths."""
    arrivals = _arrivals(db, project_id)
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


def _arrivals(db: Database, project_id: int) -> list[RunArrival]:
    """Load all the project's runs, whichever are compared, or none if it has no journal."""
    own = (RunRow.project_id == project_id, ~RunRow.hidden)
    traits = (
        _HAS_JOURNAL,
        exists().where(SeriesRow.run_id == RunRow.id),
        RunRow.left_out | IS_NO_ATTEMPT,
        exists().where(ArtifactRow.run_id == RunRow.id),
    )
    query = (
        select(VariantRow.name, ImportRunRow.import_id, MlflowRunRow.run_id, RunRow.collector, *traits)
        .add_columns(*unit_columns(db))
        .join_from(RunRow, VariantRow)
        .outerjoin(ImportRunRow, ImportRunRow.run_id == RunRow.id)
        .outerjoin(MlflowRunRow, MlflowRunRow.run_id == RunRow.id)
    )
    with db.read() as session:
        if session.scalar(select(RunRow.id).where(*own, _HAS_JOURNAL).limit(1)) is None:
            return []
        rows = session.connection().execute(query.where(*own).order_by(RunRow.id)).all()
    return [
        RunArrival(
            unit_of(variant, *rest[len(traits) :]),
            f"import {import_id}" if import_id else "MLflow" if from_mlflow else LIVE,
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
