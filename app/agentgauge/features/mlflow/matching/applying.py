"""Saves a project's matching, undoes it, and moves MLflow runs over from another project."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Select, delete, func, select, update
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, check_role, project_for
from agentgauge.errors import BadInput, Conflict
from agentgauge.features.mlflow import nesting, placing
from agentgauge.features.mlflow.matching import guessing, sides
from agentgauge.features.mlflow.matching.rules import RUN_NAME, TASK, MatchedRun, Matching, matching_of
from agentgauge.features.runs import variants
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.tables.base import now
from agentgauge.store.tables.imports import RunHomeRow
from agentgauge.store.tables.mlflow import ArtifactRow, MatchingRow, MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.store.variants import hide_empty
from agentgauge.wording import count, nearest, quoted

_Runs = Sequence[tuple[RunRow, MlflowRunRow]]


def save(db: Database, caller: Caller, *, project_id: int, matching: Matching) -> None:
    """Read the project's MLflow runs by this matching, and those that follow."""
    check_role(db, caller, project_id=project_id)
    tasks = sides.others(db, project_id).tasks
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        runs = _runs_of(session, project_id)
        if not runs:
            raise Conflict(
                "No script has logged to this project through MLflow, so there is nothing to match."
            )
        described, logged = sides.script_runs(session, project_id)
        values = guessing.values_of(run.settings for run in described)
        matching = guessing.with_tasks(matching, values, logged, tasks)
        _check(matching, values, logged)
        if session.get(MatchingRow, project_id) is None:
            _remember_homes(runs)
        session.merge(MatchingRow(project_id=project_id, saved_at=now(), **asdict(matching)))
        _apply(session, runs, matching)
        _check_effect(session, project_id, matching, logged)
        activity.note(session, caller, project_id, f"matched {count(len(runs), 'run')} from MLflow")


def clear(db: Database, caller: Caller, *, project_id: int) -> None:
    """Read the project's MLflow runs as they were logged."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        session.execute(delete(MatchingRow).filter_by(project_id=project_id))
        _apply(session, _runs_of(session, project_id), None)
        activity.note(session, caller, project_id, "took back the matching of the runs from MLflow")


def move_runs(db: Database, caller: Caller, *, project_id: int, source_id: int) -> int:
    """Move another project's MLflow runs here, with their files and journals, and return how many.

    That project loses them, so it takes its owner.
    """
    with db.write() as session:
        # Always in one order, or two such moves could wait for each other.
        names = {
            id_: project_for(session, caller, id_, "write" if id_ == project_id else "own").name
            for id_ in sorted({project_id, source_id})
        }
        source = quoted(names[source_id])
        runs = _runs_of(session, source_id) if source_id != project_id else []
        if not runs:
            raise BadInput(f"{source} has no runs from MLflow to move here.", field="source")
        moving = select(RunRow.id).where(RunRow.project_id == source_id, sides.FROM_MLFLOW)
        _check_movable(session, moving, project_id, source)
        _apply(session, runs, None)
        connection = session.connection()
        connection.execute(delete(MatchingRow).filter_by(project_id=source_id))
        connection.execute(delete(RunHomeRow).where(RunHomeRow.run_id.in_(moving)))
        connection.execute(
            update(ArtifactRow).where(ArtifactRow.run_id.in_(moving)).values(project_id=project_id)
        )
        _carry(session, runs, project_id)
        if session.get(MatchingRow, project_id):
            _remember_homes(runs)
            _apply(session, runs, matching_of(session, project_id))
        deed = f"moved {count(len(runs), 'run')} from MLflow"
        activity.note(session, caller, project_id, f"{deed} here")
        activity.note(session, caller, source_id, f"{deed} to another project")
        return len(runs)


def _runs_of(session: Session, project_id: int) -> _Runs:
    query = select(RunRow, MlflowRunRow).join(MlflowRunRow).where(RunRow.project_id == project_id)
    return [(run, details) for run, details in session.execute(query.order_by(RunRow.id))]


def _remember_homes(runs: _Runs) -> None:
    for run, details in runs:
        details.home_variant_id, details.home_grouping = run.variant_id, details.grouping


def _apply(session: Session, runs: _Runs, matching: Matching | None) -> None:
    """Read one project's runs by a matching, or as logged. A variant that loses its runs is only hidden."""
    before = {run.variant_id: session.get_one(VariantRow, run.variant_id) for run, _ in runs}
    moves = {}
    for run, details in runs:
        nesting.inherit(session, run.project_id, details)
        read = MatchedRun(matching or Matching(), run.parameters, details)
        placing.label(session, run, read)
        # Among others, the runs of a variant that is left out would count again.
        if read.grouping != details.grouping and not (matching and before[run.variant_id].left_out):
            moves[run.id] = (run, read)
    newest = session.scalar(select(func.max(VariantRow.id))) or 0
    for run, read in list(moves.values()):
        if read.grouping == read.details.home_grouping:
            variant = session.get_one(VariantRow, read.details.home_variant_id)
            variant.hidden = False
        else:
            variant = placing.variant_for(session, run.project_id, read, leaving=moves)
        if variant.id > newest:  # It is dated by its first run, and so keeps its place in history.
            variant.date = min(variant.date, run.created_at)
        run.variant_id, read.details.grouping = variant.id, read.grouping
        del moves[run.id]
    if matching is None:
        for _, details in runs:
            details.home_variant_id = details.home_grouping = None
    session.flush()
    hide_empty(session, before)


