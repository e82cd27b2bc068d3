"""A sweep as one HTML file that needs no server and no network."""

from collections.abc import Sequence

from agentgauge.anytime.analyses import advice
from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.planning import described
from agentgauge.charts.sweeps.views import Asked, views_for
from agentgauge.web.reports import self_contained


def html_report(title: str, surfaces: Sequence[Surface]) -> str:
    plan, asked = surfaces[0].panel.plan, Asked(surfaces, surfaces)
    return self_contained(
        "sweeps/report.html",
        ["sweeps"],
        title=title,
        answer=advice.opening(surfaces),
        setting=described(plan),
        repeats=surfaces[0].repeats,
        sections=[(view, view.show(asked)) for view in views_for(plan)],
    )
