"""The page that lists every rating as it was given."""

from fastapi import APIRouter, Request, Response

from agentgauge.access import roles
from agentgauge.charts.base import colours
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import answers, rubrics
from agentgauge.features.ratings.pages.results import RubricKey
from agentgauge.features.runs import variants
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.downloads import csv_download
from agentgauge.web.forms import redirect
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}/ratings")

_RATINGS_A_PAGE = 30


@router.get("/answers")
def answers_page(
    request: Request,
    project: CurrentProject,
    key: RubricKey,
    window: Paging,
    caller: SignedIn,
    db: Db,
    variant: str = "",
    rater: str = "",
    deleted: int | None = None,
) -> Response:
    names = variants.names(db, caller, project_id=project.id)
    page = answers.list_ratings(
        db,
        caller,
        project_id=project.id,
        key=key,
        window=Window(min(window.limit, _RATINGS_A_PAGE), window.offset),
        variant=variant or None,
        rater=rater,
    )
    known = rubrics.list_rubrics(db, caller, project_id=project.id)
    return render(
        request,
        "ratings/answers.html",
        project=project,
        ratings=page,
        rubrics=known,
        colours=colours(names),
        key=key,
        variant=variant,
        rater=rater,
        deleted=deleted,
    )


@router.get("/answers.csv")
def answers_csv(project: CurrentProject, key: RubricKey, caller: SignedIn, db: Db) -> Response:
    columns, rows = answers.as_sheet(db, caller, project_id=project.id, key=key)
    return csv_download(columns, rows, f"{project.name} ratings")


@router.post("/answers/{rating_id}/delete")
def delete_rating(
    project: CurrentProject, rating_id: int, key: RubricKey, caller: SignedIn, db: Db
) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="rating", row_id=rating_id)
    answers.set_deleted(db, caller, rating_id=rating_id, deleted=True)
    return redirect(url(f"/projects/{project.id}/ratings/answers", rubric=key, deleted=rating_id))


@router.post("/answers/{rating_id}/restore")
def restore_rating(
    project: CurrentProject, rating_id: int, key: RubricKey, caller: SignedIn, db: Db
) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="rating", row_id=rating_id)
    answers.set_deleted(db, caller, rating_id=rating_id, deleted=False)
    return redirect(url(f"/projects/{project.id}/ratings/answers", rubric=key), "The rating is back.")
