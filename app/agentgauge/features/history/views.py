"""The view of a project's history: a node's score from build to build, and in each scenario."""

from dataclasses import dataclass
from functools import partial

from agentgauge.access.roles import Caller
from agentgauge.charts.frozen import Picture
from agentgauge.charts.history import grid_chart, line_chart
from agentgauge.charts.periods import periods_chart
from agentgauge.errors import BadInput
from agentgauge.features.history import history
from agentgauge.features.history.builds import Build, lineup_of
from agentgauge.features.history.history import ProjectHistory
from agentgauge.features.ratings.blindness import reads_ratings
from agentgauge.features.trees import trees
from agentgauge.features.trees.trees import StoredTree
from agentgauge.features.verdicts.views import VerdictParameters
from agentgauge.scoring.builds.findings import Drop
from agentgauge.store.database import Database
from agentgauge.web.templating import url
from agentgauge.web.views import NodeName, TreeId, VariantName, View, ViewParameters, ViewResult, shared


class HistoryParameters(ViewParameters):
    path = "/history"

    tree: TreeId = None
    node: NodeName = None
    scenario: str | None = None
    before: VariantName = None

    def build_address(
        self, project_id: int, variant: str, scenario: str | None = None, against: str | None = None
    ) -> str:
        """The address of one build's worst runs, on the same tree and node."""
        path = f"/projects/{project_id}/history/build"
        return url(path, variant=variant, scenario=scenario, against=against, tree=self.tree, node=self.node)

    def verdict_on(self, drop: Drop) -> VerdictParameters:
        """The verdict that holds the build with this drop against the one before."""
        pair = (drop.previous, drop.variant)
        return VerdictParameters(
            tree=self.tree, node=self.node, variant=pair, first=drop.variant, drawn=drop.variant
        )


@dataclass(frozen=True, kw_only=True)
class HistoryResult(ViewResult[HistoryParameters]):
    """A node's history, with the tree that it is scored on.

    Nothing is `found` without a tree and a build, or with a `fault` in how the tree fits the data.
    """

    stored: StoredTree | None
    found: ProjectHistory | None = None
    fault: str | None = None


@shared
def show_history(db: Database, caller: Caller, project_id: int, asked: HistoryParameters) -> HistoryResult:
    """Show a node's history: by default the root of the tree that the project opens on."""
    stored = trees.of_project(db, caller, project_id=project_id, tree_id=asked.tree)
    if stored is None or not lineup_of(db, caller, project_id).builds():
        return HistoryResult(parameters=asked, stored=stored)
    metrics = stored.tree.under(asked.node).metrics
    try:
        found = history.get(
            db,
            caller,
            project_id=project_id,
            tree_id=stored.id,
            node=asked.node,
            before=asked.before,
            wait=False,
        )
    except BadInput as refusal:
        return HistoryResult(parameters=asked, stored=stored, fault=refusal.message)
    traced, is_pending = found.history, bool(found.whole and found.whole.pending)
    waiting = "Its builds have runs that are still going." if traced.unfinished and not traced.grid else ""
    # A scenario chosen for another node may not exist for this one.
    shown = asked.but(tree=stored.id, scenario=asked.scenario if asked.scenario in traced.grid else None)
    return HistoryResult(
        parameters=shown,
        sentence=traced.headline,
        charts=_charts(found, project_id, shown),
        narrowed=dict.fromkeys(("grid", "whole"), shown.but(scenario=None)),
        uses_ratings=reads_ratings(metrics),
        reasons=shown.verdict_on(traced.drops[0]) if traced.drops else None,
        waiting="Its builds are still being summed up." if is_pending else waiting,
        provisional=is_pending,
        stored=stored,
        found=found,
    )


def _charts(found: ProjectHistory, project_id: int, shown: HistoryParameters) -> dict[str, Picture]:
    traced, notes = found.history, [_about(build) for build in found.builds]
    baseline = next((place for place, build in enumerate(found.builds) if build.is_baseline), None)
    address = partial(shown.build_address, project_id)
    details = []
    if traced.drops:
        drop = traced.drops[0]
        details = [f"{drop.variant}: {notes[traced.variants.index(drop.variant)]}", *drop.words()[-1:]]
    charts = {
        "line": Picture(
            line_chart(traced, shown.scenario, baseline, notes, address),
            "The tree takes a higher score here to be worse." if traced.direction < 0 else "",
            finding=traced.headline,
            details=details,
            hint="Click a build for its worst runs.",
        )
    }
    if traced.grid:
        against = (
            f"each scenario's first builds{' here' if found.whole else ''}"
            if baseline is None
            else "the baseline (or than a newer scenario's first builds)"
        )
        crosses = " A cross means that most runs failed." if traced.failures else ""
        charts["grid"] = Picture(
            grid_chart(traced, baseline, address),
            f"Orange is worse than {against}, and blue is better.{crosses}",
            hint="Click a cell for its worst runs.",
        )
    if (whole := found.whole) and whole.periods:
        links = [shown.but(before=before).address(project_id) for before in whole.openings]
        stretch = range(whole.start, whole.start + len(traced.variants))
        size = whole.periods[0].builds
        means = f"Each point is the mean of {size:,} builds. " if size > 1 else ""
        charts["whole"] = Picture(
            periods_chart(traced, whole.periods, links, stretch, whole.baseline_score, whole.loss_place),
            f"{means}The shaded builds are those that are tested one by one.",
            finding=traced.loss.words() if traced.loss else "",
            hint="Click a point to open its builds.",
        )
    return charts


def _about(build: Build) -> str:
    return " · ".join(
        filter(None, (f"{build.date:%Y-%m-%d}", build.commit[:10], " ".join(build.note.split())))
    )


HISTORY = View("history", HistoryParameters, show_history)
