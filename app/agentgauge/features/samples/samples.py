"""A project's evidence, from every source, as scoring takes it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.orm import aliased

from agentgauge.access.roles import Caller, project_for
from agentgauge.features.journals import samples as journals
from agentgauge.features.journals.runs import whole_runs
from agentgauge.features.matches import samples as matches
from agentgauge.features.ratings import samples as ratings
from agentgauge.features.runs import samples as series
from agentgauge.features.runs.runs import unit_columns, unit_of
from agentgauge.features.runs.samples import SampleScope, SampleSource
from agentgauge.features.samples.windows import roster_of, window_in
from agentgauge.features.sweeps import samples as sweeps
from agentgauge.records.samples import Evidence, Unit
from agentgauge.records.series import Metric
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database, batches
from agentgauge.store.nesting import IS_NO_ATTEMPT
from agentgauge.store.tables.projects import NestingRow, RunRow

SOURCES: tuple[SampleSource, ...] = (series, journals, ratings, sweeps)

# Each nested run with each run above it that has a seed, the nearest last.
_PARENT = aliased(RunRow)
_SEEDED_PARENTS = (
    select(
        NestingRow.run_id,
        _PARENT.seed,
        _PARENT.state,
        (_PARENT.seed != RunRow.seed).label("other_seed"),
        (_PARENT.variant_id == RunRow.variant_id).label("same_variant"),
    )
    .join_from(NestingRow, RunRow, RunRow.id == NestingRow.run_id)
    .join(_PARENT, _PARENT.id == NestingRow.ancestor_id)
    .where(_PARENT.seed.is_not(None))
    .order_by(_PARENT.id)
)


def gather(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    metrics: Collection[str],
    variants: Collection[str] | None = None,
) -> Evidence:
    """Gather the samples of these metrics: for the named variants, or else for the project's window of builds."""
    return gather_by_id(db, caller, project_id, metrics, _chosen(db, caller, project_id, variants))


def gather_by_id(
    db: Database,
    caller: Caller,
    project_id: int,
    metrics: Collection[str],
    variants: Mapping[int, str],
    *,
    is_part: bool = False,
) -> Evidence:
    """Gather the samples of variants from the project's roster, for services that have checked the caller."""
    scope = replace(_scope(db, caller, project_id, variants), is_part=is_part)
    wanted = frozenset(metrics)
    return Evidence(
        variants=tuple(scope.variants.values()),
        samples=[samples for source in SOURCES for samples in source.samples(db, scope, wanted)],
        runs=tuple(unit for id_, unit in scope.runs.items() if unit.key == str(id_)),
        lookup=series.StoredLookup(db),
        matches=matches.source_of(db, caller, project_id, wanted),
    )


def for_tree(
    db: Database, caller: Caller, *, project_id: int, tree: Tree, variants: Collection[str] | None
) -> tuple[Evidence, list[str]]:
    """Gather what the tree needs of these variants, or of the window. If a metric is absent, also list the names."""
    evidence = gather(db, caller, project_id=project_id, metrics=tree.metrics, variants=variants)
    if tree.metrics <= {sample.metric.name for sample in evidence.samples}:
        return evidence, []
    return evidence, [metric.name for metric in list_metrics(db, caller, project_id=project_id)]


def list_metrics(
    db: Database, caller: Caller, *, project_id: int, variants: Collection[str] | None = None
) -> list[Metric]:
    """List everything that a tree could name in these variants, or else in the project's window of builds."""
    scope = _scope(db, caller, project_id, _chosen(db, caller, project_id, variants))
    sampled = [metric for source in SOURCES for metric in source.metrics(db, scope)]
    return [*sampled, *matches.metrics(db, caller, project_id)]


def _chosen(db: Database, caller: Caller, project_id: int, names: Collection[str] | None) -> dict[int, str]:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
    roster = roster_of(db, project_id)
    return roster.named(window_in(db, roster).names if names is None else names)


def _scope(db: Database, caller: Caller, project_id: int, variants: Mapping[int, str]) -> SampleScope:
    query = select(*unit_columns(db), RunRow.variant_id).where(
        ~RunRow.hidden, ~RunRow.left_out, ~IS_NO_ATTEMPT
    )
    runs: list[Row[*tuple[Any, ...]]] = []
    parents: list[Row[*tuple[Any, ...]]] = []
    with db.read() as session:
        for ids in batches(variants):
            runs += session.execute(query.where(RunRow.variant_id.in_(ids)))
            parents += session.execute(_SEEDED_PARENTS.where(RunRow.variant_id.in_(ids)))
    units = {run[0]: unit_of(variants[owner], *run) for *run, owner in sorted(runs, key=itemgetter(0))}
    units = _with_crashed_trainings(_under_outer_seeds(units, parents), parents)
    return SampleScope(caller, project_id, variants, whole_runs(db, project_id, units))


def _with_crashed_trainings(
    units: dict[int, Unit], parents: Sequence[Row[*tuple[Any, ...]]]
) -> dict[int, Unit]:
    """Count as crashed the evaluations of a crashed training, which is a parent with a seed in their own variant."""
    crashed = {each.run_id for each in parents if each.state == "crashed" and each.same_variant}
    return units | {id_: replace(units[id_], state="crashed") for id_ in crashed & units.keys()}


def _under_outer_seeds(units: dict[int, Unit], parents: Sequence[Row[*tuple[Any, ...]]]) -> dict[int, Unit]:
    """Give nested runs their parents' seeds in place of their own, in each variant where those seeds differ.

    Five evaluations of each of three trainings are three pieces of evidence.
    """
    nearest = {each.run_id: each.seed for each in parents if each.other_seed and each.run_id in units}
    seeds = defaultdict(set)
    for id_, seed in nearest.items():
        seeds[units[id_].variant].add(seed)
    return units | {
        id_: replace(units[id_], pairing=seed)
        for id_, seed in nearest.items()
        if len(seeds[units[id_].variant]) > 1
    }
