"""The tabs of a sweep: `decisions` has those that say what to build, and `paper` the paper's finer analyses."""

from agentgauge.anytime.plan import Plan
from agentgauge.charts.sweeps.tabs import decisions, paper
from agentgauge.charts.sweeps.tabs.base import SweepTab, TabContents, TabInput

__all__ = ["TABS", "SweepTab", "TabContents", "TabInput", "first_tab", "tabs_for"]

TABS = (*decisions.TABS, *paper.TABS)


def tabs_for(plan: Plan) -> list[SweepTab]:
    """List the tabs that the plan has the modes, ranges and sizes for."""
    return [tab for tab in TABS if tab.fits(plan)]


def first_tab(plan: Plan) -> str:
    """Name the tab that answers the question with which the sweep was started."""
    if plan.target_score is not None:
        return "cheapest"
    return "comparison" if plan.policy else "heatmaps"
