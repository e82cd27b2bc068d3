"""The Runs page: every run with its state, and the ways to arrange them."""

from typing import get_args

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.charts.base import colours
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.mlflow import artifacts
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import arranging, runs, variants
from agentgauge.features.runs.pages.variants import own_variant
from agentgauge.records.runs import RunState
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn, shorter
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import count, quoted

_VARIANTS_SHOWN = 8
_RUNS_A_PAGE = 30

router = APIRouter(prefix="/projects/{project_id}/runs")


@router.get("")
def runs_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    return _page(request, project, window, caller, db)


@router.post("")
def change_runs(
    form: Submitted, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: _page(form.request, project, window, caller, db))
    chosen = [
        int(text) for text in form.texts("runs") if text.isascii() and text.isdigit() and len(text) < 12
    ]
    action, many = form.text("action"), count(len(chosen), "run")
    if action == "move":
        arranging.change_runs(db, caller, project_id=project.id, run_ids=chosen, variant=form.text("variant"))
        return _back(form, project, f"Moved {many} to {quoted(form.text('variant'))}.", filtered=False)
    if action not in ("leave-out", "include"):
        raise BadInput("Choose what to do with the runs.", field="action")
    arranging.change_runs(db, caller, project_id=project.id, run_ids=chosen, left_out=action == "leave-out")
    return _back(form, project, f"Verdicts now {'leave out' if action == 'leave-out' else 'count'} {many}.")


@router.post("/regroup")
def regroup(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: _page(form.request, project, Window(), caller, db))
    done = arranging.regroup(db, caller, project_id=project.id, by=form.texts("by"))
    stayed = f" {count(done.passed_over, 'run')} without those parameters stayed." if done.passed_over else ""
    return _back(form, project, f"Regrouped {count(done.changed, 'run')}.{stayed}", filtered=False)


@router.post("/restore")
def restore(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    done = arranging.restore(db, caller, project_id=project.id)
    return _back(form, project, f"Put {count(done.changed, 'run')} back.", filtered=False)


@router.post("/{run_id}/rename")
def rename_run(
    form: Submitted, project: CurrentProject, run_id: int, window: Paging, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: _page(form.request, project, window, caller, db))
    if runs.get(db, caller, run_id=run_id).project_id != project.id:
        raise NotFound(f"This project has no run {run_id}.")
    renamed = runs.change(db, caller, run_id=run_id, name=form.text("name"))
    return _back(form, project, f"The run is now {quoted(renamed.name)}.")


@router.post("/variants/{variant_id}")
def change_variant(
    form: Submitted, project: CurrentProject, variant_id: int, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: _page(form.request, project, Window(), caller, db))
    own_variant(db, caller, project, variant_id)
    revision = form.integer("revision", "The revision")
    change = variants.Change(name=form.text("name"), left_out="left_out" in form, revision=revision)
    saved = variants.change(db, caller, variant_id=variant_id, change=change)
    return _back(form, project, f"Saved {quoted(saved.name)}.", filtered=False)


def _back(form: Form, project: Project, notice: str, *, filtered: bool = True) -> Response:
    query = form.request.query_params if filtered else {}
    kept = {name: query.get(name) for name in ("variant", "state", "limit", "offset")}
    return redirect(url(f"/projects/{project.id}/runs", **kept), notice)


def _page(request: Request, project: Project, window: Window, caller: Caller, db: Database) -> Response:
    window = shorter(request, window, _RUNS_A_PAGE)
    variant = request.query_params.get("variant") or None
    state = next((each for each in get_args(RunState) if each == request.query_params.get("state")), None)
    names = variants.names(db, caller, project_id=project.id)
    return render(
        request,
        "runs/list.html",
        project=project,
        runs=runs.list_runs(db, caller, project_id=project.id, window=window, variant=variant, state=state),
        census=arranging.census(db, caller, project_id=project.id),
        grouping=arranging.grouping(db, caller, project_id=project.id),
        variants=variants.list_variants(
            db, caller, project_id=project.id, window=Window(_VARIANTS_SHOWN), newest_first=True
        ),
        logged_files=artifacts.list_artifacts(db, caller, project_id=project.id, window=Window(1)).total,
        variant=variant,
        state=state,
        names=names,
        colours=colours(names),
    )
