"""Points without a step are logged here, because the server keeps each of those that it is sent twice."""

import sys

import pytest

import agentgauge
from agentgauge.client import courier
from tests.support.programs import eventually, server_process

COUNT_TO_100 = """
    with agentgauge.start_run("Reef", "early") as run:
        for value in range(100):
            run.log({"count": value})
"""


def runs_by_variant(api):
    (project,) = api.get("/projects").json()["items"]
    runs = api.get(f"/projects/{project['id']}/runs").json()["items"]
    assert len({run["variant"] for run in runs}) == len(runs)
    return {run["variant"]: run for run in runs}


@pytest.mark.slow
def test_every_point_arrives_once_when_the_server_is_killed_in_the_middle_of_a_run(
    settings, tmp_path, token, reserved_port, api, read, caplog
):
    logged = []

    def log(points):
        for _ in range(points):
            logged.append(len(logged))
            run.log({"count": logged[-1]})

    with server_process(settings.database_url, tmp_path, port=reserved_port) as first:
        run = agentgauge.start_run("Reef", "calm", url=first.url, token=token)
        log(1000)
        eventually(run.flush)
        log(50_000)
        run.flush(timeout=0.05)
    log(1000)
    assert not run.flush()
    with server_process(settings.database_url, tmp_path, port=reserved_port):
        log(1000)
        eventually(run.finish)
    assert read(run.id, "count")["values"] == logged
    assert runs_by_variant(api)["calm"]["state"] == "finished"
    assert "No answer from" in caplog.text


def test_a_batch_whose_reply_is_lost_is_stored_once(start, line, read):
    line.fault = "loses replies"
    with start() as run:
        run.log({"count": 1})
        assert not run.flush() and not run.flush()
        line.fault = None
    assert line.failed >= 2
    assert read(run.id, "count")["values"] == [1]


def test_a_server_that_comes_late_is_found_without_being_asked(start, line, api, read):
    line.fault = "down"
    run = start()
    run.log({"count": 1})
    assert not run.finish()
    line.fault = None
    eventually(lambda: run.id and api.get(f"/runs/{run.id}").json()["state"] == "finished")
    assert read(run.id, "count")["values"] == [1]


def test_a_server_that_hangs_holds_nothing_up(start, line, spool, read, monkeypatch):
    line.fault = "hangs"
    with monkeypatch.context() as patch:
        patch.setattr(courier, "PATIENCE_SECONDS", 0.1)
        run = start()
        run.log({"count": 1})
        eventually(lambda: list(spool.glob("*/*.points")))
        assert not run.finish()
    line.fault = None
    eventually(run.finish)
    assert read(run.id, "count")["values"] == [1]


def test_the_next_program_delivers_what_an_earlier_one_could_not(
    program, url, line, start, api, read, spool, token
):
    line.fault = "down"
    done = program(COUNT_TO_100, url)
    assert done.returncode == 0 and "1 run for" in done.stderr and "Traceback" not in done.stderr
    assert not any(token in path.read_text() for path in spool.glob("*/*"))
    line.fault = None
    start("late").finish()
    runs = runs_by_variant(api)
    assert runs["early"]["id"] < runs["late"]["id"] and runs["early"]["state"] == "finished"
    assert read(runs["early"]["id"], "count")["values"] == list(range(100))
    assert list(spool.iterdir()) == []


def test_a_killed_programs_run_is_completed_and_marked_crashed(program, url, line, start, api, read):
    line.fault = "loses replies"
    killed = """
        import os
        run = agentgauge.start_run("Reef", "killed")
        for value in range(3):
            run.log({"count": value})
            run.flush()
        os._exit(9)
    """
    assert program(killed, url).returncode == 9
    line.fault = None
    start().finish()
    run = runs_by_variant(api)["killed"]
    assert (run["state"], read(run["id"], "count")["values"]) == ("crashed", [0, 1, 2])


def test_a_living_programs_run_is_left_to_it(program, url, start, api):
    with start() as run:
        run.flush()
        assert program(COUNT_TO_100, url).stderr == ""
        assert runs_by_variant(api)["calm"]["state"] == "running"


@pytest.mark.parametrize(("ending", "state"), [("", "finished"), ("1 / 0", "crashed")])
def test_a_run_that_is_never_finished_ends_with_its_program(program, url, api, read, ending, state):
    program(f"agentgauge.start_run('Reef', 'calm').log({{'count': 1}}); {ending}", url)
    run = runs_by_variant(api)["calm"]
    assert (run["state"], read(run["id"], "count")["values"]) == (state, [1])


def test_a_wrong_token_loses_nothing(program, url, cli, token, api, read):
    assert "did not accept the token" in program(COUNT_TO_100, url, AGENTGAUGE_TOKEN="stale").stderr
    assert cli("send", "--url", url, "--token", "stale").code == 2
    assert cli("send", "--url", url, "--token", token).out == f"Delivered 1 run to {url}.\n"
    assert len(read(runs_by_variant(api)["early"]["id"], "count")["values"]) == 100


def test_runs_meant_for_another_address_are_sent_only_when_redirected(
    program, reserved_port, url, start, cli, token, api
):
    for address in (f"127.0.0.1:{reserved_port}", "ftp://"):
        assert program(COUNT_TO_100.replace("early", address), address).returncode == 0
    start().finish()
    assert "Left 2 runs meant for" in cli("send", "--url", url, "--token", token).err
    assert len(runs_by_variant(api)) == 1
    assert cli("send", "--url", url, "--token", token, "--redirect").code == 0
    assert len(runs_by_variant(api)) == 3


def test_without_a_place_to_spool_points_wait_in_memory(start, line, read, tmp_path, caplog):
    (tmp_path / "file").touch()
    line.fault = "down"
    with start(spool=tmp_path / "file") as run:
        run.log({"count": 1})
        assert not run.flush()
        line.fault = None
    assert read(run.id, "count")["values"] == [1]
    assert "AGENTGAUGE_SPOOL" in caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks its workers")
def test_forked_workers_report_to_their_parents_run_and_to_their_own(program, url, api, read):
    forking = """
        import multiprocessing, warnings
        warnings.simplefilter("ignore")

        def work(value):
            shared.log({"count": value})
            with agentgauge.start_run("Reef", f"worker {value}") as own:
                own.log({"count": value})

        with agentgauge.start_run("Reef", "parent") as shared:
            shared.log({"count": 0})
            with multiprocessing.get_context("fork").Pool(2) as pool:
                pool.map(work, [1, 2])
    """
    assert program(forking, url).stderr == ""
    found = {name: sorted(read(run["id"], "count")["values"]) for name, run in runs_by_variant(api).items()}
    assert found == {"parent": [0, 1, 2], "worker 1": [1], "worker 2": [2]}
