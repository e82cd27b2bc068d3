"""A small dashboard for the guard patrol's project."""

from agentgauge.demo.stage import Stage
from agentgauge.features.dashboards.composing import compose
from agentgauge.features.dashboards.pins import NewPin
from agentgauge.features.dashboards.views.sources import ProjectViews
from agentgauge.features.history.views import HISTORY, HistoryParameters
from agentgauge.features.verdicts.views import VERDICT, VerdictParameters

_ABOUT = (
    "These pins are live, so they follow each new build. A frozen pin keeps the numbers of one moment.\n\n"
    'Editors add to it with "Pin", under any chart or above a verdict. "Share" makes a read-only link that '
    'needs no account, and "Download" makes a report.'
)


def add_dashboard(stage: Stage) -> None:
    project = ProjectViews(stage.db, stage.caller, stage.project_id, (VERDICT, HISTORY))
    new = (
        project.source(VerdictParameters()).pin(title="The latest build against the baseline"),
        project.source(HistoryParameters(), "line").pin(title="Guard quality, night by night"),
        project.source(HistoryParameters(), "grid").pin(
            title="Each level against the baseline", width="half"
        ),
        NewPin("note", "About this dashboard", _ABOUT, width="half"),
    )
    compose(stage.db, stage.caller, project_id=stage.project_id, name="Nightly guards", new=new)
