"""The two sides of a matching: the runs that scripts logged through MLflow, and a project's others."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from agentgauge.features.mlflow.matching.rules import MatchedRun, Matching
from agentgauge.store.blocks import by_blocks
from agentgauge.store.database import Database
from agentgauge.store.nesting import IS_NO_ATTEMPT
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow

# A metric's name and a scenario. Runs are compared where they have one in common.
Measure = tuple[str, str | None]

FROM_MLFLOW = exists().where(MlflowRunRow.run_id == RunRow.id)
_COUNTS = (~RunRow.hidden, ~RunRow.left_out, ~VariantRow.left_out, ~IS_NO_ATTEMPT)


@dataclass(frozen=True, slots=True)
class OtherRuns:
    """The project's runs that did not come through MLflow.

    `tasks` are their scenarios or, from marl-eval, what starts the names of their runs and metrics.
    """

    variants: list[str]
    measures: list[Measure]
    tasks: list[str]

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(metric for metric, _ in self.measures))


@dataclass(frozen=True, slots=True)
class ScriptRun:
    variant: str
    seed: str | None
    settings: dict[str, str]


def counting(project_id: int, builds: Collection[str] | None = None) -> list[ColumnElement[bool]]:
    """Return the conditions on runs, joined with their variants, that count in verdicts: of `builds`, or of all."""
    named = [] if builds is None else [VariantRow.name.in_(builds)]
    return [VariantRow.project_id == project_id, *named, *_COUNTS]


def others(db: Database, project_id: int) -> OtherRuns:
    blocks = by_blocks(db, project_id, _others_in)
    measures = list(dict.fromkeys(measure for block in blocks for measure in block.measures))
    tasks = {scenario for _, scenario in measures if scenario}
    if not tasks:
        starts = {start for block in blocks for start in block.tasks}
        tasks = {task for task in starts if any(metric.startswith(f"{task}/") for metric, _ in measures)}
    return OtherRuns([name for block in blocks for name in block.variants], measures, sorted(tasks))


def _others_in(session: Session, variant_ids: Sequence[int]) -> OtherRuns:
    """Describe some variants' other runs. Here, `tasks` are all that starts a run's name."""
    runs = select(RunRow.id).join(VariantRow).where(VariantRow.id.in_(variant_ids), *_COUNTS, ~FROM_MLFLOW)
    measured = runs.join(SeriesRow).with_only_columns(SeriesRow.metric, RunRow.scenario)
    measured = measured.group_by(SeriesRow.metric, RunRow.scenario).order_by(func.min(SeriesRow.id))
    named = runs.with_only_columns(VariantRow.name).group_by(VariantRow.id).order_by(VariantRow.id)
    names = runs.with_only_columns(RunRow.name).where(RunRow.name.contains("/")).distinct()
    # A run that was put in another variant has the name "mat: tiny-4ag/seed_0".
    starts = {name.rpartition("/")[0].rpartition(": ")[2] for name in session.scalars(names)}
    measures = [(metric, scenario) for metric, scenario in session.execute(measured)]
    return OtherRuns(list(session.scalars(named)), measures, sorted(starts))


def script_variants(db: Database, project_id: int) -> list[str]:
    """List the variants that count and have a run from MLflow."""
    return [name for block in by_blocks(db, project_id, _script_variants_in) for name in block]


def _script_variants_in(session: Session, variant_ids: Sequence[int]) -> list[str]:
    has_run = select(RunRow.id).join(MlflowRunRow).where(RunRow.variant_id == VariantRow.id, ~RunRow.hidden)
    counted = VariantRow.id.in_(variant_ids), ~VariantRow.left_out, ~VariantRow.hidden
    return list(session.scalars(select(VariantRow.name).where(*counted, has_run.exists())))


def script_runs(
    session: Session, project_id: int, builds: Collection[str] | None = None
) -> tuple[list[ScriptRun], list[str]]:
    """Return the runs, oldest first, and the names that their metrics were logged under."""
    runs = select(RunRow.id).join_from(RunRow, VariantRow).join_from(RunRow, MlflowRunRow)
    runs = runs.where(*counting(project_id, builds))
    described = runs.add_columns(VariantRow.name, RunRow.seed, RunRow.parameters, MlflowRunRow)
    found = [
        ScriptRun(variant, seed, MatchedRun(Matching(), parameters, details).settings)
        for _, variant, seed, parameters, details in session.execute(described.order_by(RunRow.id))
    ]
    logged = (
        runs.join_from(RunRow, SeriesRow)
        .with_only_columns(SeriesRow.metric)
        .where(SeriesRow.alias_of.is_(None))
    )
    return found, list(session.scalars(logged.group_by(SeriesRow.metric).order_by(func.min(SeriesRow.id))))


def script_measures(
    session: Session, project_id: int, builds: Collection[str], *where: ColumnElement[bool]
) -> dict[str, set[Measure]]:
    """Return what each of these variants' MLflow runs have measured, under either name."""
    query = (
        select(VariantRow.name, SeriesRow.metric, RunRow.scenario)
        .join_from(VariantRow, RunRow)
        .join(SeriesRow)
    )
    found: defaultdict[str, set[Measure]] = defaultdict(set)
    for variant, metric, scenario in session.execute(
        query.where(*counting(project_id, builds), FROM_MLFLOW, *where).distinct()
    ):
        found[variant].add((metric, scenario))
    return found