def _check(matching: Matching, values: guessing.Values, logged: list[str]) -> None:
    roles = {"name_by": matching.name_by, "task_by": matching.task_by, "seed_by": matching.seed_by}
    for field, name in (*roles.items(), *(("ignored", name) for name in matching.ignored)):
        if name is not None and name not in values and (field, name) != ("task_by", RUN_NAME):
            raise BadInput(
                f"No run has the parameter {quoted(name)}.", hint=nearest(name, values), field=field
            )
    for task in matching.tasks.values():
        checked_name(task, "A task's name", "tasks")
    known = [*logged, *guessing.with_placeholder(logged, matching.tasks)]
    for wanted, own in matching.metrics.items():
        checked_name(wanted, "A metric's name", "metrics")
        if own not in known:
            raise BadInput(f"No run has logged {quoted(own)}.", hint=nearest(own, known), field="metrics")
        if TASK in wanted and TASK not in own and matching.task_by is None:
            raise BadInput(
                f"{quoted(wanted)} is measured on each task. Choose the parameter that names the task.",
                field="task_by",
            )


def _check_effect(session: Session, project_id: int, matching: Matching, logged: list[str]) -> None:
    """Refuse a name that every run has taken itself. Verdicts would read that series, and not the chosen one."""
    aliases = (
        select(SeriesRow.metric)
        .join(RunRow)
        .where(RunRow.project_id == project_id, SeriesRow.alias_of.is_not(None))
    )
    both = (logged, session.scalars(aliases.distinct()).all())
    taken, given = ({*names, *guessing.with_placeholder(names, matching.tasks.values())} for names in both)
    for wanted, own in matching.metrics.items():
        if wanted != own and wanted in taken - given:
            raise BadInput(
                f"The script logs {quoted(wanted)} itself, so that name cannot stand for {quoted(own)}.",
                hint="Rename the metric in the script or in the project's files.",
                field="metrics",
            )


def _check_movable(session: Session, moving: Select[int], project_id: int, source: str) -> None:
    of_variants = RatingRow.variant_id.in_(moving.with_only_columns(RunRow.variant_id))
    if session.scalar(select(RatingRow.id).where(RatingRow.run_id.in_(moving) | of_variants).limit(1)):
        raise Conflict(f"Runs of {source} have been rated, so they stay with their ratings.")
    keys = session.scalars(select(RunRow.key).where(RunRow.project_id == project_id))
    if not set(keys).isdisjoint(session.scalars(moving.with_only_columns(RunRow.key))):
        raise Conflict(f"This project already has runs of {source}: one came from an archive of the other.")


def _carry(session: Session, runs: _Runs, project_id: int) -> None:
    """Put each run in the project's variant that is named like its own, which is copied if there is none."""
    before = {run.variant_id: session.get_one(VariantRow, run.variant_id) for run, _ in runs}
    shown = set(variants.names_in(session, project_id))
    after = {id_: variants.ensure(session, project_id, old.name) for id_, old in before.items()}
    for id_, old in before.items():
        if old.name not in shown:
            for field in ("parameters", "date", "commit", "note", "left_out", "revision"):
                setattr(after[id_], field, getattr(old, field))
    for run, _ in runs:
        old, new = before[run.variant_id], after[run.variant_id]
        run.project_id, run.variant_id = project_id, new.id
        run.left_out |= old.left_out and not new.left_out
    session.flush()
    hide_empty(session, before)
