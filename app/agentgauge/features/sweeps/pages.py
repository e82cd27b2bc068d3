"""The pages of sweeps: the list, one sweep with its analyses, and one of its cells."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.anytime.analyses import advice, tables
from agentgauge.anytime.analyses.cells import estimate_at
from agentgauge.anytime.analyses.surface import Entropy, Surface
from agentgauge.anytime.budget import Budget, BudgetChange
from agentgauge.anytime.planning import SweepRequest, described, make_plan
from agentgauge.anytime.world import MODE_TITLES
from agentgauge.charts.sweeps.tabs import tabs_for
from agentgauge.errors import BadInput, Refusal
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import variants
from agentgauge.features.sweeps import cells, lifecycle, results
from agentgauge.features.sweeps.api import AskedBudget, AskedSquare, get_episode, get_report
from agentgauge.features.sweeps.cells import CellAddress
from agentgauge.features.sweeps.commands import policy_command
from agentgauge.features.sweeps.lifecycle import Sweep
from agentgauge.features.sweeps.views import SweepParameters, show_sweep
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn, base_url
from agentgauge.web.downloads import csv_download
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import quoted

router = APIRouter(prefix="/projects/{project_id}/sweeps")

_RELAY = {"": None, "on": True, "off": False}


@router.get("")
def sweeps_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db, settings: Config
) -> Response:
    try:
        estimate = lifecycle.estimate(make_plan(SweepRequest(), settings.limits), settings)
    except Refusal as refusal:
        return _list_page(request, project, window, caller, db, fault=refusal.message)
    return _list_page(request, project, window, caller, db, estimate=estimate)


@router.post("")
def start_sweep(
    form: Submitted, project: CurrentProject, caller: SignedIn, db: Db, settings: Config
) -> Response:
    form.shown_by(lambda: _list_page(form.request, project, Window(), caller, db))
    wish, limits = _wish(form), settings.limits
    estimate = lifecycle.estimate(make_plan(wish, limits), settings)
    if estimate.large and "confirmed" not in form:
        return _confirmation(form, project, estimate, f"/projects/{project.id}/sweeps")
    sweep = lifecycle.start(
        db, caller, project_id=project.id, wish=wish, limits=limits, name=form.text("name")
    )
    return redirect(f"/projects/{project.id}/sweeps/{sweep.id}")


@router.post("/estimate")
def estimate_sweep(form: Submitted, project: CurrentProject, settings: Config) -> Response:
    """Render the estimate, which follows what is typed in the form."""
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
    return redirect(_same_view(request), "The sweep keeps what it has played.")


@router.post("/{sweep_id}/delete")
def delete_sweep(sweep_id: int, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    lifecycle.get(db, caller, sweep_id=sweep_id, project_id=project.id)
    lifecycle.delete(db, caller, sweep_id=sweep_id)
    return redirect(f"/projects/{project.id}/sweeps", "The sweep is deleted. You can restore it below.")


@router.post("/{sweep_id}/restore")
def restore_sweep(sweep_id: int, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    sweep = lifecycle.restore(db, caller, sweep_id=sweep_id, project_id=project.id)
    return redirect(f"/projects/{sweep.project_id}/sweeps/{sweep.id}", "The sweep is restored.")


def _confirmation(form: Form, project: Project, estimate: lifecycle.SweepEstimate, back: str) -> Response:
    """Render the page that shows a large sweep's time, and sends the same form again if the user agrees."""
    fields = [(name, text) for name in form.data for text in form.texts(name)]
    return render(
        form.request, "sweeps/confirm.html", project=project, estimate=estimate, fields=fields, back=back
    )


def _same_view(request: Request) -> str:
    """Find the address of the sweep's page as the reader had it, whose forms post with its query."""
    return f"{request.url.path.rpartition('/')[0]}?{request.url.query}".rstrip("?")


def _goal(form: Form) -> tuple[int | None, float | None]:
    """Read the repeats and the target standard error, either of which may be left empty."""
    return (
        form.integer("repeats", "The number of repeats") if form.text("repeats") else None,
        form.number("target_se", "The target standard error") if form.text("target_se") else None,
    )


