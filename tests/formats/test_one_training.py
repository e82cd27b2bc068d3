"""The many event files that one training may leave, as tensorboardX writes them."""

import itertools
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorboardX import SummaryWriter
from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.record_writer import RecordWriter
from tensorboardX.summary import scalar

from agentgauge.errors import BadInput, TooLarge
from agentgauge.formats import points
from agentgauge.formats.reading import read_files
from agentgauge.records.limits import Limits

REWARD = "Environment/Cumulative Reward"


@pytest.fixture
def log(tmp_path):
    """Write an event file in which `tag` has these values by step. Each file is later than the last."""
    numbers = itertools.count(1)

    def write(folder, values, tag="gain", restart=None, opened=None):
        number = next(numbers)
        opened = opened or 1000 * number
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        events = [Event(wall_time=opened, file_version="brain.Event:2")]
        if restart is not None:
            events.append(Event(wall_time=opened, step=restart, session_log=SessionLog(status="START")))
        for at, (step, value) in enumerate(values.items(), 1):
            summary = scalar("x", value)
            summary.value[0].tag = tag
            events.append(Event(wall_time=opened + at, step=step, summary=summary))
        path = tmp_path / folder / f"events.out.tfevents.{number}.host"
        writer = RecordWriter(str(path))
        for event in events:
            writer.write(event.SerializeToString())
        writer.close()
        return path

    return write


@pytest.fixture
def writer(tmp_path):
    """Open tensorboardX's writer on a folder, each time with a file of its own."""
    return lambda folder: SummaryWriter(str(tmp_path / folder), filename_suffix=f".{time.time_ns()}")


def curve(steps, value=1):
    return dict.fromkeys(steps, value)


@pytest.mark.parametrize(
    ("first", "second", "runs"),
    [
        ([10, 20], [30, 40], [[1, 1, 2, 2]]),
        ([10, 20, 30, 40], [30], [[1, 1, 2]]),
        ([10, 20, 30], [21], [[1, 1, 2]]),
        ([10], [20], [[1, 2]]),
        ([10, 20], [10, 20, 30], [[1, 1], [2, 2, 2]]),
        ([13, 40, 75], [22, 51], [[1, 1, 1], [2, 2]]),
        ([0], [0], [[1], [2]]),
        ([700], [760], [[1], [2]]),
        (range(11, 70, 10), range(33, 80, 10), [[1] * 6, [2] * 5]),
        ([0, 1, 2, 3], [0, 4, 5], [[1, 1, 1, 1, 2, 2]]),
        ([0, 50, 51, 52], [0, 50, 51], [[1] * 4, [2] * 3]),
    ],
)
def test_a_file_that_takes_up_a_training_joins_it_and_one_that_begins_afresh_does_not(
    read_saved, log, first, second, runs
):
    log("ppo", curve(first))
    log("ppo", curve(second, 2))
    assert read_saved({}, paths=["ppo"]).values("gain") == {"ppo": runs}


def test_seeds_in_one_folder_are_each_taken_up_by_their_own_file(read_saved, log):
    log("ppo", curve([1, 2, 3], 1), opened=10)
    log("ppo", curve([1, 2, 3, 4, 5], 2), opened=11)
    log("ppo", curve([4, 5], 1), opened=50)
    log("ppo", curve([6], 2), opened=51)
    assert read_saved({}, paths=["ppo"]).values("gain") == {"ppo": [[1] * 5, [2] * 6]}


def test_a_training_goes_on_though_most_of_its_tags_count_from_0_again(read_saved, writer):
    for steps in (range(8), range(6, 12)):
        with writer("ppo") as own:
            for batch, step in enumerate(steps):
                own.add_scalar("gain", step, step)
                own.add_scalar("loss", 1, batch)
                own.add_scalar("norm", 1, batch)
    assert read_saved({}, paths=["ppo"]).values("gain") == {"ppo": [list(range(12))]}


