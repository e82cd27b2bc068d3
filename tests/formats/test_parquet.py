import datetime
import io
import math

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from agentgauge.errors import BadInput, TooLarge
from agentgauge.records.limits import Limits


def parquet(columns, **options):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, **options)
    return {"trial.parquet": stream.getvalue()}


def test_a_frame_reads_like_its_csv(read_saved):
    frame = pd.DataFrame(
        {
            "variant": pd.Categorical(["1.10", "1.10", "Größe"]),
            "seed": [2**62 + 1, 2, 2],
            "reach": [1.25, None, 1e-7],
            "won": [True, False, True],
        },
        index=[7, 3, 5],
    )
    packed, plain = read_saved({"trial.parquet": frame.to_parquet()}), read_saved(frame.to_csv())
    assert packed.values("reach") == plain.values("reach") == {"1.10": [[1.25]], "Größe": [[1e-7]]}
    assert [run.seed for run in packed.runs] == [str(2**62 + 1), "2", "2"]
    assert (packed.metrics, packed.warnings) == (plain.metrics, plain.warnings)


def test_structs_durations_times_and_lists(read_saved):
    noon = datetime.datetime(2026, 3, 1, 12, tzinfo=datetime.UTC)
    columns = {
        "step": [1, 2, None],
        "timestamp": [noon, noon + datetime.timedelta(seconds=5), None],
        "train": [{"loss": 0.5, "mood": "calm"}, {"loss": math.inf, "mood": "wild"}, None],
        "share": pa.array([0.1, 0.2, None], pa.float32()),
        "took": [datetime.timedelta(milliseconds=1500), datetime.timedelta(minutes=1), None],
        "path": [[1, 2], [3], None],
    }
    read = read_saved(parquet(columns))
    found = {name: read.values(name)["trial"][0] for name in ("train/loss", "train/mood", "share", "took")}
    assert list(found.values()) == [[0.5, math.inf], ["calm", "wild"], [0.1, 0.2], [1.5, 60]]
    assert read.warnings == ['trial.parquet: columns of lists or bytes were left out: "path".']


def test_every_row_group_is_read(read_saved):
    steps = list(range(1000))
    columns = {"variant": [f"v{step // 400}" for step in steps], "step": steps, "reach": steps}
    read = read_saved(parquet(columns, row_group_size=300))
    assert read.values("reach") == {"v0": [steps[:400]], "v1": [steps[400:800]], "v2": [steps[800:]]}


def test_talk_is_a_journal(read_saved):
    read = read_saved(parquet({"time": [1, 2], "agent": ["a", "b"], "text": ["Go.", "Going."]}))
    assert len(read.runs[0].journal) == 2


def test_a_cut_file_is_refused(read_saved):
    whole = parquet({"reach": [1, 2]})["trial.parquet"]
    with pytest.raises(BadInput, match=r"trial\.parquet: this Parquet file is damaged"):
        read_saved({"trial.parquet": whole[:-9]})


@pytest.mark.parametrize(
    "columns", [{"reach": [1] * 20_000}, {"reach": [1] * 200, "note": ["z" * 999] * 200}]
)
def test_the_limit_holds_for_what_a_small_file_unpacks_to(read_saved, columns):
    with pytest.raises(TooLarge, match="unpacks to more than"):
        read_saved(parquet(columns), limits=Limits(upload_bytes=100_000))
