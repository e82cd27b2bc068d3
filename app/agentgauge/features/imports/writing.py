"""Writing an import's runs out of view, in transactions short enough for other writers to go between."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import reduce

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, row_for
from agentgauge.errors import Conflict
from agentgauge.features.journals import cache as journal_cache
from agentgauge.features.runs import variants
from agentgauge.features.runs.runs import less_seed
from agentgauge.identity.merging import Description, with_part
from agentgauge.records.grouping import grouped
from agentgauge.records.journals import Journal
from agentgauge.records.runs import Run
from agentgauge.records.series import Series
from agentgauge.store import journals as stored_journals
from agentgauge.store import series as stored_series
from agentgauge.store import variants as stored_variants
from agentgauge.store.database import Database, batches
from agentgauge.store.tables.imports import ImportRow, ImportRunRow
from agentgauge.store.tables.projects import RunRow

# A transaction ends after about this many points. A row costs about as much as `_ROW` of them.
_BATCH = 400_000
_ROW = 150


class Superseded(Conflict):
    """Other work on the same import has started since, and this must stop."""


class ImportWriter:
    """Writes the runs of one `revision` of an import. Add the parts of runs, then `finish`.

    `rows` has the ids of each written run and of its variant, by the run's identity.
    """

    def __init__(self, db: Database, caller: Caller, import_id: int, revision: int) -> None:
        self._db, self.caller, self._import_id, self._revision = db, caller, import_id, revision
        self.rows: dict[Hashable, tuple[int, int]] = {}
        self._variant_ids: dict[str, int] = {}
        self._with_journals: set[int] = set()
        self._new: dict[Hashable, tuple[Run, str]] = {}
        self._later: list[tuple[Hashable, Run]] = []
        self._series: list[tuple[Hashable, Series]] = []
        self._journals: list[tuple[Hashable, Journal]] = []
        self._weight = 0

    @contextmanager
    def turn(self, name: str | None = None) -> Iterator[tuple[Session, ImportRow]]:
        with self._db.write(name) as session:
            row = row_for(session, self.caller, ImportRow, self._import_id, "write", "import")
            if row.revision != self._revision:
                raise Superseded("This import was changed meanwhile. Look at it again.")
            yield session, row

    def add(self, identity: Hashable, run: Run, collector: str) -> None:
        if identity not in self.rows and identity not in self._new:
            self._new[identity] = (run, collector)
            self._weigh(2 * _ROW)
        else:
            self._later.append((identity, run))
            self._weigh(1)
        for series in run.series:
            self._series.append((identity, series))
            self._weigh(_ROW + len(series))
        if run.journal is not None:
            self._journals.append((identity, run.journal))
            self._weigh(10 * (_ROW + len(run.journal)))

    def finish(self, project_id: int) -> None:
        self._flush()
        journal_cache.prepare(self._db, project_id, sorted(self._with_journals))

    def clear(self) -> None:
        """Delete whatever this import has written so far, a little at a time."""
        while True:
            with self.turn() as (session, _):
                own = select(RunRow.id, RunRow.variant_id).join(ImportRunRow)
                runs = session.execute(own.where(ImportRunRow.import_id == self._import_id).limit(200)).all()
                if not runs:
                    return
                session.connection().execute(delete(RunRow).where(RunRow.id.in_([id_ for id_, _ in runs])))
                stored_variants.delete_hidden(session, {variant_id for _, variant_id in runs})

    def _weigh(self, weight: int) -> None:
        self._weight += weight
        if self._weight >= _BATCH:
            self._flush()

    def _flush(self) -> None:
        with self.turn() as (session, row):
            self._insert_runs(session, row.project_id)
            self._describe_again(session)
            stored_series.append(session, ((self.rows[run][0], part) for run, part in self._series))
            journals = [(self.rows[run][0], part) for run, part in self._journals]
            stored_journals.append(session, journals)
            self._with_journals.update(run_id for run_id, _ in journals)
        self._new, self._later, self._series, self._journals, self._weight = {}, [], [], [], 0

    def _insert_runs(self, session: Session, project_id: int) -> None:
        if not self._new:
            return
        values = [
            {
                "project_id": project_id,
                "variant_id": self._variant_id(session, project_id, run),
                "name": run.name,
                "parameters": dict(run.parameters),
                "seed": run.seed,
                "scenario": run.scenario,
                "task": run.task,
                "duration": run.duration,
                "state": run.state,
                "collector": collector,
                "hidden": True,
            }
            for run, collector in self._new.values()
        ]
        connection = session.connection()
        ids = connection.scalars(
            insert(RunRow).returning(RunRow.id, sort_by_parameter_order=True), values
        ).all()
        connection.execute(
            insert(ImportRunRow), [{"run_id": id_, "import_id": self._import_id} for id_ in ids]
        )
        for (identity, (run, _)), id_ in zip(self._new.items(), ids, strict=True):
            self.rows[identity] = (id_, self._variant_ids[run.variant])

    def _describe_again(self, session: Session) -> None:
        """Add what the later parts of runs say to their rows."""
        connection = session.connection()
        parts = grouped(self._later, lambda pair: self.rows[pair[0]][0])
        query = select(RunRow.id, RunRow.parameters, RunRow.seed, RunRow.duration, RunRow.state)
        for ids in batches(parts):
            for id_, parameters, seed, duration, state in connection.execute(
                query.where(RunRow.id.in_(ids))
            ).all():
                known = Description(parameters, seed, duration, state)
                if (said := reduce(with_part, (run for _, run in parts[id_]), known)) != known:
                    connection.execute(update(RunRow).where(RunRow.id == id_).values(said._asdict()))

    def _variant_id(self, session: Session, project_id: int, run: Run) -> int:
        if run.variant not in self._variant_ids:
            parameters = less_seed(run.parameters.items())
            row = variants.ensure(session, project_id, run.variant, parameters=parameters, hidden=True)
            self._variant_ids[run.variant] = row.id
        return self._variant_ids[run.variant]
