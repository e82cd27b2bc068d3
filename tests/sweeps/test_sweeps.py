import threading
from itertools import islice

import numpy as np
import pytest

from agentgauge.anytime import kernel
from agentgauge.anytime.analyses.surface import surfaces_of
from agentgauge.anytime.engines import open_engine
from agentgauge.anytime.planning import SweepRequest, make_plan
from agentgauge.anytime.running import run
from agentgauge.demo import anytime as demo
from agentgauge.demo.stage import Stage
from agentgauge.errors import BadInput, Conflict, Forbidden, NotFound
from agentgauge.features.runs import variants
from agentgauge.features.samples import samples
from agentgauge.features.sweeps import cells, lifecycle, results
from agentgauge.features.sweeps.cells import CellAddress
from agentgauge.features.trees import trees
from agentgauge.records.limits import Limits
from agentgauge.workers import run_next
from tests.support.people import add_account, add_member
from tests.support.programs import eventually, server_process
from tests.support.sweeps import SMALL, plan_of, played


@pytest.fixture
def sweep(db, caller, project):
    """The id of a small sweep that waits in the queue."""
    return lifecycle.start(db, caller, project_id=project, wish=SweepRequest(**SMALL), limits=Limits()).id


def stored_scores(db, caller, sweep):
    return [(each.score.tolist(), each.se.tolist()) for each in results.surfaces(db, caller, sweep_id=sweep)]


def direct_scores(plan):
    return [(each.score.tolist(), each.se.tolist()) for each in surfaces_of(plan, played(plan))]


def play_some(db, caller, sweep, blocks):
    """Play and store some blocks, as a worker would that then dies."""
    progress = results.progress(db, caller, sweep_id=sweep)
    with open_engine(1) as engine:
        some = list(islice(run(progress, engine, threading.Event()), blocks))
    results.keep(db, caller, sweep_id=sweep, blocks=some, progress=progress)
    return {"blocks": some, "progress": progress}


def values(db, caller, project):
    found = samples.gather(db, caller, project_id=project, metrics=["anytime.score"]).samples
    return [(each.unit.variant, each.unit.pairing, each.reduction.table[0, 0]) for each in found]


def test_repeats_added_later_give_the_numbers_of_one_long_sweep(db, caller, settings, sweep):
    with pytest.raises(Conflict, match="still under way"):
        lifecycle.resume(db, caller, sweep_id=sweep, limits=Limits(), repeats=200)
    run_next(db, settings, "sweep")
    with pytest.raises(BadInput, match="70 repeats already"):
        lifecycle.resume(db, caller, sweep_id=sweep, limits=Limits())
    lifecycle.resume(db, caller, sweep_id=sweep, limits=Limits(), repeats=200)
    run_next(db, settings, "sweep")
    done = lifecycle.get(db, caller, sweep_id=sweep)
    assert (done.state, done.repeats) == ("finished", 200)
    assert "further gains more" in done.answer
    assert stored_scores(db, caller, sweep) == direct_scores(plan_of(repeats=200))


def test_the_first_round_shows_heatmap_by_heatmap_and_is_not_played_twice(db, caller, sweep):
    play_some(db, caller, sweep, 2)
    assert [each.complete for each in results.surfaces(db, caller, sweep_id=sweep)] == [True, True, False]
    ((block, _),) = play_some(db, caller, sweep, 1)["blocks"]
    assert block == (range(18, 27), range(16))


def test_a_worker_given_up_for_dead_cannot_spoil_the_result(db, caller, settings, sweep):
    late = play_some(db, caller, sweep, 4)
    run_next(db, settings, "sweep")
    results.keep(db, caller, sweep_id=sweep, **late)
    assert stored_scores(db, caller, sweep) == direct_scores(plan_of())


def test_an_attached_cell_gives_its_repeats_as_units_even_after_a_change_of_goal(
    db, caller, settings, project, sweep
):
    cells.attach(db, caller, sweep_id=sweep, square=CellAddress("stigmergy", 2, 3), variant="Ants")
    assert values(db, caller, project) == []
    play_some(db, caller, sweep, 13)
    lifecycle.stop(db, caller, sweep_id=sweep)
    lifecycle.resume(db, caller, sweep_id=sweep, limits=Limits(), repeats=90)
    run_next(db, settings, "sweep")
    expected = kernel.totals([plan_of().panel("stigmergy").cell(2, 3)], 0, range(90))[0] / 300
    assert [value for _, _, value in values(db, caller, project)] == expected.tolist()
    episode = cells.episode(db, caller, sweep_id=sweep, square=CellAddress("stigmergy", 2, 3), repeat=81)
    assert episode.score == pytest.approx(expected[81])


