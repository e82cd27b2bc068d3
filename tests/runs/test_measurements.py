import json
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def run(api, project):
    return api.post(f"/projects/{project}/runs", json={"variant": "cautious"}).json()["id"]


def post(api, run, *points, **extra):
    return api.post(f"/runs/{run}/measurements", json={"points": points, **extra})


def series(api, run, metric="energy", **query):
    return api.get(f"/runs/{run}/series", params={"metric": metric, **query})


def test_points_come_back_by_step_across_batches(api, run):
    post(
        api,
        run,
        {"metric": "energy", "value": 3, "step": 30},
        {"metric": "energy", "value": 1.1e-13, "step": 10},
    )
    post(api, run, {"metric": "energy", "value": 2, "step": 20}, {"metric": "energy", "value": 3, "step": 30})
    got = series(api, run).json()
    assert (got["steps"], got["values"]) == ([10, 20, 30], [1.1e-13, 2, 3])
    assert all(type(step) is int for step in got["steps"])


def test_values_that_json_lacks_travel_as_text(api, run):
    values = ["NaN", "Infinity", "-Infinity", float("nan"), 1]
    points = [{"metric": "energy", "value": value, "step": step} for step, value in enumerate(values)]
    assert api.post(f"/runs/{run}/measurements", content=json.dumps({"points": points})).json() == {
        "stored": 5
    }
    assert series(api, run).json()["values"] == ["NaN", "Infinity", "-Infinity", "NaN", 1]


def test_booleans_and_categories_keep_their_type(api, run):
    post(api, run, {"metric": "won", "value": True}, {"metric": "mood", "value": "calm"})
    post(api, run, {"metric": "won", "value": False}, {"metric": "mood", "value": "1.10"})
    assert series(api, run, "won").json()["values"] == [True, False]
    assert series(api, run, "mood").json()["values"] == ["calm", "1.10"]


def test_one_agent_can_be_read_alone(api, run):
    post(api, run, *({"metric": "energy", "value": n, "step": 0, "agent": n} for n in (7, 2**60 + 1)))
    post(api, run, {"metric": "energy", "value": 5, "step": 1, "agent": "7"})
    assert series(api, run, agent="7").json()["values"] == [7, 5]
    assert series(api, run).json()["agents"] == ["7", str(2**60 + 1), "7"]
    assert series(api, run, agent="8").status_code == 404


def test_points_without_steps_all_count_in_order_of_time(api, run):
    times = {"2026-03-01T10:00:00+02:00": 1, "2026-03-01T09:00:00Z": 1, 0: 9}
    post(api, run, *({"metric": "energy", "value": value, "time": time} for time, value in times.items()))
    assert series(api, run).json()["values"] == [9, 1, 1]


def test_a_key_sent_again_changes_nothing_even_at_once(api, run):
    with ThreadPoolExecutor(6) as pool:
        replies = list(
            pool.map(lambda _: post(api, run, {"metric": "energy", "value": 1}, key="a"), range(6))
        )
    assert [reply.json() for reply in replies] == [{"stored": 1}] * 6
    assert series(api, run).json()["values"] == [1]


def test_a_bad_point_is_named_and_its_batch_is_not_stored(api, run):
    post(api, run, {"metric": "energy", "value": 1, "unit": "J"})
    for point, words in [
        ({"metric": "speed", "value": None}, ["points[1].value", "null"]),
        ({"metric": "speed", "value": "12 kJ"}, ["points[1].value", "12 kJ", "number"]),
        ({"metric": "speed", "value": 1, "stpe": 2}, ["points[1]", "stpe"]),
        ({"metric": "speed", "value": 1, "step": 2**60}, ["points[1].step"]),
        ({"metric": "speed", "value": 1, "time": "noon"}, ["points[1].time", "noon"]),
        ({"metric": "speed", "value": 1, "unit": "km/h"}, ["points[1].unit", "km/h", "m/s"]),
        ({"metric": "", "value": 1}, ["points[1].metric"]),
        ({"metric": "a\0b", "value": 1}, ["NUL"]),
        ({"metric": "energy", "value": "high"}, ["energy", "number", "category"]),
        ({"metric": "energy", "value": 1, "unit": "kJ"}, ["energy", '"J"', '"kJ"']),
    ]:
        reply = post(api, run, {"metric": "speed", "value": 1, "unit": "m/s"}, point)
        assert (reply.status_code, reply.headers["content-type"]) == (422, "application/problem+json")
        assert [word for word in words if word not in reply.json()["detail"]] == []
        assert series(api, run, "speed").status_code == 404


def test_a_body_that_is_not_json_is_refused(api, run):
    half_a_character = b'{"points": [{"metric": "a", "value": 1, "agent": "\\ud800"}]}'
    for body in (b"", b'{"points": [', b"\xff\xfe\x00", b"[" * 100_000, half_a_character):
        assert api.post(f"/runs/{run}/measurements", content=body).status_code == 422


def test_a_mistyped_metric_gets_a_suggestion(api, run):
    post(api, run, {"metric": "energy", "value": 1})
    assert 'Did you mean "energy"?' in series(api, run, "enrgy").json()["detail"]


def test_runs_can_be_listed_by_their_state(api, project, run):
    api.post(f"/projects/{project}/runs", json={"variant": "bold"})
    api.patch(f"/runs/{run}", json={"state": "crashed"})
    listed = api.get(f"/projects/{project}/runs", params={"state": "crashed"}).json()
    assert [item["id"] for item in listed["items"]] == [run]
