import json
import math
import time
from datetime import UTC, datetime, timedelta

import pytest


@pytest.fixture
def stored(api):
    return lambda run: api.get(f"/runs/{run.id}").json()


@pytest.mark.parametrize("stamp", [lambda: None, time.time, lambda: datetime.now(UTC)])
def test_a_run_timed_by_the_time_of_day_records_the_time_that_passed(start, stored, stamp):
    before = time.monotonic()
    with start(task=0) as run:
        run.event("bite", agent="Eel", time=stamp())
        time.sleep(0.05)
    assert 0.05 <= stored(run)["duration"] <= time.monotonic() - before
    assert stored(run)["task"] == "0"


@pytest.mark.parametrize("clock", [{"time": 300}, {"tick": 4}, {"time": datetime(2001, 1, 1, tzinfo=UTC)}])
def test_a_run_on_its_own_clock_has_no_length_unless_it_says_so(start, stored, clock):
    with start() as run:
        run.event("bite", agent="Eel", **clock)
    assert (stored(run)["state"], stored(run)["duration"]) == ("finished", None)


def test_a_length_can_be_stated_at_the_start_on_the_way_or_at_the_end(start, stored):
    first, second, third = start(duration=60), start(duration=1), start()
    second.duration = timedelta(minutes=2)
    assert first.finish() and second.finish() and third.finish(duration=180)
    assert [stored(run)["duration"] for run in (first, second, third)] == [60, 120, 180]


@pytest.mark.parametrize("duration", [math.nan, -1, "long"])
def test_a_bad_length_is_left_out_and_the_run_still_ends(start, stored, caplog, duration):
    run = start()
    assert run.finish(duration=duration)
    assert stored(run)["duration"] is None and "number of seconds" in caplog.text


def test_a_spool_keeps_the_task_and_the_length_and_one_without_them_is_still_sent(
    start, line, spool, url, token, cli, api
):
    line.fault = "down"
    assert not start(task="maze 4").finish(duration=45)
    (manifest,) = spool.glob("*/run.json")
    copies = spool.with_name("copies")
    released = {"version": 1, "url": url, "project": "Reef", "state": "finished"}
    texts = (manifest.read_text(), json.dumps(released | {"run": {"variant": "old", "key": "k"}}))
    for place, text in enumerate(texts):
        (copies / str(place)).mkdir(parents=True)
        (copies / str(place) / "run.json").write_text(text)
    line.fault = None
    assert cli("send", copies, "--url", url, "--token", token).code == 0
    runs = api.get("/projects/1/runs").json()["items"]
    assert {(run["variant"], run["state"], run["task"], run["duration"]) for run in runs} == {
        ("calm", "finished", "maze 4", 45),
        ("old", "finished", None, None),
    }
