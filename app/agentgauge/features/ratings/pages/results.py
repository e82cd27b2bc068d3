"""The Ratings page."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from agentgauge.charts import ratings as charts
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import raters, results, rubrics
from agentgauge.features.ratings.views import RatingsParameters, show_ratings
from agentgauge.store.paging import Window, slice_of
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}/ratings")

_VARIANTS_A_PAGE = 15


def _rubric_key(project: CurrentProject, caller: SignedIn, db: Db, rubric: str = "") -> str:
    """Find the rubric that the address names, else the one last rated with."""
    return rubric or results.last_rubric(db, caller, project_id=project.id)


RubricKey = Annotated[str, Depends(_rubric_key)]


@router.get("")
def ratings_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    disputes: int = 6,
    offset: Annotated[int, Query(ge=0, le=10**12)] = 0,
) -> Response:
    result = show_ratings(db, caller, project.id, RatingsParameters.of_request(request))
    found, rubric = result.found, result.found.rubric
    is_current = found.version == found.newest_version
    projects = (
        results.across_projects(db, caller, project_id=project.id, key=rubric.key) if is_current else []
    )
    alike = {score.project: score.e for score in projects if score.same_weights}
    return render(
        request,
        "ratings/results.html",
        project=project,
        result=result,
        rubrics=rubrics.list_rubrics(db, caller, project_id=project.id),
        in_use=results.rated_rubrics(db, caller, project_id=project.id),
        doubts=raters.doubts(db, caller, project_id=project.id) if project.allows("write") else [],
        scores=slice_of(list(reversed(found.summary.variants)), Window(_VARIANTS_A_PAGE, offset)),
        projects=projects,
        projects_chart=charts.across_projects(rubric, alike, project.name) if len(alike) > 1 else None,
        most_disputes=max(disputes, 1),
    )
