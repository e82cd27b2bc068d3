"""The pages for the files that MLflow's clients logged, and for matching their runs with a project's others."""

from fastapi import APIRouter, Request, Response

from agentgauge.access import roles
from agentgauge.features.mlflow import artifacts
from agentgauge.features.mlflow.matching import applying, survey
from agentgauge.features.mlflow.matching.rules import Matching
from agentgauge.features.projects.current import CurrentProject
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import count

router = APIRouter(prefix="/projects/{project_id}")


@router.get("/artifacts")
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


@router.post("/artifacts")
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


@router.get("/matching")
def matching_page(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    found = survey.survey(db, caller, project_id=project.id)
    return render(request, "mlflow/matching.html", project=project, survey=found)


@router.post("/matching")
def save_matching(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: matching_page(form.request, project, caller, db))
    matching = Matching() if "as_logged" in form else _matching(form)
    applying.save(db, caller, project_id=project.id, matching=matching)
    if "as_logged" in form:
        return redirect(f"/projects/{project.id}", "The runs from MLflow stay as they were logged.")
    found = survey.survey(db, caller, project_id=project.id)
    if found.comparable:
        return redirect(
            f"/projects/{project.id}/verdict", f"{found.finding} Later runs are read the same way."
        )
    return redirect(f"/projects/{project.id}/matching", "The matching is saved.")


@router.post("/matching/clear")
def clear_matching(project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    applying.clear(db, caller, project_id=project.id)
    return redirect(f"/projects/{project.id}/matching", "The runs are read as they were logged again.")


@router.post("/matching/runs")
def move_runs(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: matching_page(form.request, project, caller, db))
    moved = applying.move_runs(
        db, caller, project_id=project.id, source_id=form.integer("source", "The project")
    )
    notice = f"Moved {count(moved, 'run')} here. Later ones come straight here with a token from Add data."
    return redirect(f"/projects/{project.id}/matching", notice)


def _matching(form: Form) -> Matching:
    return Matching(
        name_by=form.text("name_by") or None,
        task_by=form.text("task_by") or None,
        seed_by=form.text("seed_by") or None,
        ignored=form.texts("ignored"),
        tasks=_chosen(form, "task"),
        metrics=_chosen(form, "metric"),
    )


def _chosen(form: Form, kind: str) -> dict[str, str]:
    """Read the form's choices of tasks or of metrics.

    Each row has a hidden field `kind`, and a choice that is numbered like it.
    """
    choices = {name: form.text(f"{kind}-{row}") for row, name in enumerate(form.texts(kind))}
    return {name: choice for name, choice in choices.items() if choice}
