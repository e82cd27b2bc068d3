"""A project's evidence, from every source, as scoring takes it."""

from collections.abc import Collection

from sqlalchemy import select

from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import NotFound
from agentgauge.features.journals import samples as journals
from agentgauge.features.journals.runs import whole_runs
from agentgauge.features.ratings import samples as ratings
from agentgauge.features.runs import samples as series
from agentgauge.features.runs.runs import unit_columns, unit_of
from agentgauge.features.runs.samples import SampleScope, SampleSource
from agentgauge.features.runs.variants import in_order, shown
from agentgauge.features.sweeps import samples as sweeps
from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.wording import listing, quoted

SOURCES: tuple[SampleSource, ...] = (series, journals, ratings, sweeps)


def gather(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    metrics: Collection[str],
    variants: Collection[str] | None = None,
) -> Evidence:
    """Gather the samples of these metrics: for the named variants, or for all that are not left out."""
    scope = _scope(db, caller, project_id, variants)
    wanted = frozenset(metrics)
    return Evidence(
        variants=tuple(scope.variants.values()),
        samples=[samples for source in SOURCES for samples in source.samples(db, scope, wanted)],
        runs=tuple(unit for id_, unit in scope.runs.items() if unit.key == str(id_)),
        lookup=series.StoredLookup(db),
    )


def for_tree(
    db: Database, caller: Caller, *, project_id: int, tree: Tree, variants: Collection[str] | None
) -> tuple[Evidence, list[str]]:
    """Gather what the tree needs of these variants, or of all. If a metric is absent, also list all metrics' names."""
    metrics = tree.metrics
    evidence = gather(db, caller, project_id=project_id, metrics=metrics, variants=variants)
    if metrics <= {sample.metric.name for sample in evidence.samples}:
        return evidence, []
    return evidence, [metric.name for metric in list_metrics(db, caller, project_id=project_id)]


def list_metrics(db: Database, caller: Caller, *, project_id: int) -> list[Metric]:
    """List everything that a tree of this project could name."""
    scope = _scope(db, caller, project_id, None)
    return [metric for source in SOURCES for metric in source.metrics(db, scope)]


def _scope(db: Database, caller: Caller, project_id: int, names: Collection[str] | None) -> SampleScope:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        columns = (VariantRow.id, VariantRow.name, VariantRow.left_out)
        known = in_order(session, project_id, session.execute(shown(project_id).with_only_columns(*columns)))
        runs = session.execute(
            select(RunRow.variant_id, *unit_columns(db))
            .where(RunRow.project_id == project_id, ~RunRow.hidden, ~RunRow.left_out)
            .order_by(RunRow.id)
        ).all()
    if names is None:
        variants = {id_: name for id_, name, left_out in known if not left_out}
    else:
        variants = {id_: name for id_, name, _ in known if name in names}
        if missing := set(names) - set(variants.values()):
            choices = listing((quoted(name) for _, name, _ in known), most=20) or "none"
            raise NotFound(
                f"This project has no variant {quoted(min(missing))}. It has {choices}.", field="variant"
            )
    units = {run[0]: unit_of(variants[owner], *run) for owner, *run in runs if owner in variants}
    return SampleScope(caller, project_id, variants, whole_runs(db, project_id, units))
