from datetime import timedelta

import pytest
from sqlalchemy import update

from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import RunRow
from tests.support.projects import add_rivals, add_run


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


@pytest.mark.parametrize("pinned", ["Hare", "Tortoise"])
def test_the_gap_has_the_sign_that_the_page_shows(api, site, db, caller, project, pinned):
    add_rivals(db, caller, project)
    api.post(f"/projects/{project}/variants", json={"name": pinned, "is_baseline": True})
    answer = api.get(f"/projects/{project}/verdict").json()
    gap, page = answer["gap"], site.get(f"/projects/{project}/verdict").text
    assert gap["gap"] == pytest.approx(0.2 if gap["first"] == "Hare" else -0.2)
    assert f"0.2 {'ahead of' if gap['gap'] > 0 else 'behind'}</strong>" in page


def test_a_lead_waits_for_a_run_that_is_going_but_not_for_one_that_has_gone_silent(api, db, caller, project):
    add_rivals(db, caller, project)
    add_run(db, caller, project, "Tortoise", state="running", speed=0.3, care=0.9)
    early = api.get(f"/projects/{project}/verdict").json()["verdict"]
    assert (early["winner"], early["withheld"]) == (None, "still_running")
    assert early["design"] == "2 variants × 5 to 6 runs; 1 run of Tortoise is still going"
    with db.write() as session:
        session.execute(update(RunRow).values(seen_at=now() - timedelta(days=1)))
    assert api.get(f"/projects/{project}/verdict").json()["verdict"]["winner"] == "Hare"
