"""The files that runs have logged through MLflow's protocol, with the offer to read one as a journal."""

from fastapi import APIRouter, Request, Response

from agentgauge.access import roles
from agentgauge.features.mlflow import artifacts
from agentgauge.features.projects.current import CurrentProject
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import count

router = APIRouter(prefix="/projects/{project_id}/artifacts")


@router.get("")
def artifacts_page(
    request: Request,
    project: CurrentProject,
    window: Paging,
    caller: SignedIn,
    db: Db,
    run: int | None = None,
) -> Response:
    page = artifacts.list_artifacts(db, caller, project_id=project.id, window=window, run_id=run)
    return render(request, "mlflow/artifacts.html", project=project, page=page, run=run)


@router.post("")
def read_as_journal(
    request: Request,
    form: Submitted,
    project: CurrentProject,
    window: Paging,
    caller: SignedIn,
    db: Db,
    config: Config,
    run: int | None = None,
) -> Response:
    form.shown_by(lambda: artifacts_page(request, project, window, caller, db, run))
    artifact_id, pattern = form.integer("artifact", "The file"), form.text("pattern") or None
    roles.require_in_project(db, caller, project_id=project.id, noun="artifact", row_id=artifact_id)
    read = artifacts.read_as_journal(db, caller, config, artifact_id=artifact_id, pattern=pattern)
    notice = " ".join([f"Read {count(read.events, 'event')}.", *read.warnings[:2]])
    return redirect(f"/projects/{read.project_id}/journals/{read.run_id}", notice)
