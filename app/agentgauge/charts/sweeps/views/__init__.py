"""The views of a sweep: `decisions` has those that say what to build, and `paper` the paper's finer analyses."""

from agentgauge.anytime.plan import Plan
from agentgauge.charts.sweeps.views import decisions, paper
from agentgauge.charts.sweeps.views.base import Asked, View

__all__ = ["VIEWS", "Asked", "View", "first_view", "views_for"]

VIEWS = (*decisions.VIEWS, *paper.VIEWS)


def views_for(plan: Plan) -> list[View]:
    """Those that the plan has the modes, ranges and sizes for."""
    return [view for view in VIEWS if view.fits(plan)]


def first_view(plan: Plan) -> str:
    """The key of the view that answers the question with which the sweep was started."""
    if plan.target_score is not None:
        return "cheapest"
    return "comparison" if plan.policy else "heatmaps"
