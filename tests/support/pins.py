"""Pinning without a server."""

from agentgauge.features.dashboards.views.sources import ProjectViews
from agentgauge.server import VIEWS


def verdict_pin(db, caller, project, title, chart=None):
    """A live pin of the project's verdict, or of one of its charts."""
    return ProjectViews(db, caller, project, VIEWS).at(None, chart).pin(title=title)
