import os
import signal
import threading
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from agentgauge.anytime import chunks, engines, kernel
from agentgauge.anytime.engines import open_engine
from agentgauge.anytime.planning import SweepRequest, make_plan
from agentgauge.anytime.running import SweepProgress, run
from agentgauge.anytime.tally import Tally
from agentgauge.errors import BadInput, Conflict
from agentgauge.records.limits import Limits
from tests.support.programs import free_port
from tests.support.sweeps import numbers, plan_of, played


def first_blocks(progress, count):
    with open_engine(2) as engine:
        return list(islice(run(progress, engine, threading.Event()), count))


def test_the_tally_has_each_cells_mean_and_standard_error():
    plan = plan_of(side="12,14", agents="2,5")
    each = np.vstack([kernel.totals(p.cells, 0, range(70)) / (2 * p.agents * 30) for p in plan.panels])
    scores, errors = played(plan).scores(plan)
    assert scores == pytest.approx(each.mean(axis=1))
    assert errors == pytest.approx(each.std(axis=1, ddof=1) / np.sqrt(70))


@pytest.mark.parametrize(
    "changes", [{}, {"side": 1000, "agents": 1000}, {"iterations": 100_000, "repeats": 40}]
)
def test_chunks_cover_every_episode_once_and_start_with_a_whole_rough_heatmap(changes):
    plan = plan_of(**{"repeats": 1001, **changes})
    covered = np.zeros((plan.rows, plan.repeats), dtype=int)
    for chunk in SweepProgress(plan).remaining():
        assert chunk.block.repeats.start == 0 or covered[:, :16].all()
        covered[np.ix_(*chunk.block)] += 1
    assert (covered == 1).all()


def test_the_numbers_are_the_same_on_any_threads_and_when_repeats_are_added_later():
    plan = plan_of(repeats=150)
    earlier = Tally.unpack(played(replace(plan, repeats=37)).packed())
    assert (
        numbers(played(plan, threads=1)) == numbers(played(plan, threads=5)) == numbers(played(plan, earlier))
    )
    assert numbers(played(plan)) != numbers(played(replace(plan, seed=1)))


def test_a_stopped_sweep_is_a_smaller_sweep():
    progress = SweepProgress(plan_of(repeats=500))
    first_blocks(progress, 7)
    assert numbers(progress.result) == numbers(played(plan_of(repeats=32)))
    assert progress.share == pytest.approx((32 + 16 / 3) / 500)


def test_within_the_first_round_the_cells_that_it_reached_have_scores():
    progress = SweepProgress(plan := plan_of())
    first_blocks(progress, 1)
    scores, _ = progress.result.scores(plan)
    assert scores[:9].tolist() == played(plan_of(repeats=16)).scores(plan)[0][:9].tolist()
    assert np.isnan(scores[9:]).all()


def test_blocks_that_were_kept_are_not_played_again():
    plan = plan_of()
    kept = first_blocks(SweepProgress(plan), 2)
    resumed = SweepProgress(plan, None, kept)
    later = first_blocks(resumed, 1000)
    assert not {block for block, _ in kept} & {block for block, _ in later}
    assert numbers(resumed.tally) == numbers(played(plan))


def test_it_stops_at_the_first_round_that_meets_the_target():
    plan = plan_of(repeats=None, target_se=0.006)
    tally = played(plan)
    before = next(round_.start for round_ in chunks.rounds(plan) if round_.stop == tally.repeats)
    assert tally.scores(plan)[1].max() <= 0.006 < played(plan_of(repeats=before)).scores(plan)[1].max()


@pytest.mark.parametrize(
    ("wish", "ends"),
    [
        (SweepRequest(), [16, 32, 48, 64, 96, 144, 208, 304, 432, 560]),
        (SweepRequest(agents=300), [16, 32, 48, 64, 80, 96, 112, 128, 144, 160]),
    ],
)
def test_the_rounds_at_which_a_target_can_stop_change_only_with_the_kernels_version(wish, ends):
    plan = make_plan(wish, Limits())
    assert (plan.kernel_version, [round_.stop for round_ in islice(chunks.rounds(plan), 10)]) == (1, ends)


def test_what_is_kept_does_not_grow_with_the_repeats():
    plans = (plan_of(modes=["random"], iterations=1, repeats=repeats) for repeats in (2_000, 50_000))
    assert len({len(played(plan).packed()) for plan in plans}) == 1


def test_a_worker_with_another_kernel_refuses_its_chunk():
    with pytest.raises(Conflict, match="same AgentGauge"):
        chunks.play(replace(next(SweepProgress(plan_of()).remaining()), kernel_version=0))


def loopback_cluster(workers):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    )


@pytest.mark.slow
def test_dask_gives_the_same_numbers_though_a_worker_is_killed():
    plan = plan_of(repeats=3000)
    expected, progress = numbers(played(plan)), SweepProgress(plan)
    with loopback_cluster(2) as cluster, open_engine(scheduler=cluster.scheduler_address) as engine:
        blocks = run(progress, engine, threading.Event())
        next(blocks)
        os.kill(cluster.workers[0].pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        assert len(list(blocks)) > 20
    assert numbers(progress.tally) == expected


def test_a_scheduler_that_is_missing_idle_or_gone_is_reported(monkeypatch):
    def play_at(address, meanwhile=lambda: None):
        with open_engine(scheduler=address) as engine:
            meanwhile()
            list(run(SweepProgress(plan_of()), engine, threading.Event()))

    monkeypatch.setattr(engines, "CONNECT_SECONDS", 1)
    with loopback_cluster(0) as cluster:
        with pytest.raises(BadInput, match="No Dask scheduler answers"):
            play_at(f"tcp://127.0.0.1:{free_port()}")
        monkeypatch.setattr(engines, "CONNECT_SECONDS", 5)
        with monkeypatch.context() as patch, pytest.raises(BadInput, match="has had no worker"):
            patch.setattr(engines, "WORKERLESS_SECONDS", 0.2)
            play_at(cluster.scheduler_address)
        with pytest.raises(BadInput, match="went away"):
            play_at(cluster.scheduler_address, threading.Timer(0.3, cluster.close).start)
