"""Stable-Baselines3's monitor, RLlib's progress, and TensorBoard's two formats."""

from pathlib import Path

import numpy as np
import pytest
from tensorboardX import SummaryWriter
from tensorboardX.proto.summary_pb2 import Summary, SummaryMetadata
from tensorboardX.proto.tensor_pb2 import TensorProto

from agentgauge.errors import BadInput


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
