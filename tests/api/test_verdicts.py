import pytest

from tests.support.projects import add_rivals


def test_a_verdict_is_asked_for_and_saved(api, db, caller, project):
    address = f"/projects/{project}/verdict"
    assert "no tree yet" in api.get(address).json()["detail"]
    assert api.get(f"/projects/{project}/finding").json() is None
    add_rivals(db, caller, project)
    best = api.get(address).json()["verdict"]["variants"][0]
    assert (best["name"], best["score"]) == ("Hare", pytest.approx(0.7))
    assert best["interval"][0] < 0.7 < best["interval"][1]
    assert api.get(f"/projects/{project}/finding").json()["headline"].startswith("Hare is better")

    query = {"weight.Care": 5}
    saved = api.post(f"{address}s", params=query, json={"title": "Careful"}).json()
    assert saved["answer"] == api.get(address, params=query).json()
    assert saved["answer"]["verdict"]["winner"] == "Tortoise"
    assert api.get(f"/verdicts/{saved['id']}").json() == saved
    assert [item["title"] for item in api.get(f"{address}s").json()["items"]] == ["Careful"]


def test_a_bad_question_is_refused_with_the_valid_names(api, db, caller, project):
    add_rivals(db, caller, project)
    for query, words in [
        ({"node": "Sped"}, '"Speed"'),
        ({"leaf": "Cure"}, '"Care"'),
        ({"variant": "Fox"}, '"Tortoise"'),
        ({"weight.Care": "heavy"}, "heavy"),
        ({"weight.Care": "-1"}, "weight"),
        ({"weight.Cure": "1"}, '"Care"'),
        ({"version": 7}, "newest is 1"),
    ]:
        reply = api.post(f"/projects/{project}/verdicts", params=query)
        assert reply.status_code in (404, 422), query
        assert words in reply.json()["detail"]
    assert api.get(f"/projects/{project}/verdicts").json()["total"] == 0
