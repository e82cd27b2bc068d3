"""Stable-Baselines3's monitor, RLlib's progress, and TensorBoard's two formats."""

import json
from pathlib import Path

import numpy as np
import pytest
from tensorboardX import SummaryWriter
from tensorboardX.proto.summary_pb2 import Summary, SummaryMetadata
from tensorboardX.proto.tensor_pb2 import TensorProto

from agentgauge.errors import BadInput
from tests.formats.makers import ends


def test_episodes_stand_at_the_running_total_of_their_lengths(read_saved):
    read = read_saved(
        {"walk.csv": '#{"t_start": 9.5}\r\r\nr,l,t,won\r\r\n-2.5,30,1,True\r\r\n4,12,2,False\r\r\n'}
    )
    assert (read.formats, read.variants) == (["monitor"], ["walk"])
    assert read.points("episode_reward") == [(30, None, -2.5), (42, None, 4)]
    assert set(read.metrics) == {"episode_reward", "episode_length", "won"}
    with pytest.raises(BadInput, match='line 2, column "l"'):
        read_saved("r,l,t\n1,,2\n")


@pytest.mark.parametrize("step", ["timesteps_total", "num_env_steps_sampled_lifetime"])
def test_rllib_policies_are_agents(read_saved, step):
    header = f"training_iteration,{step},policy_reward_mean/red,policy_reward_mean/blue,hist_stats/returns,config/lr"
    read = read_saved(f'{header}\n1,400,2,,"[1, 2]",0.01\n2,800,3,9,"[3]",0.01\n')
    assert read.points("policy_reward_mean") == [(400, "red", 2), (800, "red", 3), (800, "blue", 9)]
    assert set(read.metrics) == {"training_iteration", "policy_reward_mean"}
    assert read.runs[0].parameters == {"config/lr": "0.01"}


def monitor(start, *rows):
    return f'#{{"t_start": {start}, "env_id": "Pond"}}\nr,l,t\n' + "".join(f"{row}\n" for row in rows)


def test_a_vector_envs_files_are_one_run_in_the_order_that_episodes_ended(read_saved):
    files = {
        "sac/0.monitor.csv": monitor(70, "1,5,2", "4,5,9"),
        "sac/1.monitor.csv": monitor(71, "2,7,2", "3,7,4"),
        "sac/2.monitor.csv": monitor(71.5),
    }
    read = read_saved(files, paths=["sac"])
    assert (read.variants, len(read.runs), read.warnings) == (["sac"], 1, [])
    assert sorted(read.points("episode_reward")) == [
        (5, None, 1),
        (12, None, 2),
        (19, None, 3),
        (24, None, 4),
    ]


@pytest.mark.parametrize(
    ("names", "start"), [(("0", "1"), 500), (("seed_0", "seed_1"), 70), (("control", "test"), 70)]
)
def test_monitor_files_of_other_times_or_names_are_other_runs(read_saved, names, start):
    files = {
        f"sac/{name}.monitor.csv": monitor(at, "1,5,9") for name, at in zip(names, (70, start), strict=True)
    }
    assert len(read_saved(files).runs) == 2


@pytest.mark.parametrize(
    ("training", "evaluation"),
    [
        ("monitor.csv", "eval/monitor.csv"),
        ("0.monitor.csv", "evaluation/0.monitor.csv"),
        ("train/monitor.csv", "eval/monitor.csv"),
        ("train.monitor.csv", "eval.monitor.csv"),
    ],
)
def test_an_evaluations_monitor_has_its_own_metrics_at_the_trainings_steps(read_saved, training, evaluation):
    files = {
        f"sac/{training}": monitor(70, "1,5,2", "2,5,9"),
        f"sac/{evaluation}": monitor(71, "10,3,2", "20,3,9", "40,3,10"),
    }
    read = read_saved(files, paths=["sac"])
    assert (len(read.runs), read.values("episode_reward")) == (1, {"sac": [[1, 2]]})
    assert read.points("eval/episode_reward") == [(5, None, 10), (10, None, 20), (10, None, 40)]
    assert ends(read, "eval/episode_reward") == [30]


