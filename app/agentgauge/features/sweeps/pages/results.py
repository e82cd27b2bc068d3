"""One sweep's page, with its analyses, and the page of one of its cells."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.anytime.analyses import advice, tables
from agentgauge.anytime.analyses.cells import estimate_at
from agentgauge.anytime.analyses.surface import Entropy, Surface
from agentgauge.anytime.budget import Amendment
from agentgauge.anytime.planning import described
from agentgauge.anytime.world import MODE_TITLES
from agentgauge.charts.sweeps.tabs import tabs_for
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import variants
from agentgauge.features.sweeps import cells, lifecycle, results
from agentgauge.features.sweeps.api import AskedBudget, AskedSquare
from agentgauge.features.sweeps.cells import Square
from agentgauge.features.sweeps.commands import policy_command
from agentgauge.features.sweeps.lifecycle import Sweep
from agentgauge.features.sweeps.pages.listing import confirmation, goal, same_view
from agentgauge.features.sweeps.views import SweepParameters, html_report, show_sweep
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.bodies import encoded
from agentgauge.web.dependencies import Config, Db, SignedIn, base_url
from agentgauge.web.downloads import csv_download, download
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import quoted

router = APIRouter(prefix="/projects/{project_id}/sweeps/{sweep_id}")


@dataclass(frozen=True, slots=True)
class Visit:
    """Who is looking at which sweep."""

    request: Request
    db: Database
    caller: Caller
    project: Project
    sweep: Sweep

    @property
    def home(self) -> str:
        return f"/projects/{self.project.id}/sweeps/{self.sweep.id}"

    def surfaces(self, entropy: Entropy = "share", budget: Amendment | None = None) -> list[Surface]:
        return results.surfaces(self.db, self.caller, sweep_id=self.sweep.id, entropy=entropy, budget=budget)

    def page(self, template: str, **values: object) -> Response:
        attached = cells.list_attached(self.db, self.caller, sweep_id=self.sweep.id, window=Window(1000))
        shared = {"project": self.project, "sweep": self.sweep, "home": self.home, "attached": attached.items}
        return render(self.request, template, status=200, mode_titles=MODE_TITLES, **shared, **values)


def _visit(request: Request, sweep_id: int, project: CurrentProject, caller: SignedIn, db: Db) -> Visit:
    return Visit(
        request, db, caller, project, lifecycle.get(db, caller, sweep_id=sweep_id, project_id=project.id)
    )


Visiting = Annotated[Visit, Depends(_visit)]


@router.get("")
def sweep_page(visit: Visiting) -> Response:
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


@router.post("/resume")
def resume_sweep(visit: Visiting, form: Submitted, settings: Config) -> Response:
    form.shown_by(lambda: sweep_page(visit))
    sweep, (repeats, target_se) = visit.sweep, goal(form)
    plan = lifecycle.further(sweep, settings.limits, repeats=repeats, target_se=target_se)
    estimate = lifecycle.estimate(plan, settings, sweep.repeats)
    if estimate.large and "confirmed" not in form:
        return confirmation(form, visit.project, estimate, same_view(visit.request))
    lifecycle.resume(
        visit.db,
        visit.caller,
        sweep_id=sweep.id,
        limits=settings.limits,
        repeats=repeats,
        target_se=target_se,
    )
    return redirect(same_view(visit.request))


@router.get("/{name}.csv")
def download_table(visit: Visiting, name: str, budget: AskedBudget, entropy: Entropy = "share") -> Response:
    table = tables.table(name, visit.surfaces(entropy, budget))
    return csv_download(table.columns, table.rows, f"{visit.sweep.name} {name}")


@router.get("/report")
def download_report(visit: Visiting, budget: AskedBudget, entropy: Entropy = "share") -> Response:
    report = html_report(visit.sweep.name, visit.surfaces(entropy, budget))
    return download(report, f"{visit.sweep.name}.html", "text/html")


@router.get("/cell")
def cell_page(visit: Visiting, square: AskedSquare, repeat: int = 0) -> Response:
    panel = square.panel_in(visit.sweep.plan)
    square = Square(panel.mode, square.observation, square.communication, panel.side, panel.agents)
    surface = visit.surfaces()[visit.sweep.plan.panels.index(panel)]
    return visit.page(
        "sweeps/cell.html",
        square=square,
        query=asdict(square),
        score=estimate_at(surface, square.observation, square.communication),
        repeat=repeat,
        variants=variants.names(visit.db, visit.caller, project_id=visit.project.id),
    )


@router.get("/episode")
def episode(visit: Visiting, square: AskedSquare, repeat: int = 0) -> Response:
    """What the cell's page animates. It comes apart from the page, since it may have to wait for the compiler."""
    return encoded(
        cells.episode(visit.db, visit.caller, sweep_id=visit.sweep.id, square=square, repeat=repeat)
    )


@router.post("/cell")
def attach_cell(visit: Visiting, square: AskedSquare, form: Submitted) -> Response:
    form.shown_by(lambda: cell_page(visit, square))
    made = cells.attach(
        visit.db, visit.caller, sweep_id=visit.sweep.id, square=square, variant=form.text("variant")
    )
    notice = f"This cell is now the anytime.score of {quoted(made.variant)}."
    return redirect(url(f"{visit.home}/cell", **asdict(made.cell)), notice)


@router.post("/attachments/{variant_id}/detach")
def detach_cell(visit: Visiting, variant_id: int) -> Response:
    cells.detach(visit.db, visit.caller, sweep_id=visit.sweep.id, variant_id=variant_id)
    return redirect(visit.home, "The cell is detached. Open it to attach it again.")
