"""The limits on stored text and on steps."""

import json

import pytest
from sqlalchemy import update

import agentgauge
from agentgauge.errors import BadInput
from agentgauge.formats.reading import read_files
from agentgauge.store.tables.projects import ProjectRow

LONG = "https://" + "x" * 10_000
BEYOND = 2**53 + 1


@pytest.fixture
def run(api, project):
    return api.post(f"/projects/{project}/runs", json={"variant": "A"}).json()["id"]


def test_every_stored_text_has_a_limit(api, project, run):
    runs = f"/projects/{project}/runs"
    for method, path, body, field in (
        ("POST", "/projects", {"name": "Reef", "description": LONG}, "description"),
        ("PATCH", f"/projects/{project}", {"description": LONG}, "description"),
        ("PATCH", f"/runs/{run}", {"video_url": LONG}, "video_url"),
        ("POST", runs, {"variant": "B", "scenario": LONG}, "scenario"),
        ("POST", runs, {"variant": "B", "parameters": {"prompt": LONG * 10}}, "parameters"),
        ("POST", f"/projects/{project}/join-links", {"role": "viewer", "label": LONG}, "label"),
    ):
        reply = api.request(method, path, json=body)
        assert (reply.status_code, reply.json().get("field")) == (413, field)
    assert [api.get(path).json()["total"] for path in ("/projects", runs)] == [1, 1]
    assert api.patch(f"/runs/{run}", json={"video_url": LONG[:10_000]}).status_code == 200
    point = {"metric": "mood", "value": LONG * 10}
    assert (
        api.post(f"/runs/{run}/measurements", json={"points": [point]}).json()["field"] == "points[0].value"
    )


def test_a_text_that_was_stored_longer_opens_travels_and_may_change_but_not_grow(api, db, project):
    here = f"/projects/{project}"
    with db.write() as session:
        session.execute(update(ProjectRow).values(description=LONG))
    assert api.patch(here, json={"name": "Reef"}).json()["description"] == LONG
    assert api.patch(here, json={"description": LONG.upper()}).json()["description"] == LONG.upper()
    assert api.patch(here, json={"description": LONG + "!"}).status_code == 413
    api.post("/archives", files={"file": api.get(f"{here}/archive").content}).raise_for_status()
    assert [it["description"] for it in api.get("/projects").json()["items"]] == [LONG.upper()] * 2


def test_the_api_stores_a_step_exactly_or_refuses_it(api, run):
    def post(step):
        body = f'{{"points": [{{"metric": "reach", "value": 1, "step": {step}}}]}}'
        return api.post(f"/runs/{run}/measurements", content=body).status_code

    assert [post(step) for step in (BEYOND, -BEYOND, f"{BEYOND}.0", 2**53, 0.5)] == [422, 422, 422, 200, 200]
    assert api.get(f"/runs/{run}/series", params={"metric": "reach"}).json()["steps"] == [0.5, 2**53]
    event = {"step": BEYOND, "agent": "Guard", "kind": "stuck"}
    assert "2⁵³" in api.post(f"/runs/{run}/events", json={"events": [event]}).json()["detail"]


def test_the_collector_loses_only_what_is_past_a_limit(api, url, token, caplog):
    prompts = {"prompt": LONG * 10, "map": [0] * 50_000}
    with agentgauge.start_run("Reef", "A", task=LONG, parameters=prompts, url=url, token=token) as run:
        for step, mood in (
            (1, "calm"),
            (BEYOND, "calm"),
            (float(BEYOND), "calm"),
            (2, LONG * 10),
            (3, "wry"),
        ):
            run.log({"mood": mood}, step=step)
    assert api.get(f"/runs/{run.id}/series", params={"metric": "mood"}).json()["steps"] == [1, 3]
    assert api.get(f"/runs/{run.id}").json()["task"].startswith(LONG[:9_000])
    assert "2⁵³" in caplog.text and '"prompt" was shortened' in caplog.text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("trial.csv", f"step,reach\n1,1\n{BEYOND},2\n"),
        ("trial.jsonl", json.dumps({"step": -BEYOND, "reach": 1})),
        ("metrics.json", json.dumps({"loss": {"steps": [BEYOND], "values": [1]}})),
        ("eval.json", json.dumps({"e": {"t": {"a": {"r": {"step_1": {"step_count": BEYOND, "x": 1}}}}}})),
    ],
)
def test_a_files_step_is_never_rounded(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match="2⁵³"):
        list(read_files([tmp_path / name]))
