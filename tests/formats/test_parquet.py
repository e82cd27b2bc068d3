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


def test_a_named_range_index_is_a_column(read_saved):
    frame = pd.DataFrame({"reach": range(500)}, index=pd.RangeIndex(10, 2510, 5, name="step"))
    read = read_saved({"trial.parquet": frame.to_parquet(row_group_size=200)})
    assert (len(read.runs), read.warnings) == (1, [])
    assert read.points("reach") == [(10 + 5 * row, None, row) for row in range(500)]


def test_an_index_that_no_longer_fits_its_rows_is_refused(read_saved):
    whole = pa.Table.from_pandas(pd.DataFrame({"reach": [1, 2, 3]}).rename_axis("step"))
    with pytest.raises(BadInput, match=r'"step" was lost.*reset_index'):
        read_saved(parquet(whole.slice(1)))


def parts(files):
    return {f"{name}.parquet": parquet(columns)["trial.parquet"] for name, columns in files.items()}


@pytest.mark.parametrize("column", ["variant", "model"])
def test_the_folders_of_a_partitioned_table_are_its_columns(read_saved, tmp_path, column):
    frame = pd.DataFrame({column: ["a/1", "a/1", "b c", "b c"], "seed": [1, 2, 1, 2], "reach": [3, 3, 3, 8]})
    frame.to_parquet(tmp_path / "out", partition_cols=[column, "seed"])
    read = read_saved({"out/_SUCCESS": ""}, paths=["out"])
    assert read.values("reach") == {"a/1": [[3], [3]], "b c": [[3], [8]]}
    assert [run.seed for run in read.runs] == ["1", "2", "1", "2"]
    assert len(read.warnings) == (column == "model")


def test_a_run_may_lie_in_several_parts(read_saved):
    files = {f"oak/seed=1/part-{step}": {"step": [step], "reach": [step + 5]} for step in (0, 1)}
    read = read_saved(parts(files | {"elm/seed=1/part-0": {"reach": [9], "step": [0]}}), paths=["oak", "elm"])
    assert read.values("reach") == {"oak": [[5, 6]], "elm": [[9]]}


@pytest.mark.parametrize(
    ("names", "variants"),
    [
        (["q=1/seed=1/part-0", "q=1/seed=2/part-0", "q=2/seed=1/part-0"], ["q=1", "q=2"]),
        (["q=1/elm", "q=1/oak"], ["elm", "oak"]),
        (["q=1/elm", "q=1/oak", "q=2/elm", "q=2/oak"], ["elm, q=1", "elm, q=2", "oak, q=1", "oak, q=2"]),
    ],
)
def test_settings_in_folders_and_the_users_own_file_names_keep_variants_apart(read_saved, names, variants):
    read = read_saved(parts({f"out/{name}": {"reach": [1]} for name in names}), paths=["out"])
    assert (read.variants, len(read.runs)) == (variants, len(names))


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_text_that_was_written_as_deltas_is_read(read_saved, encoding):
    columns = {"variant": ["oak", "oaken", "oak"], "seed": [1, 1, 2], "reach": [2, 3, 4]}
    read = read_saved(parquet(columns, use_dictionary=False, column_encoding={"variant": encoding}))
    assert read.values("reach") == {"oak": [[2], [4]], "oaken": [[3]]}
