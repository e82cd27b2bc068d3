"""Saving a project's matching, and taking it back."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, Conflict
from agentgauge.features.mlflow import placing
from agentgauge.features.mlflow.matching import guessing, kept, sides
from agentgauge.features.mlflow.matching.kept import Home, Kept
from agentgauge.features.mlflow.matching.rules import RUN_NAME, TASK, Matching
from agentgauge.features.runs import variants
from agentgauge.store.checks import checked_name
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.variants import hide_empty
from agentgauge.wording import count, nearest, quoted

Runs = Sequence[tuple[RunRow, MlflowRunRow]]


def save(db: Database, caller: Caller, *, project_id: int, matching: Matching) -> None:
    """Read the project's MLflow runs so, and those that follow."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        runs = runs_of(session, project_id)
        if not runs:
            raise Conflict(
                "No script has logged to this project through MLflow, so there is nothing to match."
            )
        described, logged = sides.script_runs(session, project_id)
        values = guessing.values_of(run.settings for run in described)
        matching = guessing.with_tasks(matching, values, logged, sides.others(session, project_id).tasks)
        _check(matching, values, logged)
        apply(session, runs, Kept(matching, now()))
        activity.note(session, caller, project_id, f"matched {count(len(runs), 'run')} from MLflow")


def clear(db: Database, caller: Caller, *, project_id: int) -> None:
    """Read the project's MLflow runs as they were logged."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        apply(session, runs_of(session, project_id), Kept())
        activity.note(session, caller, project_id, "took back the matching of the runs from MLflow")


def runs_of(session: Session, project_id: int) -> Runs:
    query = select(RunRow, MlflowRunRow).join(MlflowRunRow).where(RunRow.project_id == project_id)
    return [(run, details) for run, details in session.execute(query.order_by(RunRow.id))]


def apply(session: Session, runs: Runs, model: Kept) -> None:
    """Read one project's runs by `model`. Variants that lose their runs are only hidden, so it can be undone."""
    before = {run.variant_id: session.get_one(VariantRow, run.variant_id) for run, _ in runs}
    moves = []
    for run, details in runs:
        variant, was = before[run.variant_id], kept.of(details.tags)
        home = was.home if was.saved_at else Home(variant.name, details.grouping)
        kept.adopt(details, model, home if model.saved_at else None)
        placing.read_anew(session, run, details)
        # Among others, the runs of a variant that is left out would count again.
        stays = variant.left_out and model.saved_at
        if not stays and placing.grouping(details.tags, run.parameters) != details.grouping:
            moves.append((run, details, home))
    _move(session, moves)
    session.flush()
    hide_empty(session, before)


def _move(session: Session, moves: Sequence[tuple[RunRow, MlflowRunRow, Home | None]]) -> None:
    """A variant that is made for these runs is dated by its first, and so keeps its place in history."""
    leaving = {run.id for run, _, _ in moves}
    newest = session.scalar(select(func.max(VariantRow.id))) or 0
    for run, details, home in moves:
        group = placing.grouping(details.tags, run.parameters)
        if home is not None and home.grouping == group:
            variant = variants.ensure(session, run.project_id, home.variant)
        else:
            variant = placing.variant_for(session, run.project_id, details.tags, run.parameters, leaving)
        if variant.id > newest:
            variant.date = min(variant.date, run.created_at)
        run.variant_id, details.grouping = variant.id, group
        leaving.discard(run.id)


def _check(matching: Matching, values: dict[str, list[str]], logged: list[str]) -> None:
    roles = {"name_by": matching.name_by, "task_by": matching.task_by, "seed_by": matching.seed_by}
    for field, name in (*roles.items(), *(("ignored", name) for name in matching.ignored)):
        if name is not None and name not in values and (field, name) != ("task_by", RUN_NAME):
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
