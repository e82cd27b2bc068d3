"""Keeps nested runs in step with their parents, which may log their parameters or be named as parents at any time."""

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from agentgauge.features.mlflow import places
from agentgauge.features.mlflow.matching.rules import MatchedRun, Matching
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import NestingRow, RunRow

PARENT = "mlflow.parentRunId"

# MLflow's id for a run is our id, in this many digits, and then its key. Only the key outlasts an archive.
_ID_DIGITS = 8
_RUNS = select(RunRow, MlflowRunRow).join(MlflowRunRow)

Run = tuple[RunRow, MlflowRunRow]


def ancestors_of(session: Session, project_id: int, details: MlflowRunRow) -> list[Run]:
    """Follow the tags that name parents in this project, nearest first. A circle ends where it closes."""
    found: dict[int, Run] = {}
    tags = details.tags
    while key := tags.get(PARENT, "")[_ID_DIGITS:]:
        parent = session.execute(_RUNS.where(RunRow.project_id == project_id, RunRow.key == key)).first()
        if parent is None or parent[0].id in (details.run_id, *found):
            break
        found[parent[0].id], tags = (parent[0], parent[1]), parent[1].tags
    return list(found.values())


def descendants_of(session: Session, run_id: int) -> list[Run]:
    below = select(NestingRow.run_id).filter_by(ancestor_id=run_id)
    found = session.execute(_RUNS.where(RunRow.id.in_(below)).order_by(RunRow.id))
    return [(row, details) for row, details in found]


def link(session: Session, row: RunRow, details: MlflowRunRow) -> None:
    """Record which runs this one is nested in."""
    connection = session.connection()
    connection.execute(delete(NestingRow).filter_by(run_id=row.id))
    for ancestor, _ in ancestors_of(session, row.project_id, details):
        connection.execute(insert(NestingRow).values(run_id=row.id, ancestor_id=ancestor.id))


def inherit(session: Session, project_id: int, details: MlflowRunRow) -> None:
    """Give a run what its ancestors say today. The nearest has the last word."""
    parameters: dict[str, str] = {}
    tags: dict[str, str] = {}
    for row, theirs in reversed(ancestors_of(session, project_id, details)):
        inherited = MlflowRunRow(tags=theirs.tags, parent_parameters=parameters, parent_tags=tags)
        ancestor = MatchedRun(Matching(), row.parameters, inherited)
        parameters = parameters | places.handed_down(row.parameters, ancestor.seed)
        tags = tags | {name: value for name, value in theirs.tags.items() if not name.startswith("mlflow.")}
        tagged, shared = ancestor.tag_and_shared
        tags.pop("variant", None)
        if tagged:
            tags["variant"] = tagged
        elif "variant" in shared:
            parameters = {"variant": shared["variant"]} | parameters
    details.parent_parameters, details.parent_tags = parameters, tags
