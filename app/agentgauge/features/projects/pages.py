"""A project's Overview, and its settings."""

from fastapi import APIRouter, Request, Response

from agentgauge.access.sharing import shared_result
from agentgauge.features.archives.api import export_project
from agentgauge.features.home.views import OverviewParameters, show_overview
from agentgauge.features.matches import findings as match_findings
from agentgauge.features.mlflow.matching import survey
from agentgauge.features.projects import projects
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.runs import variants
from agentgauge.features.samples import contents
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}")

_VARIANTS_A_PAGE = 10


@router.get("")
def overview(request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db) -> Response:
    asked = OverviewParameters.of_request(request)
    result = show_overview(db, caller, project.id, asked)
    played = result.finding and result.finding.played
    page = variants.list_variants(
        db,
        caller,
        project_id=project.id,
        window=Window(_VARIANTS_A_PAGE, window.offset),
        newest_first=True,
        first=list(played.players if played else result.scores),
    )
    return render(
        request,
        "projects/overview.html",
        project=project,
        asked=asked,
        result=result,
        variants=page,
        holdings=contents.holdings(
            db, caller, project_id=project.id, variant_ids=[item.id for item in page.items]
        ),
        played=match_findings.played(db, caller, project_id=project.id),
        uses=contents.parts_in_use(db, caller, project_id=project.id),
        unmatched=shared_result(
            db,
            caller,
            project.id,
            "unmatched",
            lambda who: survey.notice(db, who, project_id=project.id),
            by_role=True,
            heavy=False,
        ),
    )


@router.get("/settings")
def settings_page(request: Request, project: CurrentProject) -> Response:
    return render(request, "projects/settings.html", project=project)


@router.post("/settings")
def change_project(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: settings_page(form.request, project))
    projects.change(
        db,
        caller,
        project_id=project.id,
        name=form.text("name"),
        description=form.text("description"),
        revision=form.integer("revision", "The revision"),
    )
    return redirect(f"/projects/{project.id}", "The project is saved.")


router.get("/archive")(export_project)


@router.post("/delete")
def delete_project(project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    projects.delete(db, caller, project_id=project.id)
    return redirect("/", f"{project.name} is deleted. You can restore it at the foot of this page.")


@router.post("/restore")
def restore_project(project_id: int, caller: SignedIn, db: Db) -> Response:
    projects.restore(db, caller, project_id=project_id)
    return redirect(f"/projects/{project_id}", "The project is restored.")
