"""A small dashboard for the guard patrol's project."""

from agentgauge.demo.stage import Stage
from agentgauge.features.dashboards import boards, pins
from agentgauge.features.dashboards.pins import NewPin

_PINS = (
    NewPin("verdict", "The latest build against the baseline", page="verdict"),
    NewPin("chart", "Guard quality, night by night", page="history", chart="line"),
    NewPin("chart", "Each level against the baseline", width="half", page="history", chart="grid"),
    NewPin(
        "note",
        "About this dashboard",
        "These pins are live, so they follow each new build. A frozen pin keeps the numbers of one moment.\n\n"
        'Editors add to it with "Pin", under any chart or above a verdict. "Share" makes a read-only link that '
        'needs no account, and "Download" makes a report.',
        width="half",
    ),
)


def add_dashboard(stage: Stage) -> None:
    board = boards.create(stage.db, stage.caller, project_id=stage.project_id, name="Nightly guards")
    for pin in _PINS:
        pins.add(stage.db, stage.caller, dashboard_id=board.id, new=pin)
