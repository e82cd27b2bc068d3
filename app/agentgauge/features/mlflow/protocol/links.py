"""Leads the "View run" and "View experiment" links that the client prints to our own pages."""

from fastapi import APIRouter, Request, Response

from agentgauge.features.mlflow import experiments, runs
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import redirect
from agentgauge.web.templating import render

router = APIRouter()


@router.get("/")
def follow_fragment(request: Request) -> Response:
    """Serve the page that follows a printed link.

    The links name their target after a `#`, which only a script can read.
    """
    return render(request, "mlflow/link.html")


@router.get("/experiments/{experiment}")
def open_experiment(experiment: str, caller: SignedIn, db: Db) -> Response:
    return redirect(f"/projects/{experiments.get(db, caller, experiment=experiment).id}")


@router.get("/experiments/{_experiment}/runs/{run}")
def open_run(run: str, caller: SignedIn, db: Db) -> Response:
    project_id, run_id = runs.locate(db, caller, run=run)
    return redirect(f"/projects/{project_id}/metrics?run={run_id}")
