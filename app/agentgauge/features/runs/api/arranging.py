"""Arranging many runs at once."""

from fastapi import APIRouter

from agentgauge.features.runs import arranging
from agentgauge.features.runs.arranging import Arranged, Census, Grouping
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, SignedIn

router = APIRouter(tags=["runs"])


class Regrouping(Body):
    by: list[str]


class RunsChange(Body):
    runs: list[int]
    variant: str | None = None
    left_out: bool | None = None


@router.get("/projects/{project_id}/census")
def count_runs(project_id: int, caller: SignedIn, db: Db) -> Census:
    """Count the runs in each state, and say which have gone silent."""
    return arranging.census(db, caller, project_id=project_id)


@router.get("/projects/{project_id}/grouping")
def get_grouping(project_id: int, caller: SignedIn, db: Db) -> Grouping:
    return arranging.grouping(db, caller, project_id=project_id)


@router.put("/projects/{project_id}/grouping")
def regroup_runs(project_id: int, body: Regrouping, caller: SignedIn, db: Db) -> Arranged:
    """Put each run in the variant that these of its parameters name, such as `q=0.5, n=20`."""
    return arranging.regroup(db, caller, project_id=project_id, by=body.by)


@router.delete("/projects/{project_id}/grouping")
def restore_runs(project_id: int, caller: SignedIn, db: Db) -> Arranged:
    """Put every run back in the variant that it came in."""
    return arranging.restore(db, caller, project_id=project_id)


@router.patch("/projects/{project_id}/runs")
def change_runs(project_id: int, body: RunsChange, caller: SignedIn, db: Db) -> Arranged:
    """Move these runs to a variant, or leave them out of verdicts."""
    return arranging.change_runs(
        db, caller, project_id=project_id, run_ids=body.runs, variant=body.variant, left_out=body.left_out
    )
