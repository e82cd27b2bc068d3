"""Moving a script's runs over from the project that their experiment's name made."""

from sqlalchemy import Select, delete, select, update
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, Conflict
from agentgauge.features.mlflow.matching import applying, kept, sides
from agentgauge.features.mlflow.matching.applying import Runs
from agentgauge.features.mlflow.matching.kept import Kept
from agentgauge.features.runs import variants
from agentgauge.store.database import Database
from agentgauge.store.tables.imports import RunHomeRow
from agentgauge.store.tables.mlflow import ArtifactRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow
from agentgauge.store.variants import hide_empty
from agentgauge.wording import count, quoted


def fetch(db: Database, caller: Caller, *, project_id: int, source_id: int) -> int:
    """Move another project's MLflow runs here, with their files and journals. Returns how many.

    That project loses them, so it takes its owner.
    """
    with db.write() as session:
        # Always in one order, or two such moves could wait for each other.
        names = {
            id_: project_for(session, caller, id_, "write" if id_ == project_id else "own").name
            for id_ in sorted({project_id, source_id})
        }
        source = quoted(names[source_id])
        runs = applying.runs_of(session, source_id) if source_id != project_id else []
        if not runs:
            raise BadInput(f"{source} has no runs from MLflow to move here.", field="source")
        moving = select(RunRow.id).where(RunRow.project_id == source_id, sides.from_mlflow())
        _check_free(session, moving, project_id, source)
        model, connection = kept.of_project(session, project_id), session.connection()
        applying.apply(session, runs, Kept())
        connection.execute(delete(RunHomeRow).where(RunHomeRow.run_id.in_(moving)))
        connection.execute(
            update(ArtifactRow).where(ArtifactRow.run_id.in_(moving)).values(project_id=project_id)
        )
        _carry(session, runs, project_id)
        applying.apply(session, runs, model)
        deed = f"moved {count(len(runs), 'run')} from MLflow"
        activity.note(session, caller, project_id, f"{deed} here")
        activity.note(session, caller, source_id, f"{deed} to another project")
        return len(runs)


def _check_free(session: Session, moving: Select[int], project_id: int, source: str) -> None:
    of_variants = RatingRow.variant_id.in_(moving.with_only_columns(RunRow.variant_id))
    if session.scalar(select(RatingRow.id).where(RatingRow.run_id.in_(moving) | of_variants).limit(1)):
        raise Conflict(f"Runs of {source} have been rated, so they stay with their ratings.")
    keys = session.scalars(select(RunRow.key).where(RunRow.project_id == project_id))
    if not set(keys).isdisjoint(session.scalars(moving.with_only_columns(RunRow.key))):
        raise Conflict(f"This project already has runs of {source}: one came from an archive of the other.")


def _carry(session: Session, runs: Runs, project_id: int) -> None:
    """Put each run in the project's variant that is named like its own, which is copied if there is none."""
    before = {run.variant_id: session.get_one(VariantRow, run.variant_id) for run, _ in runs}
    shown = set(session.scalars(variants.shown(project_id).with_only_columns(VariantRow.name)))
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
