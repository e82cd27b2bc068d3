"""Tells whether a project's MLflow runs can be compared with its others, and offers a matching."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, allows, project_for, role_in, visible
from agentgauge.features.mlflow.matching import guessing, sides
from agentgauge.features.mlflow.matching.rules import SAMPLED_TASK, Matching, matching_of
from agentgauge.features.mlflow.matching.sides import Measure, OtherRuns, ScriptRun
from agentgauge.features.samples.windows import window_of
from agentgauge.features.trees import trees
from agentgauge.store.database import Database
from agentgauge.store.tables.mlflow import MatchingRow, MlflowRunRow
from agentgauge.store.tables.projects import ProjectRow, RunRow, VariantRow
from agentgauge.wording import listing, quoted

_MOST_ELSEWHERE = 5


@dataclass(frozen=True, slots=True)
class ScriptVariant:
    """A variant of MLflow runs. It has `compared` of the `of` metrics that matter, each counted once a scenario."""

    name: str
    runs: int
    seeds: int
    compared: int
    of: int


@dataclass(frozen=True, slots=True)
class WantedMetric:
    """A metric of the project's other runs. It is `scored` if the project's tree reads it."""

    name: str
    scored: bool


@dataclass(frozen=True, slots=True)
class MlflowProject:
    """Another project, which holds only runs from MLflow."""

    id: int
    name: str
    runs: int


@dataclass(frozen=True, slots=True)
class MatchingReport:
    """Says whether a project's MLflow runs are `comparable` with its others, and how they might be matched.

    `matching` is the project's if one was `saved`, and else a guess.
    `parameters`, with their values, and `logged` are the script's. `tasks` and `wanted` are the other runs'.
    In a long project, the script's side is that of its newest variants, and leaves out `older_variants`.
    """

    finding: str
    comparable: bool
    matching: Matching
    saved: bool
    variants: list[ScriptVariant]
    parameters: dict[str, list[str]]
    logged: list[str]
    tasks: list[str]
    wanted: list[WantedMetric]
    elsewhere: list[MlflowProject]
    older_variants: int


def survey(db: Database, caller: Caller, *, project_id: int) -> MatchingReport:
    scored = _scored(db, caller, project_id)
    others = sides.others(db, project_id)
    window = window_of(db, caller, project_id=project_id, among=sides.script_variants(db, project_id))
    with db.read() as session:
        saved = session.get(MatchingRow, project_id) is not None
        matching = matching_of(session, project_id)
        runs, logged = sides.script_runs(session, project_id, window.names)
        measures = sides.script_measures(session, project_id, window.names)
        elsewhere = _elsewhere(session, caller, project_id)
    settings, wanted = [run.settings for run in runs], _wanted(others, scored)
    values = guessing.values_of(settings)
    if saved:
        matching = guessing.with_tasks(matching, values, logged, others.tasks)
    else:
        matching = guessing.guess(settings, logged, others.tasks, [each.name for each in wanted])
    variants = _variants(runs, measures, _that_matter(others, scored))
    apart = [each.name for each in variants if each.of and not each.compared]
    split = None if saved else _splitting(values, others)
    covers = "" if window.is_whole else f" This covers {window.words} from MLflow."
    return MatchingReport(
        finding=(_mismatch(apart, split, others) or _all_is_well(variants, others)) + covers,
        comparable=not (apart or split),
        matching=matching,
        saved=saved,
        variants=variants,
        parameters=values,
        logged=guessing.with_placeholder(logged, matching.tasks),
        tasks=others.tasks,
        wanted=wanted,
        elsewhere=elsewhere,
        older_variants=len(window.older),
    )


def notice(db: Database, caller: Caller, *, project_id: int) -> str | None:
    """Tell an editor what keeps the runs that have come since the last matching from being compared."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        if not allows(role_in(session, caller, project_id) or "viewer", "write"):
            return None
    if not (scripted := sides.script_variants(db, project_id)):
        return None
    others = sides.others(db, project_id)
    builds = window_of(db, caller, project_id=project_id, among=scripted).names
    with db.read() as session:
        saved_at = session.scalar(select(MatchingRow.saved_at).filter_by(project_id=project_id))
        new = [RunRow.state == "finished", *([RunRow.created_at > saved_at] if saved_at else [])]
        measures = sides.script_measures(session, project_id, builds, *new) if others.measures else {}
        shared = (
            select(VariantRow.parameters).filter_by(project_id=project_id).where(VariantRow.name.in_(builds))
        )
        split = None if saved_at else _splitting(guessing.values_of(session.scalars(shared)), others)
    matter = _that_matter(others, _scored(db, caller, project_id)) if measures else set()
    return _mismatch([name for name, found in measures.items() if found.isdisjoint(matter)], split, others)


