"""The view of a project's ratings under one rubric."""

from dataclasses import dataclass
from typing import Annotated

from agentgauge.access.roles import Caller
from agentgauge.charts import ratings as charts
from agentgauge.charts.base import Colours, apart, colours
from agentgauge.charts.frozen import Picture
from agentgauge.features.ratings import results
from agentgauge.features.ratings.results import RatingResults
from agentgauge.features.runs import variants
from agentgauge.features.samples.windows import BuildWindow, window_of
from agentgauge.store.database import Database
from agentgauge.web.views import Refers, VariantName, View, ViewParameters, ViewResult, shared

# More shapes than this hide one another.
_MOST_PROFILES = 4


class RatingsParameters(ViewParameters):
    """A rubric's key, and one of its versions. With no `version`, the view follows the newest."""

    path = "/ratings"

    rubric: Annotated[str | None, Refers("rubrics")] = None
    version: int | None = None
    before: VariantName = None


@dataclass(frozen=True, kw_only=True)
class RatingsResult(ViewResult[RatingsParameters]):
    """The ratings that the caller may see, in a `window` of the rated builds.

    `unrated` are those of the two newest variants that have none.
    """

    found: RatingResults
    colours: Colours
    unrated: list[str]
    window: BuildWindow


@shared
def show_ratings(db: Database, caller: Caller, project_id: int, asked: RatingsParameters) -> RatingsResult:
    """Show the ratings under a rubric: by default the one last rated with."""
    key = asked.rubric or results.last_rubric(db, caller, project_id=project_id)
    among = results.rated_variants(db, caller, project_id=project_id, key=key)
    window = window_of(db, caller, project_id=project_id, before=asked.before, among=among)
    found = results.get(
        db, caller, project_id=project_id, key=key, version=asked.version, builds=window.names
    )
    covers = "" if window.is_whole else f" This covers {window.words} with ratings."
    rubric, rated = found.rubric, found.summary.variants
    names = variants.names(db, caller, project_id=project_id)
    featured = found.summary.featured(_MOST_PROFILES)
    palette = apart(colours(names), (variant.name for variant in reversed(featured)))
    which = "The highest rated variant, and the newest." if len(featured) < len(rated) else ""
    drawn = {}
    if featured:
        if radar := charts.radar(rubric, featured, palette):
            drawn["radar"] = Picture(radar, which or "The further out, the better.")
        drawn["bars"] = Picture(charts.bars(rubric, featured, palette), which or "The mean over raters.")
    if len(rated) > 1:
        drawn["builds"] = Picture(
            charts.across_builds(rubric, rated, palette),
            "All under the same weights. "
            "Around each E is its 95% interval: where it would likely be with many more ratings.",
        )
    return RatingsResult(
        parameters=asked.but(rubric=key),
        sentence=found.summary.headline + covers,
        charts=drawn,
        found=found,
        colours=palette,
        unrated=[name for name in names[-2:] if name not in among and name not in found.withheld],
        window=window,
    )


RATINGS = View("ratings", RatingsParameters, show_ratings)