def _wish(form: Form) -> SweepRequest:
    if form.text("relay") not in _RELAY:
        raise BadInput("Relay must be on, off or left empty.", field="relay")
    repeats, target_se = _goal(form)
    return SweepRequest(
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
    return BudgetChange(**stated, cost_per=None).of()


def _list_page(
    request: Request,
    project: Project,
    window: Window,
    caller: Caller,
    db: Database,
    *,
    estimate: lifecycle.SweepEstimate | None = None,
    fault: str | None = None,
) -> Response:
    return render(
        request,
        "sweeps/list.html",
        project=project,
        sweeps=lifecycle.list_sweeps(db, caller, project_id=project.id, window=window),
        deleted=lifecycle.list_sweeps(db, caller, project_id=project.id, window=Window(), deleted=True).items,
        described=described,
        paper=SweepRequest(),
        command=policy_command(project.name, base_url(request)),
        estimate=estimate,
        fault=fault,
    )


@dataclass(frozen=True, slots=True)
class SweepVisit:
    """A request for one sweep's pages, with its caller, project and sweep."""

    request: Request
    db: Database
    caller: Caller
    project: Project
    sweep: Sweep

    @property
    def home(self) -> str:
        return f"/projects/{self.project.id}/sweeps/{self.sweep.id}"

    def surfaces(self, entropy: Entropy = "share", budget: BudgetChange | None = None) -> list[Surface]:
        return results.surfaces(self.db, self.caller, sweep_id=self.sweep.id, entropy=entropy, budget=budget)

    def page(self, template: str, **values: object) -> Response:
        attached = cells.list_attached(self.db, self.caller, sweep_id=self.sweep.id, window=Window(1000))
        shared = {"project": self.project, "sweep": self.sweep, "home": self.home, "attached": attached.items}
        return render(self.request, template, status=200, mode_titles=MODE_TITLES, **shared, **values)


def _visit(request: Request, sweep_id: int, project: CurrentProject, caller: SignedIn, db: Db) -> SweepVisit:
    return SweepVisit(
        request, db, caller, project, lifecycle.get(db, caller, sweep_id=sweep_id, project_id=project.id)
    )


CurrentSweep = Annotated[SweepVisit, Depends(_visit)]


@router.get("/{sweep_id}")
def sweep_page(visit: CurrentSweep) -> Response:
    result = show_sweep(visit.db, visit.caller, visit.project.id, SweepParameters.of_request(visit.request))
    plan, chosen = result.surfaces.plan, result.surfaces.chosen
    return visit.page(
        "sweeps/sweep.html",
        result=result,
        setting=described(visit.sweep.plan),
        tabs=tabs_for(plan),
        modes=[(mode, MODE_TITLES[mode].capitalize()) for mode in plan.modes],
        suggested=None if plan.target_score is None else advice.best(chosen),
        command=policy_command(visit.project.name, base_url(visit.request), like=chosen[0].panel),
    )


@router.post("/{sweep_id}/resume")
def resume_sweep(visit: CurrentSweep, form: Submitted, settings: Config) -> Response:
    form.shown_by(lambda: sweep_page(visit))
    sweep, (repeats, target_se) = visit.sweep, _goal(form)
    plan = lifecycle.further(sweep, settings.limits, repeats=repeats, target_se=target_se)
    estimate = lifecycle.estimate(plan, settings, sweep.repeats)
    if estimate.large and "confirmed" not in form:
        return _confirmation(form, visit.project, estimate, _same_view(visit.request))
    lifecycle.resume(
        visit.db,
        visit.caller,
        sweep_id=sweep.id,
        limits=settings.limits,
        repeats=repeats,
        target_se=target_se,
    )
    return redirect(_same_view(visit.request))


@router.get("/{sweep_id}/{name}.csv")
def download_table(
    visit: CurrentSweep, name: str, budget: AskedBudget, entropy: Entropy = "share"
) -> Response:
    table = tables.table(name, visit.surfaces(entropy, budget))
    return csv_download(table.columns, table.rows, f"{visit.sweep.name} {name}")


@router.get("/{sweep_id}/report")
def download_report(visit: CurrentSweep, budget: AskedBudget, entropy: Entropy = "share") -> Response:
    return get_report(visit.sweep.id, budget, visit.caller, visit.db, entropy)


@router.get("/{sweep_id}/cell")
def cell_page(visit: CurrentSweep, square: AskedSquare, repeat: int = 0) -> Response:
    panel = square.panel_in(visit.sweep.plan)
    square = CellAddress(panel.mode, square.observation, square.communication, panel.side, panel.agents)
    surface = visit.surfaces()[visit.sweep.plan.panels.index(panel)]
    return visit.page(
        "sweeps/cell.html",
        square=square,
        query=asdict(square),
        score=estimate_at(surface, square.observation, square.communication),
        repeat=repeat,
        variants=variants.names(visit.db, visit.caller, project_id=visit.project.id),
    )


@router.get("/{sweep_id}/episode")
def episode(visit: CurrentSweep, square: AskedSquare, repeat: int = 0) -> Response:
    """Send the episode that the cell's page animates.

    It comes apart from the page, since it may have to wait for the compiler.
    """
    return get_episode(visit.sweep.id, square, visit.caller, visit.db, repeat)


@router.post("/{sweep_id}/cell")
def attach_cell(visit: CurrentSweep, square: AskedSquare, form: Submitted) -> Response:
    form.shown_by(lambda: cell_page(visit, square))
    made = cells.attach(
        visit.db, visit.caller, sweep_id=visit.sweep.id, square=square, variant=form.text("variant")
    )
    notice = f"This cell is now the anytime.score of {quoted(made.variant)}."
    return redirect(url(f"{visit.home}/cell", **asdict(made.cell)), notice)


@router.post("/{sweep_id}/attachments/{variant_id}/detach")
def detach_cell(visit: CurrentSweep, variant_id: int) -> Response:
    cells.detach(visit.db, visit.caller, sweep_id=visit.sweep.id, variant_id=variant_id)
    return redirect(visit.home, "The cell is detached. Open it to attach it again.")
