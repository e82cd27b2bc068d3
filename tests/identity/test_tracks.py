from pathlib import PurePosixPath

import numpy as np
import pytest

from agentgauge.formats.paths import folder_label
from agentgauge.identity.tracks import merged, relate, track_of
from agentgauge.records.series import Metric, Series


def curve(steps, values):
    return Series(Metric("x"), np.array(values, float), None if steps is None else np.array(steps, float))


@pytest.mark.parametrize(
    ("steps", "values", "relation"),
    [
        ([3, 1, 2], [7, 5, np.nan], "same"),
        ([1, 2, 3, 4], [5, np.nan, 7, 8], "nested"),
        ([3, 4], [7, 8], "nested"),
        ([4, 5], [1, 1], "later"),
        ([0], [1], "earlier"),
        ([1, 2, 3], [5, np.nan, 7.000001], "differs"),
        ([1, 2, 3], [5, np.nan, np.inf], "differs"),
        ([1.5, 2.5, 3.5], [5, np.nan, 7], "differs"),
        (None, [5, np.nan, 7], "differs"),
    ],
)
def test_how_a_curve_relates_to_another(steps, values, relation):
    assert relate(track_of(curve(steps, values)), track_of(curve([1, 2, 3], [5, np.nan, 7]))) == relation


@pytest.mark.parametrize("seed", range(10))
def test_any_two_stretches_of_a_curve_agree_and_merge_however_they_were_saved(seed):
    random = np.random.default_rng(seed)
    whole = curve(range(40), random.normal(size=40) * 10.0 ** random.integers(-2, 6))
    start, end = sorted(random.choice(np.arange(1, 40), 2, replace=False))
    head, tail = whole.take(random.permutation(end)), whole.take(slice(start, None))
    for saved in (tail.values.astype(np.float32), tail.values.round(10), [f"{v:.15g}" for v in tail.values]):
        assert relate(track_of(curve(tail.steps, saved)), track_of(head)) == "nested"
    joined = merged([head, tail])
    assert joined.values[np.argsort(joined.steps)].tolist() == whole.values.tolist()


@pytest.mark.parametrize(
    ("path", "in_folder", "label"),
    [
        ("tuesday/results.csv", True, "tuesday"),
        ("night-12/patrol.csv", True, "night-12"),
        ("2026-03-14/out/metrics.json", True, "2026-03-14"),
        ("build_7/results.csv", False, "build_7"),
        ("home/ada/results.csv", False, ""),
        ("home/ada/out/results.csv", True, ""),
        ("night-12/patrol.csv", False, ""),
        ("tuesday/ppo.csv", True, ""),
    ],
)
def test_a_folder_names_the_variant_where_the_stem_says_less(path, in_folder, label):
    place = PurePosixPath(path)
    assert folder_label(place, place.stem, in_folder=in_folder, alone=True) == label
