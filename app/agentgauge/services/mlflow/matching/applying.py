"""Saving a project's matching, taking it back, and fetching a script's runs from another project."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput, Conflict
from agentgauge.services import activity
from agentgauge.services.access import Caller, project_for
from agentgauge.services.checks import checked_name
from agentgauge.services.mlflow import placing
from agentgauge.services.mlflow.matching import guessing, kept, sides
from agentgauge.services.mlflow.matching.kept import Kept
from agentgauge.services.mlflow.matching.rules import TASK, Matching
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.imports import RunHomeRow
from agentgauge.store.tables.mlflow import ArtifactRow, MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow
from agentgauge.store.variants import hide_empty
from agentgauge.wording import count, nearest, quoted

_Runs = Sequence[tuple[RunRow, MlflowRunRow]]


def save(db: Database, caller: Caller, *, project_id: int, matching: Matching) -> None:
    """Read the project's MLflow runs so, and those that follow."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        runs = _runs(session, project_id)
        if not runs:
            raise Conflict(
                "No script has logged to this project through MLflow, so there is nothing to match."
            )
        described, logged = sides.script_runs(session, project_id)
        values = guessing.values_of(run.settings for run in described)
        matching = guessing.with_tasks(matching, values, logged, sides.others(session, project_id).tasks)
        _check(matching, values, logged)
        _place(session, runs, Kept(matching, now()))
        activity.note(session, caller, project_id, f"matched {count(len(runs), 'run')} from MLflow")


def clear(db: Database, caller: Caller, *, project_id: int) -> None:
    """Read the project's MLflow runs as they were logged."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        _place(session, _runs(session, project_id), Kept())
        activity.note(session, caller, project_id, "took back the matching of the runs from MLflow")


def fetch(db: Database, caller: Caller, *, project_id: int, source_id: int) -> int:
    """Move another project's MLflow runs here, with their files and journals. Returns how many."""
    with db.write() as session:
        # Always in one order, or two such moves could wait for each other.
        names = {
            id_: project_for(session, caller, id_, "write").name for id_ in sorted({project_id, source_id})
        }
        runs = _runs(session, source_id) if source_id != project_id else []
        if not runs:
            raise BadInput(
                f"{quoted(names[source_id])} has no runs from MLflow to move here.", field="source"
            )
        moving = select(RunRow.id).where(RunRow.project_id == source_id, sides.from_mlflow())
        if session.scalar(select(RatingRow.id).where(RatingRow.run_id.in_(moving)).limit(1)):
            raise Conflict(
                f"Runs of {quoted(names[source_id])} have been rated, so they stay with their ratings."
            )
        model, connection = kept.of_project(session, project_id), session.connection()
        connection.execute(delete(RunHomeRow).where(RunHomeRow.run_id.in_(moving)))
        connection.execute(
            update(ArtifactRow).where(ArtifactRow.run_id.in_(moving)).values(project_id=project_id)
        )
        for run, details in runs:
            run.project_id, details.grouping = project_id, ""
        _place(session, runs, model)
        deed = f"moved {count(len(runs), 'run')} from MLflow"
        activity.note(session, caller, project_id, f"{deed} here")
        activity.note(session, caller, source_id, f"{deed} to another project")
        return len(runs)


def _runs(session: Session, project_id: int) -> _Runs:
    query = select(RunRow, MlflowRunRow).join(MlflowRunRow).where(RunRow.project_id == project_id)
    return [(run, details) for run, details in session.execute(query.order_by(RunRow.id))]


def _place(session: Session, runs: _Runs, model: Kept) -> None:
    """A variant that is made for these runs is dated by its first, and so keeps its place in history."""
    started, before = now(), {run.variant_id for run, _ in runs}
    for _, details in runs:
        kept.adopt(details, model)
    leaving = {
        run.id for run, details in runs if placing.grouping(details.tags, run.parameters) != details.grouping
    }
    for run, details in runs:
        placing.place(session, run, details, leaving)
        leaving.discard(run.id)
        if (variant := session.get_one(VariantRow, run.variant_id)).date >= started:
            variant.date = run.created_at
    session.flush()
    hide_empty(session, before)


def _check(matching: Matching, values: dict[str, list[str]], logged: list[str]) -> None:
    roles = {"name_by": matching.name_by, "task_by": matching.task_by, "seed_by": matching.seed_by}
    for field, name in (*roles.items(), *(("ignored", name) for name in matching.ignored)):
        if name is not None and name not in values:
            raise BadInput(f"No run has the parameter {quoted(name)}.{nearest(name, values)}", field=field)
    for task in matching.tasks.values():
        checked_name(task, "A task's name", "tasks")
    known = [*logged, *guessing.with_placeholder(logged, matching.tasks)]
    for wanted, own in matching.metrics.items():
        checked_name(wanted, "A metric's name", "metrics")
        if own not in known:
            raise BadInput(f"No run has logged {quoted(own)}.{nearest(own, known)}", field="metrics")
        if TASK in wanted and TASK not in own and matching.task_by is None:
            raise BadInput(
                f"{quoted(wanted)} is measured on each task. Choose the parameter that names the task.",
                field="task_by",
            )
