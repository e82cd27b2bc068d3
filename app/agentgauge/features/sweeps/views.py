"""The query parameters of a sweep's pages and routes, and its report as one file."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import Depends

from agentgauge.anytime.analyses import advice
from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.budget import Amendment
from agentgauge.anytime.planning import described
from agentgauge.charts.sweeps.views import Asked, views_for
from agentgauge.features.sweeps.cells import Square
from agentgauge.web.reports import self_contained

AskedBudget = Annotated[Amendment, Depends()]
AskedSquare = Annotated[Square, Depends()]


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
