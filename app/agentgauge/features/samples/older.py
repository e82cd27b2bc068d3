"""Finds the metrics that a long project's window of builds lacks, and the older builds that have them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller
from agentgauge.access.sharing import shared_result
from agentgauge.features.ratings.stored import counting
from agentgauge.features.samples import samples
from agentgauge.features.samples.windows import BuildWindow, roster_of, window_of
from agentgauge.features.sweeps.samples import SCORE
from agentgauge.journal.samples import is_journal_metric
from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric
from agentgauge.store.blocks import by_blocks
from agentgauge.store.database import Database
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow, RubricRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.store.tables.sweeps import AttachedCellRow
from agentgauge.wording import count

# A metric that the window lacks is read in its last build and in those just before, up to a total for all metrics.
_BUILDS_FOR_A_METRIC, _MOST_OLDER_BUILDS = 10, 50

_COUNTS = ~RunRow.hidden & ~RunRow.left_out
_OWN_RUNS = select(RunRow.id).where(RunRow.variant_id == VariantRow.id, _COUNTS)
_HAS_JOURNAL = _OWN_RUNS.join(JournalRow).where(JournalRow.events > 0).exists()


@dataclass(frozen=True, slots=True)
class ProjectMetrics:
    """A project's metrics: the `recent` ones of its window, and the `older` ones, each with a build that has it."""

    recent: list[Metric]
    older: dict[Metric, str]

    @property
    def all(self) -> list[Metric]:
        return [*self.recent, *self.older]

    @property
    def sampled(self) -> list[Metric]:
        """Those that have values of their own to chart, which the estimates from matches do not."""
        return [metric for metric in self.all if metric.source != "match"]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(metric.name for metric in self.all))


@dataclass(frozen=True, slots=True)
class RecentEvidence:
    """Evidence from some builds. Unless those are all, it `covers` such as "the newest 50 of 3,650 builds"."""

    evidence: Evidence
    covers: str


def metrics_of(db: Database, caller: Caller, *, project_id: int) -> ProjectMetrics:
    """List everything that a tree of this project could name. Journals' figures are those of the newest journals."""
    return shared_result(
        db, caller, project_id, "metrics", lambda reader: _metrics(db, reader, project_id), heavy=False
    )


def _metrics(db: Database, caller: Caller, project_id: int) -> ProjectMetrics:
    window = window_of(db, caller, project_id=project_id)
    recent = samples.list_metrics(db, caller, project_id=project_id, variants=window.names)
    if window.is_whole:
        return ProjectMetrics(recent, {})
    known = {metric.name for metric in recent}
    ids = roster_of(db, project_id).ids
    older = {ids[name]: name for name in window.older if name in ids}
    found = {
        metric: older[id_]
        for block in by_blocks(db, project_id, _last_measured)
        for metric, id_ in block.items()
        if metric.name not in known and id_ in older
    }
    has_journals = any(metric.source == "journal" for metric in recent)
    for id_ in _last_of_other_sources(db, project_id, journals=not has_journals):
        if id_ in older:
            listed = samples.list_metrics(db, caller, project_id=project_id, variants=[older[id_]])
            found |= {m: older[id_] for m in listed if m.name not in known and m.source != "measurement"}
    return ProjectMetrics(recent, found)


