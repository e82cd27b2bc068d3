import argparse
import enum
import json
import threading
from decimal import Decimal
from pathlib import PurePosixPath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.client import delivery
from agentgauge.client.connection import Connection, Unreachable, server_url
from agentgauge.client.encoding import PointEncoder
from agentgauge.errors import BadInput, Conflict, NotFound, NotSignedIn
from agentgauge.features.journals import journals
from tests.support.programs import eventually


class Mood(enum.IntEnum):
    CALM = 1


def encoded(values, step=None, agent=None):
    skipped = []
    lines = PointEncoder({}, skipped.append).lines(values, step, agent, time=1.5)
    return [json.loads(line, parse_constant=pytest.fail) for line in lines], skipped


def test_a_run_arrives_with_its_labels_points_and_end(start, api, read, spool):
    labels = {"name": "dawn", "scenario": "lagoon", "parameters": {"seed": np.uint64(2**63 + 1), "q": 0.5}}
    with start(**labels, units={"energy": "J"}) as run:
        run.log({"energy": 25.0, "fed": True, "mood": "shy"}, step=10, agent="prey-7")
        run.log({"energy": 24}, step=11, agent="prey-7")
    stored = api.get(f"/runs/{run.id}").json()
    assert (stored["variant"], stored["name"], stored["scenario"]) == ("calm", "dawn", "lagoon")
    assert (stored["seed"], stored["parameters"]["q"], stored["state"]) == (str(2**63 + 1), "0.5", "finished")
    assert "agentgauge" in stored["collector"]
    energy = read(run.id, "energy", agent="prey-7")
    assert (energy["steps"], energy["values"], energy["unit"]) == ([10, 11], [25, 24], "J")
    assert (read(run.id, "fed")["values"], read(run.id, "mood")["values"]) == ([True], ["shy"])
    assert list(spool.iterdir()) == []


def test_parameters_may_be_a_namespace_and_others_only_warn(start, api, caplog):
    given = argparse.Namespace(out=PurePosixPath("runs/a"), layers=(8, 8), clip=float("inf"))
    with start(parameters=given) as run, start(parameters=7) as bare:
        pass
    stored = [api.get(f"/runs/{each.id}").json()["parameters"] for each in (run, bare)]
    assert stored == [{"out": "runs/a", "layers": "[8, 8]", "clip": "Infinity"}, {}]
    assert "give them as a dict" in caplog.text


def test_points_arrive_while_the_run_goes_on(start, api):
    with start() as run:
        run.log({"depth": 3}, step=1)
        eventually(lambda: run.id and api.get(f"/runs/{run.id}/series?metric=depth").is_success)
        assert api.get(f"/runs/{run.id}").json()["state"] == "running"


def test_a_quiet_run_sends_heartbeats(start, api, monkeypatch):
    monkeypatch.setattr(delivery, "HEARTBEAT_SECONDS", 0)
    with start() as run:
        run.flush()
        before = api.get(f"/runs/{run.id}").json()["seen_at"]
        run.flush()
        assert api.get(f"/runs/{run.id}").json()["seen_at"] > before


@pytest.mark.parametrize(
    ("error", "state"), [(ValueError(), "crashed"), (SystemExit(3), "crashed"), (SystemExit(0), "finished")]
)
def test_the_simulations_own_error_passes_through_and_sets_the_state(start, api, read, error, state):
    with pytest.raises(type(error)), start() as run:
        run.log({"depth": 3})
        raise error
    assert api.get(f"/runs/{run.id}").json()["state"] == state
    assert read(run.id, "depth")["values"] == [3]


def test_many_threads_lose_no_point(start, read):
    def swim(name):
        for step in range(2000):
            run.log({"depth": step}, step=step, agent=name)
            if step % 500 == 0:
                run.flush()

    with start() as run:
        threads = [threading.Thread(target=swim, args=(name,)) for name in "abcd"]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert all(read(run.id, "depth", agent=name)["values"] == list(range(2000)) for name in "abcd")


def test_mistakes_are_reported_once_and_cost_nothing_else(start, read, caplog):
    with start() as run:
        for step in range(3):
            run.log({"depth": step, "reef": object(), "grid": np.eye(2), "unset": None}, step=step)
            run.log(["depth"])
            run.log({"depth": 9}, step="soon")
    run.log({"depth": 9})
    assert read(run.id, "depth")["values"] == [0, 1, 2]
    assert len(caplog.messages) == 5
    assert '"reef" was left out' in caplog.text and "step must be a finite number" in caplog.text


