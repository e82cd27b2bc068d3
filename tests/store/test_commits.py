"""Batches that wait together are stored together, and each still answers for itself."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sqlalchemy import event

from agentgauge.errors import BadInput, NotFound
from agentgauge.features.mlflow import runs as mlflow_runs
from agentgauge.features.runs import runs
from agentgauge.records.series import Metric, Series
from tests.support.programs import eventually


@pytest.fixture
def together(db):
    """Make the calls wait behind a write, in this order. Returns their futures and the number of their commits."""
    if not db.file:
        pytest.skip("PostgreSQL shares commits by itself.")

    def call(*works):
        commits, futures = [], []
        with ThreadPoolExecutor(len(works)) as threads, db.write():
            event.listen(db.engine, "commit", commits.append)
            for work in works:
                futures.append(threads.submit(work))
                eventually(lambda: len(db.commits.waiting) == len(futures))
        return futures, len(commits) - 1

    return call


def batch(db, caller, run, values, type_="number", key=None):
    series = [Series(Metric("early"), np.array(values, float)), Series(Metric("late", type_), np.ones(1))]
    return lambda: runs.record_measurements(db, caller, run_id=run, series=series, key=key).stored


def stored(db, caller, run):
    return runs.read_measurements(db, caller, run_id=run, metric="early").values.tolist()


def test_batches_that_wait_share_one_commit_and_a_key_still_counts_once(db, caller, project, together):
    run = runs.start(db, caller, project_id=project, variant="A")
    again = batch(db, caller, run, [2, 3], key="k")
    futures, commits = together(batch(db, caller, run, [1]), again, again)
    assert ([future.result() for future in futures], commits) == ([2, 3, 3], 1)
    assert stored(db, caller, run) == [1, 2, 3]


def test_a_refused_batch_stores_nothing_and_takes_no_other_with_it(db, caller, project, together):
    run = runs.start(db, caller, project_id=project, variant="A")
    batch(db, caller, run, [1])()
    (first, misfit, lost, last), _ = together(
        batch(db, caller, run, [2]),
        batch(db, caller, run, [9], "boolean"),
        batch(db, caller, run + 1, [9]),
        batch(db, caller, run, [3]),
    )
    assert (type(misfit.exception()), type(lost.exception())) == (BadInput, NotFound)
    assert (first.result(), last.result(), sorted(stored(db, caller, run))) == (2, 2, [1, 2, 3])


def test_each_batch_sees_the_parameters_of_those_before_it(db, caller, project, together):
    run = mlflow_runs.create(db, caller, experiment=str(project), name="", start_time=1, tags={}).id
    _, commits = together(
        *(lambda name=name: mlflow_runs.log(db, caller, run=run, parameters=[(name, "1")]) for name in "ab")
    )
    assert (mlflow_runs.get(db, caller, run=run).parameters, commits) == ({"a": "1", "b": "1"}, 1)
