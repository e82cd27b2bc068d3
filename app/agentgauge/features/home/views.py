"""The view that a project opens on: its latest finding, with the ranking behind it."""

from dataclasses import dataclass

from agentgauge.access.roles import Caller
from agentgauge.charts.base import Colours, apart, colours
from agentgauge.charts.frozen import Picture
from agentgauge.charts.ranking import ranking
from agentgauge.features.home import findings
from agentgauge.features.home.findings import ProjectFinding
from agentgauge.features.matches.views import MatchesParameters, MatchesResult, show_standings
from agentgauge.features.runs import variants
from agentgauge.scoring.results import VariantScore
from agentgauge.store.database import Database
from agentgauge.web.views import TreeId, View, ViewParameters, ViewResult, shared


class OverviewParameters(ViewParameters):
    path = ""

    tree: TreeId = None


@dataclass(frozen=True, kw_only=True)
class OverviewResult(ViewResult[OverviewParameters]):
    """A project's finding, if it has one. `scores` has the variants that it compares, best first.

    A finding from matches has their `standings`, whose charts are pinned from the Matches page.
    """

    finding: ProjectFinding | None
    scores: dict[str, VariantScore]
    colours: Colours
    standings: MatchesResult | None


@shared
def show_overview(db: Database, caller: Caller, project_id: int, asked: OverviewParameters) -> OverviewResult:
    """Show a project's latest finding: by default from the tree that it opens on."""
    finding = findings.latest(db, caller, project_id=project_id, tree_id=asked.tree, wait=False)
    answer = finding and finding.answer
    scores = {variant.name: variant for variant in answer.verdict.variants} if answer else {}
    palette = apart(colours(variants.names(db, caller, project_id=project_id)), scores)
    is_ranked = answer and answer.verdict.outcome != "no_score"
    league = finding and finding.played and finding.played.league.key
    standings = show_standings(db, caller, project_id, MatchesParameters(league=league)) if league else None
    return OverviewResult(
        parameters=asked.but(tree=answer.tree_id) if answer else asked,
        sentence=finding.headline if finding else "",
        charts={"ranking-chart": Picture(ranking(answer.verdict, palette))} if answer and is_ranked else {},
        finding=finding,
        scores=scores,
        colours=standings.colours or palette if standings else palette,
        standings=standings,
    )


OVERVIEW = View("overview", OverviewParameters, show_overview)
