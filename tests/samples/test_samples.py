import numpy as np
import pytest

from agentgauge.errors import NotFound
from agentgauge.features.runs import runs, variants
from agentgauge.features.samples import samples, windows
from agentgauge.records.samples import COLUMNS
from agentgauge.records.series import Metric, Series
from agentgauge.store import series as stored_series
from tests.support.long_projects import add_builds, nights, shrink


@pytest.fixture
def log(db, caller):
    def record(run, *values):
        runs.record_measurements(
            db, caller, run_id=run, series=[Series(Metric("x"), np.array(values, float))]
        )

    return record


def means(db, caller, project, **options):
    evidence = samples.gather(db, caller, project_id=project, metrics=["x"], **options)
    return {found.unit.variant: found.reduction.table[0, COLUMNS.index("mean")] for found in evidence.samples}


def test_points_are_read_again_only_after_a_series_has_grown(db, caller, project, log, monkeypatch):
    run = runs.start(db, caller, project_id=project, variant="A")
    log(run, 1, 3)
    loaded, load = [], stored_series.load
    monkeypatch.setattr(stored_series, "load", lambda session, ids: loaded.extend(ids) or load(session, ids))
    assert means(db, caller, project) == means(db, caller, project) == {"A": 2}
    assert len(loaded) == 1
    log(run, 8)
    assert means(db, caller, project) == {"A": 4}


def test_a_reduction_is_not_cached_over_points_that_arrived_meanwhile(db, caller, project, log, monkeypatch):
    run = runs.start(db, caller, project_id=project, variant="A")
    log(run, 1)
    load = stored_series.load

    def load_then_grow(session, ids):
        yield from load(session, ids)
        log(run, 5)

    with monkeypatch.context() as patch:
        patch.setattr(stored_series, "load", load_then_grow)
        assert means(db, caller, project) == {"A": 1}
    assert means(db, caller, project) == {"A": 3}


def test_what_is_left_out_does_not_count_unless_asked_for(db, caller, project, log):
    ids = {name: runs.start(db, caller, project_id=project, variant=name) for name in "ABC"}
    for run in ids.values():
        log(run, 1)
    runs.change(db, caller, run_id=ids["A"], left_out=True)
    variants.put(db, caller, project_id=project, name="B", change=variants.VariantUpdate(left_out=True))
    assert means(db, caller, project) == {"C": 1}
    assert means(db, caller, project, variants=["B"]) == {"B": 1}
    with pytest.raises(NotFound, match='no variant "D"'):
        means(db, caller, project, variants=["D"])


@pytest.mark.parametrize(
    ("values", "builds", "size"), [(1, 9, 2), (50, 9, 3), (1_000, 9, 4), (1_000, 8, 8), (1, 4, 4)]
)
def test_a_window_holds_a_budget_of_values_and_two_windows_are_taken_whole(
    db, caller, project, monkeypatch, values, builds, size
):
    for name, value in (("WINDOW_VALUES", values), ("FEWEST_BUILDS", 2), ("MOST_BUILDS", 4)):
        monkeypatch.setattr(windows, name, value)
    add_builds(db, project, made := nights(builds))
    evidence = samples.gather(db, caller, project_id=project, metrics=["a"])
    assert (evidence.variants, len(evidence.runs)) == (tuple(made)[-size:], 6 * size)


def test_windows_lead_back_to_the_first_build_and_forward_again(db, caller, project, monkeypatch):
    shrink(monkeypatch)
    add_builds(db, project, made := nights(8, seeds=(0,)))
    seen = [windows.window_of(db, caller, project_id=project)]
    while seen[-1].older:
        seen.append(windows.window_of(db, caller, project_id=project, before=seen[-1].before_for_older))
    assert [name for window in reversed(seen) for name in window.names] == list(made)
    assert [window.before_for_newer for window in seen] == [None, None, "night 6"]
    assert seen[0].words == "the newest 3 of 8 builds"
