"""The two sides of a matching: the runs that scripts logged through MLflow, and a project's others."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from agentgauge.features.mlflow.matching.rules import MatchedRun, Matching
from agentgauge.store.nesting import IS_NO_ATTEMPT
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow

# A metric's name and a scenario. Runs are compared where they have one in common.
Measure = tuple[str, str | None]

FROM_MLFLOW = exists().where(MlflowRunRow.run_id == RunRow.id)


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


def counting(project_id: int) -> list[ColumnElement[bool]]:
    """Return the conditions on runs, joined with their variants, that count in verdicts."""
    return [
        RunRow.project_id == project_id,
        ~RunRow.hidden,
        ~RunRow.left_out,
        ~VariantRow.left_out,
        ~IS_NO_ATTEMPT,
    ]


def others(session: Session, project_id: int) -> OtherRuns:
    runs = select(RunRow.id).join(VariantRow).where(*counting(project_id), ~FROM_MLFLOW)
    measured = runs.join(SeriesRow).with_only_columns(SeriesRow.metric, RunRow.scenario)
    measured = measured.group_by(SeriesRow.metric, RunRow.scenario).order_by(func.min(SeriesRow.id))
    measures = [(metric, scenario) for metric, scenario in session.execute(measured)]
    named = runs.with_only_columns(VariantRow.name).group_by(VariantRow.id).order_by(VariantRow.id)
    tasks = {scenario for _, scenario in measures if scenario}
    if not tasks:
        names = runs.with_only_columns(RunRow.name).where(RunRow.name.contains("/")).distinct()
        # A run that was put in another variant has the name "mat: tiny-4ag/seed_0".
        starts = {name.rpartition("/")[0].rpartition(": ")[2] for name in session.scalars(names)}
        tasks = {task for task in starts if any(metric.startswith(f"{task}/") for metric, _ in measures)}
    return OtherRuns(list(session.scalars(named)), measures, sorted(tasks))


def script_runs(session: Session, project_id: int) -> tuple[list[ScriptRun], list[str]]:
    """Return the runs, oldest first, and the names that their metrics were logged under."""
    runs = select(RunRow.id).join_from(RunRow, VariantRow).join_from(RunRow, MlflowRunRow)
    runs = runs.where(*counting(project_id))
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
    session: Session, project_id: int, *where: ColumnElement[bool]
) -> dict[str, set[Measure]]:
    """Return what each variant's MLflow runs have measured, under either name."""
    query = (
        select(VariantRow.name, SeriesRow.metric, RunRow.scenario)
        .join_from(VariantRow, RunRow)
        .join(SeriesRow)
    )
    found: defaultdict[str, set[Measure]] = defaultdict(set)
    for variant, metric, scenario in session.execute(
        query.where(*counting(project_id), FROM_MLFLOW, *where).distinct()
    ):
        found[variant].add((metric, scenario))
    return found
