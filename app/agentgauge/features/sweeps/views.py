"""The view of one tab of a sweep, and the report that holds them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from agentgauge.access.roles import Caller
from agentgauge.anytime.analyses import advice, cheapest
from agentgauge.anytime.analyses.surface import Entropy, Surface, of_size
from agentgauge.anytime.budget import BudgetChange, CostUnit
from agentgauge.anytime.plan import HeatmapPlan
from agentgauge.anytime.planning import described
from agentgauge.charts.frozen import Picture
from agentgauge.charts.sweeps.tabs import SweepTab, TabContents, TabInput, first_tab, tabs_for
from agentgauge.errors import NotFound
from agentgauge.features.sweeps import lifecycle, results
from agentgauge.store.database import Database
from agentgauge.web.assets import self_contained
from agentgauge.web.views import Refers, View, ViewParameters, ViewResult, shared
from agentgauge.wording import quoted


class SweepParameters(ViewParameters):
    """A sweep, the key of a tab as `view`, the size of its heatmaps, and changes to its budget."""

    path = "/sweeps/{sweep_id:int}"

    sweep_id: Annotated[int, Refers("sweeps")]
    view: str | None = None
    side: int | None = None
    agents: int | None = None
    entropy: Entropy = "share"
    target_score: float | None = None
    observation_cost: float | None = None
    communication_cost: float | None = None
    cost_per: CostUnit | None = None

    @property
    def budget(self) -> BudgetChange:
        return BudgetChange(self.target_score, self.observation_cost, self.communication_cost, self.cost_per)


@dataclass(frozen=True, kw_only=True)
class SweepResult(ViewResult[SweepParameters]):
    """One tab of a sweep, with the heatmaps behind it. It has no sentence until one of those is complete."""

    tab: SweepTab
    surfaces: TabInput
    contents: TabContents


@shared
def show_sweep(db: Database, caller: Caller, project_id: int, asked: SweepParameters) -> SweepResult:
    """Show a tab of a sweep: by default the one that answers its question, at its first side and group size."""
    plan = lifecycle.get(db, caller, sweep_id=asked.sweep_id, project_id=project_id).plan
    tab = next((each for each in tabs_for(plan) if each.key == (asked.view or first_tab(plan))), None)
    if tab is None:
        raise NotFound(f"This sweep has no view {quoted(asked.view)}.")
    first = plan.panel(plan.modes[0], asked.side, asked.agents)
    shown = asked.but(view=tab.key, side=first.side, agents=first.agents)
    load = partial(results.surfaces, db, caller, sweep_id=asked.sweep_id, entropy=asked.entropy)
    everything = load(budget=shown.budget)
    if tab.key == "cheapest" and everything[0].panel.plan.target_score is None:
        shown = shown.but(target_score=cheapest.suggested_target(of_size(everything, first)))
        everything = load(budget=shown.budget)
    cell_address = partial(_cell_address, f"/projects/{project_id}/sweeps/{asked.sweep_id}")
    surfaces = TabInput(of_size(everything, first), everything, cell_address)
    contents = tab.show(surfaces)
    drawn = {**contents.overviews, **contents.charts}
    return SweepResult(
        parameters=shown,
        sentence=tab.answer(surfaces) if any(each.complete for each in everything) else "",
        charts={f"{tab.key}-{key}": Picture(chart) for key, chart in drawn.items()},
        aliases={
            f"{tab.key}-{group}{place}": f"{tab.key}-{key}"
            for group, keys in (("overview-", contents.overviews), ("", contents.charts))
            for place, key in enumerate(keys, 1)
        },
        uses_ratings=False,
        tab=tab,
        surfaces=surfaces,
        contents=contents,
    )


def _cell_address(home: str, panel: HeatmapPlan, observation: int, communication: int) -> str:
    place = f"mode={panel.mode}&side={panel.side}&agents={panel.agents}"
    return f"{home}/cell?{place}&observation={observation}&communication={communication}"


def html_report(title: str, surfaces: Sequence[Surface]) -> str:
    """Write every tab of a sweep as one HTML file that needs no server and no network."""
    plan = surfaces[0].panel.plan
    return self_contained(
        "sweeps/report.html",
        ["sweeps"],
        title=title,
        answer=advice.opening(surfaces),
        setting=described(plan),
        repeats=surfaces[0].repeats,
        sections=[(tab, tab.show(TabInput(surfaces, surfaces))) for tab in tabs_for(plan)],
    )


SWEEP = View("sweep", SweepParameters, show_sweep)
