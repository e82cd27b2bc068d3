import numpy as np
import pytest

from agentgauge.errors import NotFound
from agentgauge.features.runs import runs, variants
from agentgauge.features.samples import samples
from agentgauge.records.samples import COLUMNS
from agentgauge.records.series import Metric, Series
from agentgauge.store import series as stored_series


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
