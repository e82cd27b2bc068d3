"""The page behind every "Pin" link: a preview, and the choice of a dashboard."""

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import check_role
from agentgauge.features.dashboards import boards, pins
from agentgauge.features.dashboards.composing import compose
from agentgauge.features.dashboards.pages.visit import home_of, width_in
from agentgauge.features.dashboards.views.panels import preview
from agentgauge.features.dashboards.views.sources import source_at
from agentgauge.features.projects.current import CurrentProject
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import quoted

router = APIRouter(prefix="/projects/{project_id}/dashboards/pin")


@router.get("")
def pin_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    address: str = "",
    chart: str | None = None,
) -> Response:
    """With no `chart`, it is the page's verdict that is pinned."""
    address = address or f"/projects/{project.id}/verdict"
    source = source_at(request, caller, project.id, address, chart)
    return render(
        request,
        "dashboards/pin.html",
        project=project,
        panel=preview([source])[0],
        address=address,
        source=source,
        boards=boards.list_dashboards(db, caller, project_id=project.id, window=Window()).items,
    )


@router.post("")
def pin(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    check_role(db, caller, project_id=project.id)
    address, chart = form.text("address"), form.text("chart") or None
    form.shown_by(lambda: pin_page(form.request, project, caller, db, address, chart))
    new = source_at(form.request, caller, project.id, address, chart).pin(
        frozen="frozen" in form, title=form.text("title"), note=form.text("note"), width=width_in(form)
    )
    notice = f"{quoted(new.title)} is pinned."
    if not form.text("dashboard"):
        board = compose(db, caller, project_id=project.id, name=form.text("name"), new=[new])
        return redirect(home_of(board), notice)
    chosen = form.integer("dashboard", "The dashboard")
    board = boards.get(db, caller, dashboard_id=chosen, project_id=project.id)
    added = pins.add(db, caller, dashboard_id=board.id, new=new)
    return redirect(f"{home_of(board)}#pin-{added.id}", notice)
