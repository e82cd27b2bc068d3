import pytest

from agentgauge.anytime.analyses.surface import surfaces_of
from agentgauge.anytime.planning import SweepRequest
from agentgauge.charts.sweeps.tabs import TabInput, tabs_for
from agentgauge.features.sweeps import lifecycle
from agentgauge.records.limits import Limits
from agentgauge.workers import run_next
from tests.support.pinboard import Pinboard
from tests.support.sweeps import SMALL, plan_of, played


@pytest.fixture
def sweep(db, caller, project, settings):
    """The id of a small sweep that has been played."""
    started = lifecycle.start(db, caller, project_id=project, wish=SweepRequest(**SMALL), limits=Limits())
    run_next(db, settings, lifecycle.JOB)
    return started.id


def test_pins_keep_their_heatmap_and_target_until_the_sweep_is_deleted(sweep, api, db, caller, project):
    board = Pinboard(api, project)
    board.pin(f"/sweeps/{sweep}", "heatmaps-2")
    board.pin(f"/sweeps/{sweep}", "heatmaps-direct-12-5")
    board.pin(f"/sweeps/{sweep}?view=cheapest", "cheapest-overview-1")
    assert board.shown()[:2] == ["Direct talk"] * 2
    assert "target_score=0." in board.panels()[2]["address"]
    lifecycle.delete(db, caller, sweep_id=sweep)
    assert board.shown() == [None] * 3


def test_a_charts_id_does_not_depend_on_which_other_heatmaps_are_complete():
    plan = plan_of(side="12,14", repeats=8)
    surfaces = surfaces_of(plan, played(plan))
    for tab in tabs_for(plan):
        every, some = (tab.show(TabInput(chosen, chosen)).charts for chosen in (surfaces, surfaces[1:]))
        assert {id_: chart.title for id_, chart in some.items()}.items() <= {
            id_: chart.title for id_, chart in every.items()
        }.items()
        assert some or tab.key in ("cheapest", "complexity")
