"""The list of raters, merging two, and deleting one's answers."""

from fastapi import APIRouter, Request, Response

from agentgauge.access import roles
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import mergers, raters
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}/ratings")

_MOST_CHOICES = 5000


@router.get("/raters")
def raters_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    return render(
        request,
        "ratings/raters.html",
        project=project,
        raters=raters.list_raters(db, caller, project_id=project.id, window=window),
        deleted=raters.list_raters(db, caller, project_id=project.id, window=Window(), deleted=True).items,
        doubts=raters.doubts(db, caller, project_id=project.id),
        everyone=raters.list_raters(db, caller, project_id=project.id, window=Window(_MOST_CHOICES)).items,
    )


@router.post("/raters/merge")
def merge_raters(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: raters_page(form.request, project, Window(), caller, db))
    rater_id, into_id = (form.integer(name, "The rater's id") for name in ("rater_id", "into_id"))
    roles.require_in_project(db, caller, project_id=project.id, noun="rater", row_id=rater_id)
    mergers.merge(db, caller, rater_id=rater_id, into_id=into_id)
    return redirect(f"/projects/{project.id}/ratings/raters", "The two now count as one rater.")


@router.post("/raters/{rater_id}/separate")
def separate_rater(project: CurrentProject, rater_id: int, caller: SignedIn, db: Db) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="rater", row_id=rater_id)
    mergers.separate(db, caller, rater_id=rater_id)
    return redirect(f"/projects/{project.id}/ratings/raters", "They count as two raters again.")


@router.post("/raters/{rater_id}/delete")
def delete_rater(
    project: CurrentProject, rater_id: int, caller: SignedIn, db: Db, for_good: bool = False
) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="rater", row_id=rater_id)
    raters.delete(db, caller, rater_id=rater_id, for_good=for_good)
    notice = "The answers are erased." if for_good else "The rater's answers no longer count anywhere."
    return redirect(f"/projects/{project.id}/ratings/raters", notice)


@router.post("/raters/{rater_id}/restore")
def restore_rater(
    project: CurrentProject, rater_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: raters_page(form.request, project, Window(), caller, db))
    roles.require_in_project(db, caller, project_id=project.id, noun="rater", row_id=rater_id)
    raters.restore(db, caller, rater_id=rater_id)
    return redirect(f"/projects/{project.id}/ratings/raters", "The rater's answers count again.")
