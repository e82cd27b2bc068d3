import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.identity.incoming import incoming
from agentgauge.records.runs import Run
from agentgauge.records.series import Metric, Series

SERIES = st.tuples(st.sampled_from("xyz"), st.lists(st.integers(0, 9), max_size=3))
PARTS = st.lists(
    st.tuples(st.sampled_from("abc"), st.sampled_from(["1.csv", "2.csv"]), st.lists(SERIES, max_size=3))
)


def part(name, series):
    return Run("A", name, tuple(Series(Metric(metric), np.array(values, float)) for metric, values in series))


@given(PARTS)
def test_each_run_gets_its_own_points_back_however_the_parts_interleave(parts):
    expected = {}
    with incoming(["1.csv", "2.csv"]) as new:
        for name, file, series in parts:
            new.add(part(name, series), file, named=True)
            own = expected.setdefault(name, {})
            for metric, values in series:
                own |= {metric: own.get(metric, []) + values} if values else {}
        for version in new.versions.values():
            tracks = new.tracks(version)
            assert {name: track.points[:, 2].tolist() for name, track in tracks.items()} == expected[
                version.name
            ]
            assert version.sizes == {name: len(values) for name, values in expected[version.name].items()}
        shares = sorted((version.name, file) for file, version in new.shares())
        assert shares == sorted({(name, file) for name, file, _ in parts})


def test_runs_that_are_alike_share_their_counts():
    with incoming(["1.csv"]) as new:
        for name in "ab":
            new.add(part(name, [("x", [1]), ("y", [2])]), "1.csv", named=True)
        first, second = new.versions.values()
        assert first.sizes is second.sizes
