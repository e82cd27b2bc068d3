"""The dashboard that a page's address names."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response

from agentgauge.access.roles import Caller, check_role
from agentgauge.errors import BadInput
from agentgauge.features.dashboards import boards
from agentgauge.features.dashboards.boards import Dashboard
from agentgauge.features.dashboards.pins import Width
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.store.database import Database
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import Form
from agentgauge.web.templating import render

DASHBOARD = "/projects/{project_id}/dashboards/{dashboard_id}"


@dataclass(frozen=True, slots=True)
class Visit:
    """Who is looking at which dashboard."""

    request: Request
    db: Database
    caller: Caller
    project: Project
    board: Dashboard

    @property
    def home(self) -> str:
        return home_of(self.board)

    def page(self, template: str, **values: object) -> Response:
        shared = {"project": self.project, "board": self.board, "home": self.home}
        return render(self.request, f"dashboards/{template}.html", status=200, **shared, **values)


def home_of(board: Dashboard) -> str:
    return f"/projects/{board.project_id}/dashboards/{board.id}"


def width_in(form: Form) -> Width:
    match form.text("width"):
        case "half":
            return "half"
        case "full" | "":
            return "full"
    raise BadInput('The width must be "half" or "full".', field="width")


def _visit(request: Request, dashboard_id: int, project: CurrentProject, caller: SignedIn, db: Db) -> Visit:
    board = boards.get(db, caller, dashboard_id=dashboard_id, project_id=project.id)
    if request.method == "POST":
        check_role(db, caller, project_id=project.id)
    return Visit(request, db, caller, project, board)


Visiting = Annotated[Visit, Depends(_visit)]