def test_a_refused_metric_is_set_aside_and_the_rest_of_its_batch_arrives(start, read, spool, caplog):
    with start() as run:
        for step, depth in enumerate([1, 2, "deep", 4]):
            run.log({"depth": depth, "light": step, "": 0}, step=step)
    assert read(run.id, "light")["values"] == [0, 1, 2, 3]
    assert read(run.id, "depth")["values"] == [1, 2, 4]
    (kept,) = spool.iterdir()
    assert sorted(str(json.loads(line)["value"]) for line in kept.read_text().splitlines()) == [
        *"0000",
        "deep",
    ]
    assert str(kept) in caplog.text and '"depth" is a number' in caplog.text


@pytest.mark.parametrize("overrides", [{"max_body_mb": 0.01}])
def test_a_batch_over_the_servers_limit_goes_in_parts_and_in_order(start, read):
    with start() as run:
        for value in range(1000):
            run.log({"depth": value})
    assert read(run.id, "depth")["values"] == list(range(1000))


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        (np.float32(0.5), 0.5),
        (np.float64(1.1e-13), 1.1e-13),
        (np.longdouble(2), 2.0),
        (np.int8(-3), -3),
        (np.True_, True),
        (np.str_("shy"), "shy"),
        (np.array(2.5), 2.5),
        (np.array([[7]]), 7),
        (np.float16("nan"), "NaN"),
        (float("-inf"), "-Infinity"),
        (Decimal("0.25"), 0.25),
        (Mood.CALM, "CALM"),
    ],
)
def test_numpy_and_other_values_are_sent_as_what_they_stand_for(value, sent):
    (point,), _ = encoded({"x": value}, step=np.int64(4), agent=np.int32(7))
    assert point == {"metric": "x", "value": sent, "step": 4, "time": 1.5, "agent": "7"}
    assert type(point["value"]) is type(sent)


def test_an_array_gives_a_point_for_each_agent():
    points, skipped = encoded({"x": np.array([0.5, np.nan]), "short": [1]}, agent=np.arange(2))
    assert [(point["agent"], point["value"]) for point in points] == [("0", 0.5), ("1", "NaN")]
    assert skipped == ['"short" was left out: it needs one value for each agent.']


def test_nested_values_are_named_by_their_path():
    points, _ = encoded({"train": {"loss": {"policy": 1}}})
    assert [point["metric"] for point in points] == ["train/loss/policy"]


@given(st.text(), st.floats(allow_nan=False, allow_infinity=False) | st.integers() | st.text(), st.text())
def test_any_name_and_value_survive_encoding(metric, value, agent):
    assert encoded({metric: value}, agent=agent) == (
        [{"metric": metric, "value": value, "time": 1.5, "agent": agent}],
        [],
    )


def test_importing_loads_nothing_heavy(program, url):
    done = program("import sys; agentgauge.start_run; print(*sys.modules)", url)
    loaded = set(done.stdout.split())
    assert "httpx" in loaded
    assert not loaded & {"numpy", "fastapi", "sqlalchemy", "pydantic", "msgspec"}


def test_the_background_threads_import_nothing_that_a_fork_could_interrupt(program, url):
    watching = """
        import sys, threading
        def note(event, arguments):
            if event == "import" and threading.current_thread() is not threading.main_thread():
                print(arguments[0])
        sys.addaudithook(note)
        with agentgauge.start_run("Reef", "calm") as run:
            run.log({"depth": 1})
        print(run.id)
    """
    assert program(watching, url).stdout == "1\n"


def test_a_connection_raises_the_servers_refusals(url, token, project, line):
    with Connection(url, token) as server:
        with pytest.raises(Conflict, match="already is a project") as refused:
            server.call("POST", "/projects", json={"name": "Harbour"})
        assert refused.value.field == "name"
        with pytest.raises(NotFound, match="no run 99"):
            server.call("GET", "/runs/99")
        line.fault = "down"
        with pytest.raises(Unreachable, match="502"):
            server.call("POST", "/projects")
    with Connection(url, "wrong") as server, pytest.raises(NotSignedIn, match="AGENTGAUGE_TOKEN"):
        server.call("GET", "/projects")


def test_an_address_is_taken_as_people_type_it():
    assert {server_url(typed) for typed in ("lab:81", "http://lab:81/", " http://lab:81/api/v1")} == {
        "http://lab:81"
    }
    for typed in ("ftp://lab", "http://", "lab:port"):
        with pytest.raises(BadInput, match="not a server's address"):
            server_url(typed)


@pytest.mark.parametrize(
    ("when", "clock"), [({}, "instants"), ({"step": np.int64(3)}, "ticks"), ({"time": 1.5}, "seconds")]
)
def test_events_make_a_journal_on_the_runs_own_clock(start, db, caller, when, clock, caplog):
    with start() as run:
        run.event("message", agent="Salesman", to=["Customer"], text="Good morning.", **when)
        run.event("emotion", agent="Customer", name="joy", value=np.float32(0.5), to=None)
    summary = journals.get(db, caller, run_id=run.id).summary
    assert (summary.clock, summary.outline.events, caplog.messages) == (clock, 2, [])
