import pytest

from agentgauge.features.projects import projects
from agentgauge.features.verdicts import verdicts
from tests.support.projects import add_rivals, add_variant


@pytest.fixture
def board(api, db, caller, project):
    """The path of an empty dashboard in a project with a verdict."""
    add_rivals(db, caller, project)
    return f"/dashboards/{api.post(f'/projects/{project}/dashboards', json={'name': 'Weekly'}).json()['id']}"


def pin(api, board, **body):
    return api.post(f"{board}/pins", json=body).raise_for_status().json()


def panels(api, board):
    return api.get(f"{board}/contents").raise_for_status().json()["panels"]


def test_live_pins_follow_new_data_and_frozen_ones_never_change(api, db, caller, project, board):
    for frozen in (False, True):
        pin(api, board, kind="verdict", frozen=frozen)
        pin(api, board, kind="chart", address=f"/projects/{project}", chart="ranking-chart", frozen=frozen)
    before = panels(api, board)
    assert before[0]["verdict"]["headline"].startswith("Hare is better than Tortoise")
    assert [reason["part"] for reason in before[0]["verdict"]["reasons"]] == pytest.approx([0.4, -0.2])

    add_variant(db, caller, project, "Fox", speed=0.95, care=0.95)
    after = panels(api, board)
    assert [panel["chart"]["rows"][0][0] for panel in after] == ["Fox", "Fox", "Hare", "Hare"]
    assert after[2:] == before[2:]
    (saved,) = api.get(f"/projects/{project}/verdicts").json()["items"]
    assert after[2]["address"] == f"/projects/{project}/verdicts/{saved['id']}"
    assert pin(api, board, kind="verdict", address=after[2]["address"])["frozen_at"] == after[2]["frozen_at"]


def test_a_view_is_worked_out_once_and_its_failure_spoils_only_its_pins(api, project, board, monkeypatch):
    address = f"/projects/{project}/verdict?weight.Care=5"
    pin(api, board, kind="verdict", address=address)
    pin(api, board, kind="chart", address=address, chart="waterfall")
    pin(api, board, kind="note", note="Care counts more here.")
    askers, ask = [], verdicts.ask
    monkeypatch.setattr(verdicts, "ask", lambda db, who, **given: askers.append(who) or ask(db, who, **given))
    assert panels(api, board)[0]["verdict"]["first"] == "Tortoise"
    assert [(who.only_project, who.read_only) for who in askers] == [(project, True)]

    monkeypatch.setattr(verdicts, "ask", lambda *_, **__: 1 / 0)
    api.post(f"/projects/{project}/variants", json={"name": "Snail"}).raise_for_status()
    assert [bool(panel["problem"]) for panel in panels(api, board)] == [True, True, False]


def test_only_a_page_of_the_same_project_can_be_pinned(api, db, caller, project, board):
    other = projects.create(db, caller, name="Other").id
    foreign_tree = add_rivals(db, caller, other).id
    here = f"/projects/{project}"
    for address in (
        f"/projects/{other}/verdict",
        f"{here}0/verdict",
        f"{here}/../{other}/verdict",
        f"{here}/verdict?tree={foreign_tree}",
        f"{here}{board}",
        f"{here}/%64ashboards",
        f"{here}/verdict.csv",
        f"{here}/verdict/weights",
        f"{here}/verdict?tree=oak",
        f"{here}/verdict?node=\0",
        f"{here}/nowhere",
        f"/api/v1{here}/verdict",
        "/tokens",
    ):
        reply = api.post(f"{board}/pins", json={"kind": "verdict", "address": address})
        assert reply.status_code in (404, 422), address
    assert '"waterfall"' in api.post(f"{board}/pins", json={"kind": "chart", "chart": "x"}).json()["detail"]
    assert api.post(f"{board}/pins", json={"kind": "chart"}).json()["field"] == "chart"
    assert panels(api, board) == []


def test_a_dashboard_is_arranged_discussed_deleted_and_restored(api, project, board):
    first, second = (pin(api, board, kind="note", title=title)["id"] for title in "ab")
    api.post(f"/pins/{second}/move", json={"position": 0})
    statuses = [api.patch(f"/pins/{first}", json={"note": note, "revision": 1}).status_code for note in "xy"]
    assert statuses == [200, 409]
    api.delete(f"/pins/{second}")
    assert api.get(f"{board}/pins", params={"removed": True}).json()["total"] == 1
    api.post(f"/pins/{second}/restore")

    topic = {"dashboard": api.patch(board, json={"name": "Daily"}).json()["id"]}
    comment = api.post(f"/projects/{project}/comments", json={"text": "Why?", **topic}).json()["id"]
    api.patch(f"/comments/{comment}", json={"text": "Why not?"})
    assert api.get(f"/projects/{project}/comments", params=topic).json()["items"][0]["text"] == "Why not?"

    api.delete(board)
    assert (api.get(board).status_code, api.get(f"/projects/{project}/dashboards").json()["total"]) == (
        404,
        0,
    )
    assert api.post(f"{board}/restore").json()["name"] == "Daily"
    assert [(panel["title"], panel["note"]) for panel in panels(api, board)] == [("b", ""), ("a", "x")]
    assert api.get(f"{board}/changes").json()["items"][0]["deed"] == "restored this dashboard"