def test_named_monitors_each_get_their_own_evaluation(read_saved):
    names = ["train/sac", "train/td3", "eval/sac", "eval/td3"]
    read = read_saved({f"{name}.monitor.csv": monitor(70, f"{at},5,2") for at, name in enumerate(names)})
    assert read.values("eval/episode_reward") == {"sac": [[2]], "td3": [[3]]}


@pytest.mark.parametrize(
    "text",
    [
        "2,5,0.1\n6,4,0.3\n",
        "Second try\n\n2,5,0.1\n6,4,0.3\n",
        '#{"t_start": 1}\n2,5,0.1\n6,4,0.3\n',
        '#{"t_start": 1}\nr,l,t,seed,scenario\n2,5,0.1,8,ice\n6,4,0.3,9,mud\n',
    ],
)
def test_a_monitor_file_is_one_run_without_its_header_or_with_more_columns(read_saved, text):
    read = read_saved({"a.monitor.csv": text})
    assert (len(read.runs), read.points("episode_reward")) == (1, [(5, None, 2), (9, None, 6)])


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("1,1,a 2,2,a 3,3,a 4,4,a 2,1,a", [0, 4]),
        ("1,1,a 2,2,a 2,1,a 3,2,a 4,3,a 3,1,a", [0, 2, 5]),
        ("1,,a 2,,a 3,,a 2,,a", [0, 3]),
        ("1,1,a 2,2,a 3,1,a", [0, 1, 2]),
        ("1,1,a 2,2,a 1,1,b", [0, 1, 2]),
        ("3,3,a 2,2,a 1,1,a", [0, 1, 2]),
    ],
)
def test_a_restore_abandons_the_later_rows_of_its_own_trial(read_saved, rows, kept):
    body = "".join(f"{row},{at}\n" for at, row in enumerate(rows.split()))
    read = read_saved(f"training_iteration,iterations_since_restore,trial_id,gain\n{body}")
    assert [value for *_, value in read.points("gain")] == kept
    assert any("restored" in warning for warning in read.warnings) == (len(kept) < len(rows.split()))


def test_a_tune_trials_two_logs_are_one_run_and_its_state_files_none(read_saved):
    def result(n):
        nested = {"media": {}, "policy_reward_mean": {"fox": n}, "timesteps_total": None}
        return json.dumps({**nested, "training_iteration": n, "config": {"seed": 4}}) + "\n"

    files = {"tune/experiment_state-2025-02-02.json": '{"stats": {"start_time": 5}}'}
    for trial in ("slow", "fast"):
        files[f"tune/{trial}/result.json"] = result(1) + result(2)
        files[f"tune/{trial}/progress.csv"] = (
            "config,training_iteration,policy_reward_mean/fox\n{},1,1\n{},2,2\n"
        )
        files[f"tune/{trial}/params.json"] = '{"seed": 4}'
    read = read_saved(files, paths=["tune"])
    assert [(run.variant, run.seed) for run in read.parts[::2]] == [("fast", "4"), ("slow", "4")]
    assert read.points("policy_reward_mean") == [(1, "fox", 1), (2, "fox", 2)] * 2


@pytest.mark.parametrize("with_result", [True, False])
def test_tunes_trials_are_grouped_by_their_config_and_count_once(read_saved, with_result):
    files = {}
    for at, (lr, seed) in enumerate([(1, 7), (1, 8), (2, 7), (2, 8)]):
        folder, config = f"tune/SAC_pond_9f3e1_0000{at}_{at}_lr={lr}_2025-02-02", {"lr": lr, "seed": seed}
        files[f"{folder}/progress.csv"] = f"training_iteration,gain\n1,{at}\n"
        files[f"{folder}/params.json"] = json.dumps(config)
        if with_result:
            files[f"{folder}/result.json"] = json.dumps(
                {"training_iteration": 1, "gain": at, "config": config}
            )
    read = read_saved(files, paths=["tune"])
    assert read.values("gain") == {"SAC_pond, lr=1": [[0], [1]], "SAC_pond, lr=2": [[2], [3]]}
    assert [run.seed for run in read.runs] == ["7", "8"] * 2
    chosen = read_saved(files, paths=["tune"], roles={"config/lr": "variant"})
    assert list(chosen.values("gain").values()) == [[[0], [1]], [[2], [3]]]


