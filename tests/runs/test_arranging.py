from datetime import timedelta

import pytest

from agentgauge.errors import BadInput, NotFound
from agentgauge.features.projects import projects
from agentgauge.features.runs import arranging, runs
from agentgauge.features.samples import samples


@pytest.fixture
def ids(db, caller, project):
    grid = [{"rate": rate, "size": size, "seed": "1"} for rate in ("0.1", "0.5") for size in ("8", "9")]
    started = [runs.start(db, caller, project_id=project, variant="grid", parameters=one) for one in grid]
    return [*started, runs.start(db, caller, project_id=project, variant="by hand")]


@pytest.fixture
def counted(db, caller, project):
    """How many runs a verdict would count for each variant."""

    def look():
        evidence = samples.gather(db, caller, project_id=project, metrics=[])
        return {name: sum(run.variant == name for run in evidence.runs) for name in evidence.variants}

    return look


def test_runs_are_regrouped_again_and_again_and_can_be_put_back(db, caller, project, ids, counted):
    offered = arranging.grouping(db, caller, project_id=project).parameters
    assert [(one.name, one.values) for one in offered] == [("rate", ["0.1", "0.5"]), ("size", ["8", "9"])]
    assert arranging.regroup(db, caller, project_id=project, by=["rate"]) == arranging.RunsChanged(
        4, passed_over=1
    )
    assert counted() == {"by hand": 1, "rate=0.1": 2, "rate=0.5": 2}
    arranging.regroup(db, caller, project_id=project, by=["size", "rate"])
    assert counted()["size=9, rate=0.1"] == 1 and len(counted()) == 5
    assert arranging.restore(db, caller, project_id=project).changed == 4
    assert counted() == {"grid": 4, "by hand": 1}
    assert arranging.grouping(db, caller, project_id=project).moved == 0


def test_runs_are_moved_and_left_out(db, caller, project, ids, counted):
    arranging.change_runs(db, caller, project_id=project, run_ids=ids[3:], variant="odd ones")
    arranging.change_runs(db, caller, project_id=project, run_ids=ids[:2], left_out=True)
    assert counted() == {"grid": 1, "odd ones": 2}
    arranging.change_runs(db, caller, project_id=project, run_ids=ids[:1], left_out=False)
    assert counted()["grid"] == 2


def test_a_mistake_changes_nothing(db, caller, project, ids, counted):
    for by, words in ([], "at least one"), (["seed"], "is a seed"), (["rat"], 'Did you mean "rate"'):
        with pytest.raises(BadInput, match=words):
            arranging.regroup(db, caller, project_id=project, by=by)
    foreign = runs.start(db, caller, project_id=projects.create(db, caller, name="Other").id, variant="x")
    with pytest.raises(NotFound):
        arranging.change_runs(db, caller, project_id=project, run_ids=[ids[0], foreign], variant="moved")
    assert counted() == {"grid": 4, "by hand": 1}


def test_only_runs_that_never_ended_go_silent(db, caller, project, ids):
    runs.change(db, caller, run_id=ids[0], state="finished")
    runs.change(db, caller, run_id=ids[1], state="crashed", left_out=True)
    assert arranging.census(db, caller, project_id=project) == arranging.RunCounts(5, 3, [], 1, 1, 1)
    db.silent_after = timedelta(0)
    assert arranging.census(db, caller, project_id=project) == arranging.RunCounts(5, 0, ids[2:], 1, 1, 1)
