"""Runs that no `with` block ends."""

import pytest

WORKER = """
import multiprocessing, sys, time, warnings
from concurrent.futures import ProcessPoolExecutor
warnings.simplefilter("ignore")
forking = multiprocessing.get_context("fork")
logged = forking.Event()

def work(ending):
    run = agentgauge.start_run("Reef", ending)
    for value in range(3):
        run.log({"count": value})
    logged.set()
    exec(ending)
"""


@pytest.fixture
def outcomes(api, read):
    def by_variant():
        runs = api.get("/projects/1/runs").json()["items"]
        assert all(read(run["id"], "count")["values"] == [0, 1, 2] for run in runs)
        return {run["variant"]: run["state"] for run in runs}

    return by_variant


@pytest.mark.parametrize(
    ("ending", "code", "state"),
    [
        ("main(); sys.exit(1)", 1, "crashed"),
        ("main(); exit('No map.')", 1, "crashed"),
        ("sys.exit(main() or 3)", 3, "crashed"),
        ("main(); raise SystemExit(1)", 1, "crashed"),
        ("sys.exit(main())", 0, "finished"),
        ("main()\nwith contextlib.suppress(SystemExit): sys.exit(1)", 0, "finished"),
    ],
)
def test_a_programs_status_is_its_runs(program, url, outcomes, ending, code, state):
    if "raise" in ending and program("import sys; sys.monitoring", url).returncode:
        pytest.skip("Only `sys.monitoring` sees it")
    main = "def main(): agentgauge.start_run('Reef', 'calm').log({'count': [0, 1, 2]}, agent=list('abc'))"
    assert program(f"import contextlib, sys\n{main}\n{ending}", url).returncode == code
    assert outcomes() == {"calm": state}


def test_a_forked_process_ends_its_run_as_it_ends_itself(program, url, outcomes):
    states = {"pass": "finished", "sys.exit(0)": "finished"}
    states |= dict.fromkeys(["sys.exit(1)", "1 / 0", "time.sleep(99)"], "crashed")
    starting = f"""
for ending in {list(states)}:
    logged.clear()
    worker = forking.Process(target=work, args=[ending])
    worker.start()
    logged.wait()
    if "sleep" in ending:
        worker.terminate()
    worker.join()
    print(worker.exitcode not in (0, 1))
"""
    assert program(WORKER + starting, url).stdout.split() == ["False"] * 4 + ["True"]
    assert outcomes() == states


@pytest.mark.parametrize(
    "pool",
    [
        "with forking.Pool(2) as pool: [pool.apply_async(work, [each]).wait() for each in endings]",
        "with ProcessPoolExecutor(2, forking) as pool: [pool.submit(work, each) for each in endings]",
    ],
)
def test_each_task_of_a_pool_decides_how_its_own_run_ends(program, url, outcomes, pool):
    states = {"1": "finished", "1 / 0": "crashed", "2": "finished", "3": "finished"}
    assert program(f"{WORKER}\nendings = {list(states)}\n{pool}", url).stderr == ""
    assert outcomes() == states


def test_a_worker_keeps_its_own_handler_and_needs_none_inside_a_with_block(program, url):
    looking = """
import signal
def look():
    with agentgauge.start_run("Reef", "attended"):
        print(signal.getsignal(signal.SIGTERM) == signal.SIG_DFL, signal.set_wakeup_fd(-1))
    signal.signal(signal.SIGTERM, print)
    work("pass")
    print(signal.getsignal(signal.SIGTERM) is print)
forking.Process(target=look).start()
"""
    assert program(WORKER + looking, url).stdout.split() == ["True", "-1", "True"]
