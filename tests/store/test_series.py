import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select

from agentgauge.features.runs import runs
from agentgauge.formats.measurements.posted import Point, series_of
from agentgauge.records.series import Metric, Series, concatenate
from agentgauge.store.packing import pack_series, unpack_series
from agentgauge.store.series import MOST_LOOSE_CHUNKS, SMALL_CHUNK_POINTS
from agentgauge.store.tables.series import ChunkRow

MOODS = st.builds(
    Point,
    metric=st.just("mood"),
    value=st.sampled_from(["calm", "злой", "", "1.10"]),
    step=st.none() | st.integers(0, 9).map(float),
    agent=st.none() | st.text(max_size=2),
    time=st.none() | st.floats(0, 1e9),
    unit=st.none(),
)


def cells(column, size):
    return [None] * size if column is None else [None if np.isnan(cell) else cell for cell in column]


@given(st.lists(st.lists(MOODS, min_size=1, max_size=6), min_size=1, max_size=5))
def test_chunks_with_their_own_dictionaries_join_into_the_points_sent(batches):
    packed = [pack_series(series_of(batch)[0]) for batch in batches]
    whole = concatenate([unpack_series(data, Metric("mood", "category")) for data in packed])
    sent = [point for batch in batches for point in batch]
    agents = (
        [None] * len(sent)
        if whole.agent_codes is None
        else [(*whole.agents, None)[c] for c in whole.agent_codes]
    )
    assert [whole.categories[int(code)] for code in whole.values] == [point.value for point in sent]
    assert agents == [point.agent for point in sent]
    assert cells(whole.steps, len(sent)) == [point.step for point in sent]
    assert cells(whole.times, len(sent)) == [point.time for point in sent]


def test_the_first_encoding_still_opens():
    stored = bytes.fromhex("9701c408000000000000f83fc4080000000000000040c0c4040000000091a16190")
    series = unpack_series(stored, Metric("x"))
    assert (series.values.tolist(), series.steps.tolist(), series.agents) == ([1.5], [2], ("a",))


@pytest.mark.parametrize(
    "sizes", [[1] * 100, [3] * 40 + [SMALL_CHUNK_POINTS] + [200] * 70], ids=["small", "mixed"]
)
def test_small_chunks_merge_and_keep_every_point_in_order(db, caller, project, sizes):
    run = runs.start(db, caller, project_id=project, variant="A")
    values = np.random.default_rng(0).normal(size=sum(sizes))
    for part in np.split(values, np.cumsum(sizes)[:-1]):
        runs.record_measurements(db, caller, run_id=run, series=[Series(Metric("x"), part)])
    assert runs.read_measurements(db, caller, run_id=run, metric="x").values.tolist() == values.tolist()
    with db.read() as session:
        assert session.scalar(select(func.count()).select_from(ChunkRow)) < MOST_LOOSE_CHUNKS