def test_a_tag_that_begins_late_does_not_join_two_seeds(read_saved, writer):
    for first_win in (10, 16):
        with writer("ppo") as own:
            for step in range(20):
                own.add_scalar("gain", first_win, step)
                if step >= first_win:
                    own.add_scalar("time_to_win", 1, step)
    assert read_saved({}, paths=["ppo"]).values("gain") == {"ppo": [[10] * 20, [16] * 20]}


@pytest.mark.parametrize("held", [2, 1000])
@pytest.mark.parametrize("beside", [{}, {"ppo/notes.md": "x"}])
def test_seeds_through_one_writer_are_runs(read_saved, writer, monkeypatch, held, beside):
    monkeypatch.setattr(points, "HELD_POINTS", held)
    with writer("ppo") as own:
        for seed, length in ((1, 4), (2, 3), (3, 5)):
            for step in range(length):
                own.add_scalar("gain", seed, step)
                own.add_scalar("loss", -seed, 10 * step)
            own.add_scalar("result", 7 * seed, length)
    read = read_saved(beside, paths=["ppo"])
    assert read.values("gain") == {"ppo": [[1] * 4, [2] * 3, [3] * 5]}
    assert read.values("result") == {"ppo": [[7], [14], [21]]}
    with pytest.raises(TooLarge, match="starts again"):
        read_saved({}, paths=["ppo"], limits=Limits(file_runs=2))


def test_a_count_of_batches_that_starts_again_each_epoch_is_one_run(read_saved, writer):
    with writer("cnn") as own:
        for epoch in range(3):
            for batch in range(4):
                own.add_scalar("loss", 1, batch)
            own.add_scalar("gain", epoch, epoch)
    assert read_saved({}, paths=["cnn"]).values("gain") == {"cnn": [[0, 1, 2]]}


def test_a_loss_that_goes_on_falling_over_such_counts_is_one_run(read_saved, writer):
    with writer("cnn") as own:
        for batch in range(40):
            own.add_scalar("loss", 10 / (batch + 1), batch % 8)
    assert len(read_saved({}, paths=["cnn"]).runs) == 1


@pytest.mark.parametrize("steps", [[1, 2, 3, 0], [4, 3, 2, 1], [1, 3, 2, 4, 6, 5, 7, 8]])
def test_steps_out_of_order_are_one_run(read_saved, log, steps):
    log("ppo", curve(steps))
    assert len(read_saved({}, paths=["ppo"]).runs) == 1


@pytest.mark.parametrize("joined", [False, True])
def test_a_restart_purges_every_tag_from_its_step(read_saved, log, monkeypatch, joined):
    monkeypatch.setattr(points, "HELD_POINTS", 2)
    paths = [
        log("ppo", curve([1, 2, 3, 4, 5])),
        log("ppo", {2: 1, 4: 9}, "test"),
        log("ppo", {4: 2}, restart=3),
    ]
    files = {"ppo.tfevents": b"".join(map(Path.read_bytes, paths))} if joined else {}
    read = read_saved(files, paths=list(files) or ["ppo"])
    assert read.points("gain") == [(1, None, 1), (2, None, 1), (4, None, 2)]
    assert read.points("test") == [(2, None, 1)]
    assert len(read.runs) == 1 and "restarted" in read.warnings[0]


def test_the_lines_of_add_scalars_are_agents_or_splits(read_saved, tmp_path):
    for _ in range(2):
        with SummaryWriter(str(tmp_path / "ppo"), filename_suffix=str(time.time_ns())) as writer:
            writer.add_scalars("team/gain", {"fox": 1, "hen": 2}, 5)
            writer.add_scalars("loss", {"train": 3, "val": 4}, 5)
    read = read_saved({}, paths=["ppo"])
    assert (read.variants, len(read.runs)) == (["ppo"], 2)
    assert sorted(read.points("team/gain")) == [(5, "fox", 1)] * 2 + [(5, "hen", 2)] * 2
    assert read.values("loss/val") == {"ppo": [[4], [4]]}


