import pytest

from agentgauge.access import activity
from agentgauge.anytime.planning import SweepRequest
from agentgauge.features.history.builds import builds_of
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.sweeps import cells, lifecycle
from agentgauge.records.limits import Limits
from agentgauge.store.paging import Window


@pytest.fixture
def put(db, caller, project):
    return lambda name, **fields: variants.put(
        db, caller, project_id=project, name=name, change=VariantUpdate(**fields)
    )


@pytest.fixture
def having(db, caller, project):
    return lambda field="name": [b.name for b in builds_of(db, caller, project) if getattr(b, field)]


def test_accepting_a_build_moves_the_pin_only_forwards(db, caller, project, put, having):
    put("ash", accepted=True)
    assert having("is_baseline") == []
    put("birch", is_baseline=True)
    put("ash", accepted=True)
    put("cedar", accepted=True, left_out=True)
    put("elm", accepted=True, is_baseline=False)
    assert having("is_baseline") == ["birch"]
    assert put("fir", accepted=True).is_baseline
    put("ash", accepted=False)
    assert (having("is_baseline"), having("accepted")) == (["fir"], ["elm", "fir"])
    log = activity.list_activity(db, caller, project_id=project, window=Window(limit=2)).items
    assert [entry.deed for entry in log] == ['no longer accepts the build "ash"', 'accepted the build "fir"']


def test_the_edit_page_accepts_a_build_and_saving_it_again_leaves_the_pin(site, api, project, put, having):
    put("ash", is_baseline=True)
    made = put("birch")
    address = f"/projects/{project}/variants/{made.id}"
    fields = {"name": "birch", "date": f"{made.date:%Y-%m-%dT%H:%M}", "accepted": "on"}
    site.post(address, data={**fields, "revision": made.revision})
    assert having("is_baseline") == having("accepted") == ["birch"]
    put("ash", is_baseline=True)
    site.post(address, data={**fields, "note": "Slower on purpose", "revision": made.revision + 1})
    assert having("is_baseline") == ["ash"]
    assert api.patch(f"/variants/{made.id}", json={"accepted": False}).json()["accepted"] is False


def test_a_sweeps_cell_is_no_build_until_it_has_a_run(api, db, caller, project, put, having):
    put("ash", is_baseline=True)
    put("birch")
    wish = SweepRequest(modes=("direct",), side=8, agents=2, iterations=5, repeats=4)
    sweep = lifecycle.start(db, caller, project_id=project, wish=wish, limits=Limits())
    cells.attach(db, caller, sweep_id=sweep.id, square=cells.CellAddress("direct", 1, 1), variant="ants")
    assert (having(), having("is_build")) == (["ash", "birch", "ants"], ["ash", "birch"])
    assert variants.baseline_and_latest(db, caller, project_id=project) == ("ash", "birch")
    tree = {"root": {"name": "Pace", "metric": "speed"}}
    assert api.post(f"/projects/{project}/gate", json={"tree": tree}).json()["candidate"] == "birch"
    api.post(f"/projects/{project}/runs", json={"variant": "ants"})
    assert variants.baseline_and_latest(db, caller, project_id=project) == ("ash", "ants")
