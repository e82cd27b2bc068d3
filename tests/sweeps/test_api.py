import json

from tests.support.programs import eventually
from tests.support.sweeps import SMALL


def settled(api, sweep):
    return eventually(lambda: (now := api.get(sweep).json())["state"] not in ("queued", "running") and now)


def test_a_sweep_from_its_estimate_to_its_analyses(api, project, cli):
    estimate = api.post(f"/projects/{project}/sweeps/estimate", json={}).json()
    assert (estimate["cells"], estimate["agent_steps"]) == (1728, 6_912_000_000)
    made = api.post(f"/projects/{project}/sweeps", json={**SMALL, "observation": [1, 2, 3], "name": "=Ants"})
    sweep = f"/sweeps/{made.json()['id']}"
    assert settled(api, sweep)["repeats"] == 70

    analyses = api.get(f"{sweep}/analyses", params={"target_score": 0.3}).json()
    options = [f"--{name}={value}" for name, value in SMALL.items()]
    printed = json.loads(cli("sweep", *options, "--target-score=0.3", "--json").out)
    assert analyses == {name: printed[name] for name in analyses}
    for name in set(analyses) - {"answer"}:
        lines = api.get(
            f"{sweep}/analyses/{name}", params={"format": "csv", "target_score": 0.3}
        ).text.splitlines()
        assert len(lines) == len(analyses[name]) + 1 > 1
    assert round(api.get(f"{sweep}/analyses/cells?entropy=log").json()["cells"][0]["h_o"], 2) == 3.17

    cell = {"mode": "direct", "observation": 1, "communication": 3}
    assert len(api.get(f"{sweep}/episode", params=cell).json()["bodies"]) == 31
    attached = api.post(f"{sweep}/attachments", json={**cell, "variant": "Ants"}).json()
    assert api.get(f"{sweep}/attachments").json()["items"] == [attached]
    assert api.delete(f"{sweep}/attachments/{attached['variant_id']}").status_code == 204
    for path in (
        "analyses/beta",
        "analyses/cheapest",
        "episode?mode=direct&observation=1&communication=1&repeat=70",
    ):
        assert api.get(f"{sweep}/{path}").status_code in (404, 422)

    api.delete(sweep)
    assert api.get(sweep).status_code == 404
    assert api.post(f"{sweep}/restore").json()["name"] == "=Ants"


def test_a_running_sweep_stops_with_a_valid_result_and_resumes_to_a_target(api, project):
    made = api.post(f"/projects/{project}/sweeps", json={**SMALL, "repeats": 1_000_000}).json()
    sweep = f"/sweeps/{made['id']}"
    eventually(lambda: api.get(sweep).json()["job"]["seconds_left"])
    api.post(f"{sweep}/stop")
    stopped = settled(api, sweep)
    cells = api.get(f"{sweep}/analyses/cells").json()["cells"]
    assert stopped["state"] == "stopped"
    assert [cell["repeats"] for cell in cells] == [stopped["repeats"]] * 27

    target = 0.95 * max(cell["se"] for cell in cells)
    api.post(f"{sweep}/resume", json={"target_se": target, "repeats": 1_000_000})
    assert settled(api, sweep)["state"] == "finished"
    assert max(cell["se"] for cell in api.get(f"{sweep}/analyses/cells").json()["cells"]) <= target


def test_a_bad_sweep_is_refused_by_its_field_and_stores_nothing(api, project):
    for body, words in [
        ({"side": 1001}, "from 6 to 1,000"),
        ({"observation": "1-99"}, "observation radius"),
        ({"modes": ["telepathy"]}, "modes"),
        ({"repeats": 10**30}, "number of repeats"),
        ({"agents": True}, "agents"),
        ({"repeat": 5}, "repeat"),
        ({"repeats": 1_000_000}, "These cells allow"),
    ]:
        reply = api.post(f"/projects/{project}/sweeps", json=body)
        assert reply.is_client_error
        assert words in reply.json()["detail"]
    assert api.get(f"/projects/{project}/sweeps").json()["total"] == 0
