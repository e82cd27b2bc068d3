import pytest

from tests.support.ratings import EVENTS

PAPER = {"impact": 1, "knowledge": "medium", "success": {"answer": 2, "note": "One sale in two"}}
PAPER |= {"interaction": 3, "deliberation": "High"}


def test_a_user_rates_with_a_game_types_weights_and_reads_e(api, project):
    here = f"/projects/{project}"
    assert api.put(f"{here}/rubrics/game/weights", json={"game_type": "rts"}).json()["version"] == 2
    assert api.post(f"{here}/ratings", json={"variant": "A", "answers": PAPER}).json()["score"]["e"] == 5.8
    results = api.get(f"{here}/ratings/results", params={"version": 1}).json()
    assert results["summary"]["variants"][0]["score"]["e"] == 8.5
    (rating,) = api.get(f"{here}/ratings").json()["items"]
    assert rating["answers"]["success"]["note"] == "One sale in two"
    assert api.get(f"/variants/{rating['variant_id']}/rating-form").json()["answers"] == rating["answers"]

    refused = api.post(f"{here}/ratings", json={"variant": "A", "answers": PAPER | {"impact": 2.5}})
    assert (refused.status_code, refused.json()["field"]) == (422, "impact")

    api.put(f"{here}/traits", json={"traits": {"agents": 2, "scope": "local"}, "revision": 0})
    assert api.put(f"{here}/traits", json={"traits": {}, "revision": 0}).status_code == 409
    assert (
        api.get(f"{here}/ratings/across-projects").json()["items"][0]["traits"]
        == "2 agents · goals are local"
    )

    rubric = {"name": "Pace", "criteria": [{"title": "Brisk", "scale": {"labels": ["No", "Yes"]}}]}
    made = api.post(f"{here}/rubrics", json={"rubric": rubric}).json()
    made["rubric"]["criteria"][0]["title"] = "Lively"
    api.put(f"{here}/rubrics/pace", json={"rubric": made["rubric"], "version": 1})
    versions = api.get(f"{here}/rubrics/pace/versions").json()["items"]
    assert [(c["key"], c["title"]) for v in versions for c in v["rubric"]["criteria"]] == [
        ("brisk", "Brisk"),
        ("brisk", "Lively"),
    ]

    sheet = api.post(f"{here}/rating-sheets", files={"file": ("B.csv", "Lively\nyes\nno\n")}).json()["id"]
    assert api.post(f"/rating-sheets/{sheet}/preview", json={}).json()["rubric"]["key"] == "pace"
    assert api.post(f"/rating-sheets/{sheet}/confirm", json={}).json()["ratings"] == 2
    assert api.delete(f"/rating-sheets/{sheet}").status_code == 204
    assert api.get(f"{here}/ratings", params={"rubric": "pace"}).json()["total"] == 0


@pytest.mark.parametrize("overrides", [{"public_url": "https://gauge.example"}])
def test_a_link_needs_no_token_and_opens_nothing_else(api, stranger, project):
    run = api.post(f"/projects/{project}/runs", json={"variant": "A"}).json()["id"]
    api.post(f"/runs/{run}/events", json={"events": EVENTS})
    made = api.post(f"/projects/{project}/invitations", json={"variants": ["A"]}).json()
    assert made["link"]["url"] == f"https://gauge.example/links/{made['secret']}"

    own = stranger.post(f"/api/v1/links/{made['secret']}/raters", json={"name": "Ana"}).json()["secret"]
    form = f"/api/v1/links/{own}/forms/1"
    assert stranger.get(f"{form}/evidence").json()["agents"] == ["Cook", "Guard"]
    assert stranger.get(f"{form}/lines", params={"agent": "Cook"}).json()["items"][0]["ref"] == f"{run}:4"
    assert stranger.post(form, json={"answers": PAPER}).json()["score"]["e"] == 8.5
    as_token = {"Authorization": f"Bearer {own}"}
    assert stranger.get(f"/api/v1/projects/{project}/ratings", headers=as_token).status_code == 401

    assert api.post(f"/invitations/{made['invitation']['id']}/revoke").json()["state"] == "revoked"
    assert stranger.get(form).status_code == 403