@pytest.mark.parametrize(
    ("tag", "lines", "curves"),
    [
        ("reward", "mean std", [("reward", None), ("reward/std", None)]),
        ("reward", "min avg", [("reward/min", None), ("reward", None)]),
        ("reward", "ppo mine", [("reward/ppo", None), ("reward/mine", None)]),
        ("reward", "p10 p90", [("reward/p10", None), ("reward/p90", None)]),
        ("reward", "agent_0 mean", [("reward", "agent_0"), ("reward/mean", None)]),
        ("loss", "actor critic", [("loss/actor", None), ("loss/critic", None)]),
        ("loss", "robot1 robot2", [("loss", "robot1"), ("loss", "robot2")]),
    ],
)
def test_only_lines_that_may_be_agents_are_averaged(read_saved, writer, tag, lines, curves):
    with writer("ppo") as own:
        own.add_scalars(tag, {line: at for at, line in enumerate(lines.split())}, 5)
    read = read_saved({}, paths=["ppo"])
    found = {value: (name, agent) for name in read.metrics for _, agent, value in read.points(name)}
    assert found == dict(enumerate(curves))


def test_pytorchs_sub_folders_need_the_event_file_above_them(read_saved, log):
    log("ppo/team_gain_fox", {1: 3}, "team/gain")
    log("ppo/team_gain_hen", {1: 4}, "team/gain")
    assert read_saved({}, paths=["ppo"]).variants == ["team_gain_fox", "team_gain_hen"]
    log("ppo", {})
    assert read_saved({}, paths=["ppo"]).points("team/gain") == [(1, "fox", 3), (1, "hen", 4)]


def test_add_hparams_gives_the_run_its_settings_and_final_values(read_saved, tmp_path):
    with SummaryWriter(str(tmp_path / "ppo")) as writer:
        writer.add_scalar("gain", 1, 0)
        writer.add_hparams({"lr": 0.5, "seed": 7, "net": "mlp"}, {"gain": 8, "wins": 3})
    read = read_saved({}, paths=["ppo"])
    (run,) = read.runs
    assert (run.variant, run.seed, run.parameters) == ("ppo", "7", {"lr": "0.5", "net": "mlp", "seed": "7"})
    assert [read.values(name)["ppo"] for name in ("gain", "hparam/gain", "wins")] == [[[1]], [[8]], [[3]]]
    assert read.warnings == []


def test_a_sweep_of_add_hparams_is_a_run_for_each_call(read_saved, tmp_path):
    with SummaryWriter(str(tmp_path / "grid")) as writer:
        for lr, seed in itertools.product((1, 2), (5, 6)):
            writer.add_hparams({"lr": lr, "seed": seed}, {"wins": lr * seed})
    wins = {variant: sorted(runs) for variant, runs in read_saved({}, paths=["grid"]).values("wins").items()}
    assert wins == {"grid, lr=1": [[5], [6]], "grid, lr=2": [[10], [12]]}


def test_add_hparams_again_with_the_same_settings_is_another_run(read_saved, writer):
    with writer("grid") as own:
        for at, (lr, wins) in enumerate([(1, 2), (1, 8), (2, 4), (2, 5)]):
            own.add_hparams({"lr": lr}, {"wins": wins}, name=f"170000000{at}.0")
    assert read_saved({}, paths=["grid"]).values("wins") == {
        "grid, lr=1": [[2], [8]],
        "grid, lr=2": [[4], [5]],
    }


def test_add_hparams_after_each_epoch_is_one_run(read_saved, writer):
    with writer("cnn") as own:
        for epoch in (1, 2, 3):
            own.add_scalar("gain", epoch, epoch)
            own.add_hparams({"lr": 1}, {"wins": epoch}, name=f"170000000{epoch}.0")
    assert len(read_saved({}, paths=["cnn"]).runs) == 1


