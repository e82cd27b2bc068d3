"""What is derived from stored journals: worked out once, and again only after a journal or a rule changes.

For other services, which have checked the caller.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from agentgauge import __version__
from agentgauge.errors import Unavailable
from agentgauge.features.journals.rules import in_force
from agentgauge.journal.analysis import Analysis, analyse
from agentgauge.journal.figures import Figures, count_figures
from agentgauge.journal.findings import JournalFindings, find
from agentgauge.journal.lengths import Timing, timing_of
from agentgauge.journal.overview import Overview, overview_of
from agentgauge.journal.rules import JournalRules
from agentgauge.store import journals as stored_journals
from agentgauge.store import series as stored_series
from agentgauge.store.database import Database, batches
from agentgauge.store.tables.journals import JournalCacheRow as Cache
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import ProjectRow, RunRow
from agentgauge.store.tables.series import SeriesRow

T = TypeVar("T")

# Raise it whenever what an aspect holds changes. Older rows are then worked out anew.
_VERSION = 4
# A smaller journal is analysed quicker than its page is drawn.
_LARGE_EVENTS = 2_000
_TIMING = "timing"


@dataclass(frozen=True, slots=True)
class JournalAspect(Generic[T]):
    name: str
    shape: type[T]
    derive: Callable[[Analysis], T]


def _outcomes_by_line(analysis: Analysis) -> bytes:
    outcomes = np.empty_like(analysis.outcomes)
    outcomes[analysis.chronicle.lines - 1] = analysis.outcomes
    return outcomes.tobytes()


FIGURES = JournalAspect("figures", Figures, count_figures)
FINDINGS = JournalAspect("findings", dict[str, JournalFindings], find)
OVERVIEW = JournalAspect("overview", Overview, overview_of)
OUTCOMES = JournalAspect("outcomes", bytes, _outcomes_by_line)
ALL: tuple[JournalAspect[Any], ...] = (FIGURES, FINDINGS, OVERVIEW, OUTCOMES)


@dataclass(frozen=True, slots=True)
class CachedAspects:
    """Aspects of one journal, all as of the same moment."""

    packed: dict[str, bytes]

    def __getitem__(self, aspect: JournalAspect[T]) -> T:
        return msgspec.msgpack.decode(self.packed[aspect.name], type=aspect.shape)


def derived(
    db: Database, project_id: int, run_ids: Collection[int], aspects: Sequence[JournalAspect[Any]]
) -> dict[int, CachedAspects]:
    """Load or work out these aspects, by run, for those of these runs that have events."""
    fresh, names = {}, [aspect.name for aspect in aspects]
    with db.read() as session:
        rules = in_force(session, project_id)
        bases = _bases(session, run_ids, rules)
        found = _remembered(session, bases, names)
        stale = [run_id for run_id in bases if len(found[run_id]) < len(aspects)]
        for run_id, analysis in analyses(session, stale, rules):
            fresh[run_id] = {
                aspect.name: msgspec.msgpack.encode(aspect.derive(analysis)) for aspect in aspects
            }
    if fresh:
        _remember(db, project_id, fresh, bases, names)
    return {run_id: CachedAspects(fresh.get(run_id) or found[run_id]) for run_id in bases}


def timings(db: Database, project_id: int, run_ids: Collection[int]) -> dict[int, Timing]:
    """Find what these runs' measurements say of their lengths, for those that have any."""
    sizes = select(SeriesRow.run_id, func.sum(SeriesRow.points)).group_by(SeriesRow.run_id)
    with db.read() as session:
        bases = {
            run_id: f"{points} {_VERSION} {__version__}"
            for ids in batches(run_ids)
            for run_id, points in session.execute(sizes.where(SeriesRow.run_id.in_(ids)))
        }
        found = _remembered(session, bases, [_TIMING])
        fresh = {run_id: Timing() for run_id in bases if run_id not in found}
        for ids in batches(fresh):
            query = select(SeriesRow.id, SeriesRow.run_id).where(SeriesRow.run_id.in_(ids))
            owners = {row.id: row.run_id for row in session.execute(query)}
            for id_, series in stored_series.load(session, owners):
                fresh[owners[id_]] += timing_of(series)
    if fresh:
        packed = {run_id: {_TIMING: msgspec.msgpack.encode(timing)} for run_id, timing in fresh.items()}
        _remember(db, project_id, packed, bases, [_TIMING])
    return {
        run_id: msgspec.msgpack.decode(own[_TIMING], type=Timing) for run_id, own in found.items()
    } | fresh


def prepare(db: Database, project_id: int, run_ids: Collection[int]) -> None:
    """Work out now, as the end of an import, what the first verdict or page would otherwise wait for."""
    for ids in batches(run_ids):
        with db.read() as session:
            query = select(JournalRow.run_id).where(
                JournalRow.run_id.in_(ids), JournalRow.events > _LARGE_EVENTS
            )
            large = session.scalars(query).all()
        for run_id in large:
            derived(db, project_id, [run_id], ALL)
        derived(db, project_id, ids, [FIGURES])


def analyses(
    session: Session, run_ids: Collection[int], rules: JournalRules
) -> Iterator[tuple[int, Analysis]]:
    """Analyse each journal anew, one at a time."""
    for ids in batches(run_ids):
        tags = stored_journals.load_tags(session, ids)
        for run_id, parts in stored_journals.load_facts(session, ids):
            analysis = analyse(parts, rules, tags[run_id])
            parts.clear()
            yield run_id, analysis


def _bases(session: Session, run_ids: Collection[int], rules: JournalRules) -> dict[int, str]:
    common = msgspec.json.encode([_VERSION, __version__, rules.gap, rules.players]).decode()
    query = select(JournalRow.run_id, JournalRow.revision).where(JournalRow.events > 0)
    return {
        run_id: f"{revision} {common}"
        for ids in batches(run_ids)
        for run_id, revision in session.connection().execute(query.where(JournalRow.run_id.in_(ids)))
    }


def _remembered(
    session: Session, bases: dict[int, str], names: Sequence[str]
) -> defaultdict[int, dict[str, bytes]]:
    query = select(Cache.run_id, Cache.aspect, Cache.basis, Cache.data).where(Cache.aspect.in_(names))
    found: defaultdict[int, dict[str, bytes]] = defaultdict(dict)
    for ids in batches(bases):
        for run_id, aspect, basis, data in session.connection().execute(query.where(Cache.run_id.in_(ids))):
            if basis == bases[run_id]:
                found[run_id][aspect] = data
    return found


def _remember(
    db: Database,
    project_id: int,
    fresh: dict[int, dict[str, bytes]],
    bases: dict[int, str],
    names: Sequence[str],
) -> None:
    with suppress(Unavailable), db.write() as session:
        # Two readers may have worked out the same journal, so they take the project's turn to write.
        session.execute(
            select(ProjectRow.id).where(ProjectRow.id == project_id).with_for_update(key_share=True)
        )
        for ids in batches(fresh):
            replaced = Cache.run_id.in_(ids), Cache.aspect.in_(names)
            session.connection().execute(delete(Cache).where(*replaced))
            rows = [
                {"run_id": run_id, "aspect": aspect, "basis": bases[run_id], "data": data}
                for run_id in session.scalars(select(RunRow.id).where(RunRow.id.in_(ids)))
                for aspect, data in fresh[run_id].items()
            ]
            if rows:
                session.connection().execute(insert(Cache), rows)
