import sys
import threading
from types import SimpleNamespace

import pytest

from agentgauge import workers
from agentgauge.errors import BadInput
from agentgauge.features.jobs import jobs
from tests.support.programs import eventually


@pytest.fixture
def queue(db, caller, project, monkeypatch):
    """Queues a job that runs the given function, and returns a reader of its state."""
    monkeypatch.setattr(workers, "KINDS", {"chore": "chore_module"})

    def enqueue(run):
        monkeypatch.setitem(sys.modules, "chore_module", SimpleNamespace(run=run))
        with db.write() as session:
            job = jobs.enqueue(session, caller, project_id=project, kind="chore", subject_id=7)
        return lambda: jobs.get(db, caller, job_id=job.id)

    return enqueue


def until_stopped(work):
    work.progress = 0.25
    return not work.stop.wait(60)


def test_a_job_runs_once_as_the_caller_who_queued_it(queue, db, settings, caller):
    seen = []
    job = queue(lambda work: seen.append((work.caller, work.subject_id)) or True)
    assert [workers.run_next(db, settings, "chore") for _ in range(2)] == [True, False]
    assert (seen, job().state, job().progress) == ([(caller, 7)], "done", 1)


@pytest.mark.parametrize(
    ("error", "shown"), [(BadInput("Line 3 is bad."), "Line 3 is bad."), (KeyError("x"), "KeyError")]
)
def test_a_job_that_raises_fails_with_a_reason(queue, db, settings, error, shown):
    def run(_work):
        raise error

    job = queue(run)
    workers.run_next(db, settings, "chore")
    assert job().state == "failed"
    assert shown in job().error


def test_a_running_job_can_be_cancelled(queue, db, settings, caller):
    job = queue(until_stopped)
    worker = threading.Thread(target=workers.run_next, args=(db, settings, "chore"))
    worker.start()
    eventually(lambda: job().progress == 0.25)
    jobs.cancel(db, caller, job_id=job().id)
    worker.join()
    assert job().state == "cancelled"


def test_a_stopping_server_puts_its_job_back_in_the_queue(queue, db, settings):
    job = queue(until_stopped)
    with workers.running_workers(db, settings):
        eventually(lambda: job().state == "running")
    assert job().state == "queued"


def test_a_silent_worker_loses_its_job_and_cannot_end_it(queue, db):
    job = queue(until_stopped)
    first = jobs.claim(db, kind="chore", timeout=60)
    assert jobs.claim(db, kind="chore", timeout=60) is None
    second = jobs.claim(db, kind="chore", timeout=-1)
    assert (jobs.beat(db, first, progress=0.9), jobs.beat(db, second, progress=0.1)) == (False, True)
    jobs.release(db, first, finished=True)
    assert (job().state, job().progress, job().seconds_left) == ("running", 0.1, None)
    jobs.beat(db, second, progress=0.5)
    assert job().seconds_left > 0


def test_a_job_fails_at_its_third_takeover_and_orderly_restarts_do_not_count(queue, db):
    job, behind = queue(until_stopped), queue(until_stopped)
    for _ in range(5):
        jobs.release(db, jobs.claim(db, kind="chore", timeout=60), finished=False)
    claims = [jobs.claim(db, kind="chore", timeout=-1) for _ in range(4)]
    assert [claim.job_id for claim in claims] == [job().id] * 3 + [behind().id]
    assert job().state == "failed"
    assert "The server died 3 times" in job().error