def test_a_sweeps_folders_are_grouped_by_their_settings_or_by_those_chosen(read_saved, writer):
    for lr, seed in itertools.product((0.5, 2), (5, 6)):
        with writer(f"grid/try_lr{lr}_{seed}") as own:
            own.add_hparams({"lr": lr, "net": "mlp", "seed": seed}, {"wins": lr * seed})
    read = read_saved({}, paths=["grid"])
    assert read.values("wins") == {"try, lr=0.5": [[2.5], [3]], "try, lr=2": [[10], [12]]}
    chosen = read_saved({}, paths=["grid"], roles={"net": "variant", "lr": "scenario"})
    assert [(run.variant, run.scenario) for run in chosen.runs[1:3]] == [("net=mlp", "0.5"), ("net=mlp", "2")]


def test_keras_splits_are_metrics_of_one_run(read_saved, log):
    for value, folder in enumerate(["cnn/train", "cnn/validation", "mlp/train", "mlp/validation"]):
        log(f"logs/{folder}", {0: 9, 1: value}, "epoch_loss")
    read = read_saved({}, paths=["logs"])
    assert len(read.runs) == 2
    assert read.values("validation/epoch_loss") == {"cnn": [[9, 1]], "mlp": [[9, 3]]}
    picked = read_saved({}, paths=["logs/cnn/validation", "logs/mlp/validation"])
    assert picked.values("epoch_loss") == {"cnn": [[9, 1]], "mlp": [[9, 3]]}


def test_ml_agents_behaviours_are_the_agents_of_one_run(read_saved, log):
    for behaviour, values in [("Keeper", {10: 1}), ("Striker", {10: 2}), ("Keeper", {20: 3})]:
        log(f"kickoff/{behaviour}", values, REWARD)
    own = {"kickoff/configuration.yaml": "behaviors:\n", "kickoff/run_logs/timers.json": '{"total": 4.5}'}
    read = read_saved(own, paths=["kickoff"])
    assert (read.variants, len(read.runs), read.warnings) == (["kickoff"], 1, [])
    assert read.points(REWARD) == [(10, "Keeper", 1), (10, "Striker", 2), (20, "Keeper", 3)]


def test_seeds_in_numbered_folders_stay_runs_of_their_variant(read_saved, log):
    for folder in ("ppo/s1", "ppo/s2", "ppo/s3", "sac/s1", "sac/s2"):
        log(f"all/{folder}", {1: 1}, REWARD)
    assert read_saved({}, paths=["all"]).values(REWARD) == {"ppo": [[1]] * 3, "sac": [[1]] * 2}


def test_one_training_in_three_formats_is_one_run(read_saved, log):
    log("ppo", {5: 1, 10: 2})
    files = {
        "ppo/progress.csv": "time/total_timesteps,gain,fps\n10,2,60\n",
        "ppo/monitor.csv": "r,l,t\n4,10,1\n",
    }
    read = read_saved(files, paths=["ppo"])
    assert (len(read.runs), read.warnings) == (1, [])
    assert [read.values(name)["ppo"] for name in ("gain", "fps", "episode_reward")] == [
        [[1, 2]],
        [[60]],
        [[4]],
    ]
    assert len(read_saved(files, paths=["ppo"], variant_from="file").runs) == 3


def test_an_event_file_with_any_byte_changed_is_read_or_refused(log):
    path = log("ppo", curve([1, 2, 3]), restart=1)
    written = path.read_bytes()

    @settings(max_examples=60, derandomize=True, deadline=None)
    @given(st.integers(12, len(written) - 1), st.integers(0, 255))
    def check(at, byte):
        path.write_bytes(written[:at] + bytes([byte]) + written[at + 1 :])
        try:
            assert sum(len(series) for run in read_files([path]) for series in run.series) <= 3
        except BadInput as refusal:
            assert path.name in str(refusal)

    check()
