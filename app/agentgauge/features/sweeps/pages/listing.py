"""A project's sweeps: the list, and starting, stopping and deleting one."""

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.anytime.budget import Amendment, Budget
from agentgauge.anytime.planning import Wish, described, make_plan
from agentgauge.errors import BadInput, Refusal
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.sweeps import lifecycle
from agentgauge.features.sweeps.commands import policy_command
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn, base_url
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}/sweeps")

_RELAY = {"": None, "on": True, "off": False}


@router.get("")
def sweeps_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db, settings: Config
) -> Response:
    try:
        estimate = lifecycle.estimate(make_plan(Wish(), settings.limits), settings)
    except Refusal as refusal:
        return _page(request, project, window, caller, db, fault=refusal.message)
    return _page(request, project, window, caller, db, estimate=estimate)


@router.post("")
def start_sweep(
    form: Submitted, project: CurrentProject, caller: SignedIn, db: Db, settings: Config
) -> Response:
    form.shown_by(lambda: _page(form.request, project, Window(), caller, db))
    wish, limits = _wish(form), settings.limits
    estimate = lifecycle.estimate(make_plan(wish, limits), settings)
    if estimate.large and "confirmed" not in form:
        return confirmation(form, project, estimate, f"/projects/{project.id}/sweeps")
    sweep = lifecycle.start(
        db, caller, project_id=project.id, wish=wish, limits=limits, name=form.text("name")
    )
    return redirect(f"/projects/{project.id}/sweeps/{sweep.id}")


@router.post("/estimate")
def estimate_sweep(form: Submitted, project: CurrentProject, settings: Config) -> Response:
    """The part of the form that follows what is typed."""
    try:
        estimate, fault = lifecycle.estimate(make_plan(_wish(form), settings.limits), settings), None
    except Refusal as refusal:
        estimate, fault = None, refusal.message
    return render(form.request, "sweeps/estimate.html", estimate=estimate, fault=fault)


@router.post("/{sweep_id}/stop")
def stop_sweep(
    request: Request, sweep_id: int, project: CurrentProject, caller: SignedIn, db: Db
) -> Response:
    lifecycle.get(db, caller, sweep_id=sweep_id, project_id=project.id)
    lifecycle.stop(db, caller, sweep_id=sweep_id)
    return redirect(same_view(request), "The sweep keeps what it has played.")


@router.post("/{sweep_id}/delete")
def delete_sweep(sweep_id: int, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    lifecycle.get(db, caller, sweep_id=sweep_id, project_id=project.id)
    lifecycle.delete(db, caller, sweep_id=sweep_id)
    return redirect(f"/projects/{project.id}/sweeps", "The sweep is deleted. You can restore it below.")


@router.post("/{sweep_id}/restore")
def restore_sweep(sweep_id: int, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    sweep = lifecycle.restore(db, caller, sweep_id=sweep_id, project_id=project.id)
    return redirect(f"/projects/{sweep.project_id}/sweeps/{sweep.id}", "The sweep is restored.")


def confirmation(form: Form, project: Project, estimate: lifecycle.Estimate, back: str) -> Response:
    """The page that shows a large sweep's time, and sends the same form again if the user agrees."""
    fields = [(name, text) for name in form.data for text in form.texts(name)]
    return render(
        form.request, "sweeps/confirm.html", project=project, estimate=estimate, fields=fields, back=back
    )


def same_view(request: Request) -> str:
    """The sweep's page as the reader had it, whose forms post with its query."""
    return f"{request.url.path.rpartition('/')[0]}?{request.url.query}".rstrip("?")


def goal(form: Form) -> tuple[int | None, float | None]:
    """The repeats and the target standard error, either of which may be left empty."""
    return (
        form.integer("repeats", "The number of repeats") if form.text("repeats") else None,
        form.number("target_se", "The target standard error") if form.text("target_se") else None,
    )


def _wish(form: Form) -> Wish:
    if form.text("relay") not in _RELAY:
        raise BadInput("Relay must be on, off or left empty.", field="relay")
    repeats, target_se = goal(form)
    return Wish(
        modes=form.texts("modes"),
        side=form.text("side"),
        agents=form.text("agents"),
        observation=form.text("observation") or None,
        communication=form.text("communication") or None,
        iterations=form.integer("iterations", "The number of iterations"),
        repeats=repeats,
        target_se=target_se,
        seed=form.integer("seed", "The seed"),
        relay=_RELAY[form.text("relay")],
        leader=form.text("leader"),
        budget=_budget(form),
    )


def _budget(form: Form) -> Budget | None:
    fields = {
        "target_score": "The target score",
        "observation_cost": "The sensor cost",
        "communication_cost": "The radio cost",
    }
    stated = {field: form.number(field, what) for field, what in fields.items() if form.text(field)}
    return Amendment(**stated, cost_per=None).of()


def _page(
    request: Request,
    project: Project,
    window: Window,
    caller: Caller,
    db: Database,
    *,
    estimate: lifecycle.Estimate | None = None,
    fault: str | None = None,
) -> Response:
    return render(
        request,
        "sweeps/list.html",
        project=project,
        sweeps=lifecycle.list_sweeps(db, caller, project_id=project.id, window=window),
        deleted=lifecycle.list_sweeps(db, caller, project_id=project.id, window=Window(), deleted=True).items,
        described=described,
        paper=Wish(),
        command=policy_command(project.name, base_url(request)),
        estimate=estimate,
        fault=fault,
    )