def test_a_variant_has_one_cell_which_leaves_with_its_sweep(db, caller, settings, project, sweep):
    run_next(db, settings, "sweep")
    for mode in ("direct", "imitation"):
        made = cells.attach(db, caller, sweep_id=sweep, square=CellAddress(mode, 1, 1), variant="Ants")
    assert len(values(db, caller, project)) == 70
    lifecycle.delete(db, caller, sweep_id=sweep)
    assert values(db, caller, project) == samples.list_metrics(db, caller, project_id=project) == []
    lifecycle.restore(db, caller, sweep_id=sweep)
    assert [metric.name for metric in samples.list_metrics(db, caller, project_id=project)] == [
        "anytime.score"
    ]
    cells.detach(db, caller, sweep_id=sweep, variant_id=made.variant_id)
    assert values(db, caller, project) == []


def test_a_cell_that_was_not_swept_is_refused_and_makes_no_variant(db, caller, project, sweep):
    for square in (
        CellAddress("oracle", 1, 1),
        CellAddress("direct", 4, 1),
        CellAddress("direct", 1, 1, side=50),
    ):
        with pytest.raises(NotFound, match="did not try"):
            cells.attach(db, caller, sweep_id=sweep, square=square, variant="Ants")
    assert variants.names(db, caller, project_id=project) == []


def test_a_viewer_may_only_look_and_an_outsider_not_even_that(db, caller, project, sweep):
    viewer, outsider = add_member(db, caller, project, "viewer"), add_account(db, "outsider")
    square = CellAddress("direct", 1, 1)
    assert len(results.surfaces(db, viewer, sweep_id=sweep)) == 3
    for change in (
        lambda who: lifecycle.start(db, who, project_id=project, wish=SweepRequest(side=1), limits=Limits()),
        lambda who: lifecycle.stop(db, who, sweep_id=sweep),
        lambda who: lifecycle.resume(db, who, sweep_id=sweep, limits=Limits()),
        lambda who: lifecycle.delete(db, who, sweep_id=sweep),
        lambda who: cells.attach(db, who, sweep_id=sweep, square=square, variant="Ants"),
    ):
        for who, refusal in ((viewer, Forbidden), (outsider, NotFound)):
            with pytest.raises(refusal):
                change(who)
    with pytest.raises(NotFound):
        cells.episode(db, outsider, sweep_id=sweep, square=square)


def test_the_demo_compares_three_modes_on_the_same_tasks(db, caller, settings, project):
    demo.build(Stage(db, caller, settings, project, url=""))
    run_next(db, settings, "sweep")
    names, tasks, scores = (
        np.reshape(column, (3, -1)) for column in zip(*values(db, caller, project), strict=True)
    )
    assert (tasks == tasks[0]).all()
    assert names[scores.mean(axis=1).argmax(), 0] == "Imitation"
    assert trees.of_project(db, caller, project_id=project).tree.name == "Ways to talk"


@pytest.mark.slow
def test_after_kill_9_a_sweep_goes_on_from_its_stored_chunks(db, caller, settings, project, tmp_path):
    wish = SweepRequest(side=30, observation="1-3", communication="1-3", repeats=2000)
    expected = direct_scores(make_plan(wish, Limits()))
    sweep = lifecycle.start(db, caller, project_id=project, wish=wish, limits=Limits()).id

    def look():
        return lifecycle.get(db, caller, sweep_id=sweep)

    with server_process(settings.database_url, tmp_path, AGENTGAUGE_THREADS="1"):
        eventually(lambda: look().repeats)
    left = look()
    assert left.state == "running"
    assert 0 < left.repeats < 2000
    assert next(results.progress(db, caller, sweep_id=sweep).remaining()).block.repeats.start >= left.repeats
    eventually(lambda: run_next(db, settings.model_copy(update={"job_timeout_seconds": 0.1}), "sweep"))
    assert (look().state, stored_scores(db, caller, sweep)) == ("finished", expected)
