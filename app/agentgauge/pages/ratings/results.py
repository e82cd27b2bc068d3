"""The Ratings page, every answer behind it, and the raters."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from agentgauge.charts import ratings as charts
from agentgauge.charts.base import colours
from agentgauge.pages.current import CurrentProject
from agentgauge.rating.library import GAME
from agentgauge.services import belonging, variants
from agentgauge.services.paging import Window, slice_of
from agentgauge.services.ratings import answers, raters, results, rubrics, traits
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.downloads import csv_download
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}/ratings")

# More shapes than this hide one another.
_MOST_PROFILES = 4
_VARIANTS_A_PAGE = 15


def _rubric_key(project: CurrentProject, caller: SignedIn, db: Db, rubric: str = "") -> str:
    """The rubric that the address names, else the one last rated with."""
    return rubric or next(iter(results.rated_rubrics(db, caller, project_id=project.id)), GAME.key)


RubricKey = Annotated[str, Depends(_rubric_key)]


@router.get("")
def ratings_page(
    request: Request,
    project: CurrentProject,
    key: RubricKey,
    caller: SignedIn,
    db: Db,
    version: int | None = None,
    disputes: int = 6,
    offset: Annotated[int, Query(ge=0, le=10**12)] = 0,
) -> Response:
    found = results.get(db, caller, project_id=project.id, key=key, version=version)
    rubric, rated = found.rubric, found.summary.variants
    names = variants.names(db, caller, project_id=project.id)
    palette, featured = colours(names), found.summary.featured(_MOST_PROFILES)
    is_current = found.version == found.newest_version
    projects = results.across_projects(db, caller, project_id=project.id, key=key) if is_current else []
    alike = {score.project: score.e for score in projects if score.same_weights}
    return render(
        request,
        "ratings/results.html",
        project=project,
        results=found,
        rubrics=rubrics.list_rubrics(db, caller, project_id=project.id),
        in_use=results.rated_rubrics(db, caller, project_id=project.id),
        traits=traits.get(db, caller, project_id=project.id).traits,
        colours=palette,
        profiled=len(featured),
        scores=slice_of(list(reversed(rated)), Window(_VARIANTS_A_PAGE, offset)),
        unrated=[name for name in names[-2:] if name not in found.variant_ids | found.withheld],
        radar=charts.radar(rubric, featured, palette) if featured else None,
        bars=charts.bars(rubric, featured, palette) if featured else None,
        builds=charts.across_builds(rubric, rated, palette) if len(rated) > 1 else None,
        projects=projects,
        projects_chart=charts.across_projects(rubric, alike, project.name) if len(alike) > 1 else None,
        most_disputes=max(disputes, 1),
    )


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
        window=Window(min(window.limit, 30), window.offset),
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
    """A rating sheet, such as can be imported again."""
    ratings = answers.list_ratings(db, caller, project_id=project.id, key=key, window=Window(10**9)).items
    keys = list(dict.fromkeys(asked for rating in ratings for asked in rating.answers))
    columns = ["rater", "variant", "character", "run", "timestamp", "rubric version"]
    rows = (
        [r.rater, r.variant, r.character, r.run, r.submitted_at.isoformat(timespec="seconds"), r.version]
        + [cell for asked in keys for cell in _cells(r, asked)]
        for r in reversed(ratings)
    )
    columns += [name for asked in keys for name in (asked, f"{asked} note")]
    return csv_download(columns, rows, f"{project.name} ratings")


@router.post("/answers/{rating_id}/delete")
def delete_rating(
    project: CurrentProject, rating_id: int, key: RubricKey, caller: SignedIn, db: Db
) -> Response:
    belonging.check(db, caller, project_id=project.id, noun="rating", row_id=rating_id)
    answers.set_deleted(db, caller, rating_id=rating_id, deleted=True)
    return redirect(url(f"/projects/{project.id}/ratings/answers", rubric=key, deleted=rating_id))


@router.post("/answers/{rating_id}/restore")
def restore_rating(
    project: CurrentProject, rating_id: int, key: RubricKey, caller: SignedIn, db: Db
) -> Response:
    belonging.check(db, caller, project_id=project.id, noun="rating", row_id=rating_id)
    answers.set_deleted(db, caller, rating_id=rating_id, deleted=False)
    return redirect(url(f"/projects/{project.id}/ratings/answers", rubric=key), "The rating is back.")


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
    )


@router.post("/raters/{rater_id}/delete")
def delete_rater(
    project: CurrentProject, rater_id: int, caller: SignedIn, db: Db, for_good: bool = False
) -> Response:
    belonging.check(db, caller, project_id=project.id, noun="rater", row_id=rater_id)
    raters.delete(db, caller, rater_id=rater_id, for_good=for_good)
    notice = "The answers are erased." if for_good else "The rater's answers no longer count anywhere."
    return redirect(f"/projects/{project.id}/ratings/raters", notice)


@router.post("/raters/{rater_id}/restore")
def restore_rater(
    project: CurrentProject, rater_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: raters_page(form.request, project, Window(), caller, db))
    belonging.check(db, caller, project_id=project.id, noun="rater", row_id=rater_id)
    raters.restore(db, caller, rater_id=rater_id)
    return redirect(f"/projects/{project.id}/ratings/raters", "The rater's answers count again.")


def _cells(rating: answers.ListedRating, key: str) -> tuple[object, str]:
    if (answer := rating.answers.get(key)) is None:
        return None, ""
    return "cannot judge" if answer.cannot_judge else answer.level, answer.note