def test_tensorboard_downloads_join_by_run_and_others_are_named_by_stem(read_saved):
    names = [
        "run-fast-1-tag-eval_gain.csv",
        "run-fast-1-tag-loss (2).csv",
        "run-slow-tag-loss.csv",
        "speed.csv",
    ]
    read = read_saved(
        {name: f"Wall time,Step,Value\n1700000000.5,10,{at}\n" for at, name in enumerate(names)}
    )
    assert [run.variant for run in read.runs] == ["fast-1", "slow", "speed"]
    assert read.values("loss") == {"fast-1": [[1]], "slow": [[2]]}
    assert set(read.metrics) == {"eval_gain", "loss", "speed"}


@pytest.fixture
def events(tmp_path):
    """The bytes of the event file in which `log` has used tensorboardX's writer."""

    def write(log):
        with SummaryWriter(str(tmp_path / "written")) as writer:
            log(writer)
        (path,) = Path(tmp_path / "written").iterdir()
        return path.read_bytes()

    return write


def test_event_files_give_scalars_and_say_what_was_skipped(read_saved, events):
    def log(writer):
        for step in (0, 300, 2**40):
            writer.add_scalar("train/gain", step / 4, step, walltime=50.0)
            writer.add_scalar("unstepped", step + 0.5 if step < 999 else np.inf)
        writer.add_histogram("weights", np.arange(9), 1)
        writer.add_text("notes", "warm start", 1)

    read = read_saved({"logs/ppo/events.out.tfevents.1": events(log)})
    assert read.variants == ["ppo"]
    assert read.points("train/gain") == [(0, None, 0), (300, None, 75), (2**40, None, 2**38)]
    assert read.points("unstepped") == [(None, None, 0.5), (None, None, 300.5), (None, None, np.inf)]
    assert "Skipped: 1 histogram and 1 text" in read.warnings[0]


def test_scalars_written_as_tensors_are_read(read_saved, events):
    tensors = [
        TensorProto(dtype="DT_FLOAT", tensor_content=np.float32(1.5).tobytes()),
        TensorProto(dtype="DT_DOUBLE", double_val=[0.1]),
        TensorProto(dtype="DT_INT64", int64_val=[-7]),
    ]

    def log(writer):
        described = SummaryMetadata(plugin_data=SummaryMetadata.PluginData(plugin_name="scalars"))
        for step, tensor in enumerate(tensors):
            value = Summary.Value(tag="gain", tensor=tensor, metadata=None if step else described)
            writer.file_writer.add_summary(Summary(value=[value]), step)

    assert read_saved({"tf/events": events(log)}).values("gain") == {"tf": [[1.5, 0.1, -7]]}


def test_a_cut_event_file_keeps_its_whole_events_but_a_damaged_one_is_refused(read_saved, events):
    written = events(lambda writer: [writer.add_scalar("gain", step, step) for step in (1, 2, 3)])
    cut = read_saved({"tf/events": written[:-5]})
    assert cut.values("gain") == {"tf": [[1, 2]]} and "cut short" in cut.warnings[0]
    second = 16 + written[0]
    with pytest.raises(BadInput, match=f"byte {second} is damaged"):
        read_saved({"tf/events": written[:second] + b"\xff" + written[second + 1 :]})


def test_a_row_of_totals_is_left_out_of_a_trainers_table_too(read_saved):
    read = read_saved({"gain.csv": "Wall time,Step,Value\n5,1,2\n6,2,3\nTotal,3,5\n"})
    assert read.values("gain") == {"gain": [[2, 3]]} and "sums up" in read.warnings[0]