def _scored(db: Database, caller: Caller, project_id: int) -> Collection[str]:
    stored = trees.of_project(db, caller, project_id=project_id)
    return stored.tree.metrics if stored else ()


def _that_matter(others: OtherRuns, scored: Collection[str]) -> set[Measure]:
    """Return what the other runs have of the tree's metrics; without any, all that they have."""
    return {measure for measure in others.measures if measure[0] in scored} or set(others.measures)


def _wanted(others: OtherRuns, scored: Collection[str]) -> list[WantedMetric]:
    """List the other runs' metrics, first those that the tree reads."""
    read = guessing.with_placeholder((name for name in others.metrics if name in scored), others.tasks)
    names = dict.fromkeys([*read, *guessing.with_placeholder(others.metrics, others.tasks)])
    return [WantedMetric(name, name in read) for name in names]


def _variants(
    runs: Sequence[ScriptRun], measures: dict[str, set[Measure]], matter: set[Measure]
) -> list[ScriptVariant]:
    seeds = defaultdict(list)
    for run in runs:
        seeds[run.variant].append(run.seed)
    return [
        ScriptVariant(name, len(own), len(set(own) - {None}), len(measures[name] & matter), len(matter))
        for name, own in seeds.items()
    ]


def _splitting(values: guessing.Values, others: OtherRuns) -> str | None:
    """Find the parameter that makes a variant of each task, if one does."""
    task_by = guessing.task_parameter(values, others.tasks)
    splits = task_by and task_by not in ("scenario", SAMPLED_TASK) and len(values[task_by]) > 1
    return task_by if splits else None


def _mismatch(apart: Sequence[str], split: str | None, others: OtherRuns) -> str | None:
    by_task = f"each value of their parameter {quoted(split)} has become a variant of its own"
    if not apart:
        return f"The runs from MLflow are split up: {by_task}." if split else None
    named = "they name their metrics or tasks otherwise"
    whose = "The runs from MLflow" if split else f"The runs of {listing(map(quoted, apart), most=3)}"
    why = f"{named}, and {by_task}" if split else named
    return f"{whose} cannot be compared with {listing(others.variants, most=3)} yet: {why}."


def _all_is_well(variants: Sequence[ScriptVariant], others: OtherRuns) -> str:
    if not variants:
        return "No script has logged to this project through MLflow yet."
    names = listing((each.name for each in variants), most=3)
    beside = f", and can be compared with {listing(others.variants, most=3)}" if others.measures else ""
    return f"The runs from MLflow make up {names}{beside}."


def _elsewhere(session: Session, caller: Caller, project_id: int) -> list[MlflowProject]:
    """List the caller's other projects that hold only MLflow runs, first those that were logged to last."""
    mixed = exists().where(RunRow.project_id == ProjectRow.id, ~RunRow.hidden, ~sides.FROM_MLFLOW)
    logged = select(RunRow.project_id, func.count().label("runs"), func.max(RunRow.id).label("last"))
    counted = logged.select_from(MlflowRunRow).join(RunRow).group_by(RunRow.project_id).subquery()
    query = (
        select(ProjectRow.id, ProjectRow.name, counted.c.runs)
        .join(counted, counted.c.project_id == ProjectRow.id)
        .where(visible(caller), ProjectRow.deleted_at.is_(None), ProjectRow.id != project_id, ~mixed)
        .order_by(counted.c.last.desc())
    )
    found = (MlflowProject(*row) for row in session.execute(query.limit(_MOST_ELSEWHERE)).all())
    return [each for each in found if allows(role_in(session, caller, each.id) or "viewer", "own")]
