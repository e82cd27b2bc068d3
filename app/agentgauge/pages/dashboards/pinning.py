"""The page behind every "Pin" link: a preview, and the choice of a dashboard."""

from fastapi import APIRouter, Request, Response

from agentgauge.pages.current import CurrentProject
from agentgauge.pages.dashboards.visit import home_of, width_in
from agentgauge.services.dashboards import boards, pins
from agentgauge.services.paging import Window
from agentgauge.web.dashboards import sources
from agentgauge.web.dashboards.panels import Panel, filled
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
    handed = sources.read_page(request, caller, project.id, address)
    saved = handed.verdict is not None and isinstance(handed.verdict.origin, int)
    title = sources.title_on(handed, chart)
    blank = Panel(0, "verdict" if chart is None else "chart", title, "", "full", None, None)
    return render(
        request,
        "dashboards/pin.html",
        project=project,
        panel=filled(blank, handed, chart),
        address=address,
        chart=chart,
        saved=saved,
        boards=boards.list_dashboards(db, caller, project_id=project.id, window=Window()).items,
    )


@router.post("")
def pin(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    boards.check_editor(db, caller, project_id=project.id)
    address, chart = form.text("address"), form.text("chart") or None
    form.shown_by(lambda: pin_page(form.request, project, caller, db, address, chart))
    new = sources.new_pin(
        form.request,
        caller,
        project.id,
        address=address,
        chart=chart,
        frozen="frozen" in form,
        title=form.text("title"),
        note=form.text("note"),
        width=width_in(form),
    )
    if form.text("dashboard"):
        chosen = form.integer("dashboard", "The dashboard")
        board = boards.get(db, caller, dashboard_id=chosen, project_id=project.id)
    else:
        board = boards.create(db, caller, project_id=project.id, name=form.text("name"))
    added = pins.add(db, caller, dashboard_id=board.id, new=new)
    return redirect(f"{home_of(board)}#pin-{added.id}", f"{quoted(added.title)} is pinned.")
