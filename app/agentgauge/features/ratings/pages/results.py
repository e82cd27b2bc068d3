"""The Ratings page."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from agentgauge.charts import ratings as charts
from agentgauge.charts.base import apart, colours
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import raters, results, rubrics, traits
from agentgauge.features.runs import variants
from agentgauge.rating.library import GAME
from agentgauge.store.paging import Window, slice_of
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.templating import render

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
    featured = found.summary.featured(_MOST_PROFILES)
    palette = apart(colours(names), (variant.name for variant in reversed(featured)))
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
        doubts=raters.doubts(db, caller, project_id=project.id) if project.allows("write") else [],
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