def gather_recent(
    db: Database, caller: Caller, *, project_id: int, metrics: Collection[str]
) -> RecentEvidence:
    """Gather the window's samples. For a metric that only older builds have, the last few of those are added."""
    window = window_of(db, caller, project_id=project_id)
    evidence = samples.gather(db, caller, project_id=project_id, metrics=metrics, variants=window.names)
    if window.is_whole:
        return RecentEvidence(evidence, "")
    lacking = set(metrics) - {sample.metric.name for sample in evidence.samples}
    older = metrics_of(db, caller, project_id=project_id).older if lacking else {}
    lasts = {name for metric, name in older.items() if metric.name in lacking}
    places = [place for place, name in enumerate(window.older) if name in lasts]
    if not places:
        return RecentEvidence(evidence, window.words)
    each = min(_BUILDS_FOR_A_METRIC, max(1, _MOST_OLDER_BUILDS // len(places)))
    added = {name for place in places for name in window.older[max(0, place + 1 - each) : place + 1]}
    old = samples.gather(db, caller, project_id=project_id, metrics=lacking, variants=added)
    joined = replace(
        evidence,
        variants=(*old.variants, *evidence.variants),
        samples=[*old.samples, *evidence.samples],
        runs=(*old.runs, *evidence.runs),
    )
    return RecentEvidence(joined, f"{window.words} and {count(len(added), 'older one')}")


def window_with(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    metric: str,
    scenario: str | None = None,
    before: str | None = None,
) -> BuildWindow:
    """Find the window of builds in which to look at one metric. In a long project, it is among those that have it."""
    window = window_of(db, caller, project_id=project_id, before=before)
    if window.is_whole:
        return window
    query = select(VariantRow.name).where(VariantRow.project_id == project_id, _has(metric, scenario))
    with db.read() as session:
        having = set(session.scalars(query))
    counted = [*window.older, *window.names, *window.newer]
    among = [name for name in counted if name in having]
    if among and is_journal_metric(metric):
        # A build that logged no event counts 0, though it has no journal.
        among = counted if among[-1] not in window.older else counted[: counted.index(among[-1]) + 1]
    if len(among) == len(counted):
        return window
    return window_of(db, caller, project_id=project_id, before=before, among=among)


def _has(metric: str, scenario: str | None) -> ColumnElement[bool]:
    runs = _OWN_RUNS if scenario is None else _OWN_RUNS.where(RunRow.scenario == scenario)
    measured = runs.join(SeriesRow).where(SeriesRow.metric == metric).exists()
    if is_journal_metric(metric):
        return _HAS_JOURNAL | measured
    if metric.startswith("rating."):
        rated = counting(RubricRow.key == metric.split(".")[1]).join(
            RubricRow, RubricRow.id == RatingRow.rubric_id
        )
        return VariantRow.id.in_(rated.with_only_columns(RatingRow.variant_id).correlate(None)) | measured
    if metric == SCORE.name:
        return exists().where(AttachedCellRow.variant_id == VariantRow.id) | measured
    return measured


def _last_measured(session: Session, variant_ids: Sequence[int]) -> dict[Metric, int]:
    """Find each measured metric of these variants, with the id of the last of them that has it."""
    described = (SeriesRow.metric, SeriesRow.type, SeriesRow.unit)
    query = (
        select(*described, func.max(RunRow.variant_id))
        .join_from(VariantRow, RunRow)
        .join(SeriesRow)
        .where(VariantRow.id.in_(variant_ids), ~VariantRow.left_out, ~VariantRow.hidden, _COUNTS)
        .group_by(*described)
        .order_by(func.min(SeriesRow.id))
    )
    return {Metric(name, type_, unit): id_ for name, type_, unit, id_ in session.execute(query)}


def _last_of_other_sources(db: Database, project_id: int, *, journals: bool) -> set[int]:
    """Find the last variant that has a sweep's cell, ratings under each rubric and, with `journals`, a journal."""
    own = (VariantRow.project_id == project_id, ~VariantRow.left_out, ~VariantRow.hidden)
    last = func.max(VariantRow.id)
    queries = [
        counting(*own).with_only_columns(last).group_by(RatingRow.rubric_id),
        select(last).join_from(VariantRow, AttachedCellRow).where(*own),
    ]
    with db.read() as session:
        found = {id_ for query in queries for id_ in session.scalars(query)}
    logged = by_blocks(db, project_id, _last_with_journal) if journals else []
    return {id_ for id_ in (*found, max(logged, default=0)) if id_}


def _last_with_journal(session: Session, variant_ids: Sequence[int]) -> int:
    counted = (VariantRow.id.in_(variant_ids), ~VariantRow.left_out, ~VariantRow.hidden)
    return session.scalar(select(func.max(VariantRow.id)).where(*counted, _HAS_JOURNAL)) or 0
