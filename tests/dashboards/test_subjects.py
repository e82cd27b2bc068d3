"""A live pin shows the subject that was pinned for ever, or says that it has gone."""

from types import SimpleNamespace

import msgspec
import pytest
from sqlalchemy import select

from agentgauge.access import credentials
from agentgauge.features.ratings.blindness import WITHHELD
from agentgauge.store.tables.trees import SavedVerdictRow
from tests.support.furnished import ANSWERS, call
from tests.support.nightlies import add_nightlies
from tests.support.people import add_member
from tests.support.projects import add_rivals, add_run, add_tree, add_variant

GONE = "What was pinned here has gone."


@pytest.fixture
def board(api, stranger, project):
    """An empty dashboard that is shared by a link."""
    here = f"/projects/{project}"
    path = f"/dashboards/{call(api, 'POST', f'{here}/dashboards', json={'name': 'Weekly'})['id']}"
    link = call(api, "POST", f"{path}/links", json={})["url"].replace("/links/", "/api/v1/links/")

    def pin(page, chart=None, **more):
        body = {"kind": "chart" if chart else "verdict", "address": here + page, "chart": chart}
        return call(api, "POST", f"{path}/pins", json=body | more)

    return SimpleNamespace(
        here=here,
        pin=pin,
        inside=lambda: call(api, "GET", f"{path}/contents")["panels"],
        outside=lambda: call(stranger, "GET", link)["panels"],
    )


def drawn(panel):
    """A panel's title, its chart's own title, and the first cell of each row."""
    assert panel["problem"] is None
    return panel["title"], panel["chart"]["title"], sorted({row[0] for row in panel["chart"]["rows"]})


def rename_variant(api, board, old, new):
    variant = call(api, "POST", f"{board.here}/variants", json={"name": old})["id"]
    call(api, "PATCH", f"/variants/{variant}", json={"name": new})


def edit_leaves(api, tree_id, edit):
    tree = call(api, "GET", f"/trees/{tree_id}")["tree"]
    tree["root"]["children"] = edit(tree["root"]["children"])
    call(api, "PUT", f"/trees/{tree_id}", json=tree)


def test_a_metric_stays_when_the_tree_that_made_it_the_default_is_deleted(api, db, caller, project, board):
    add_variant(db, caller, project, "Hare", cost=12, success=0.9)
    tree = add_tree(db, caller, project, success=1)
    board.pin("/metrics", "chart")
    (before,) = board.outside()
    call(api, "DELETE", f"/trees/{tree.id}")
    call(api, "POST", f"{board.here}/purge")
    assert board.outside() == [before]
    add_variant(db, caller, project, "Fox", cost=9, success=0.5)
    assert drawn(*board.outside()) == ("success by variant", "success by variant", ["Fox", "Hare"])


def test_history_overview_and_verdict_stay_on_their_tree_when_the_project_opens_on_another(
    api, db, caller, project, board
):
    first = add_rivals(db, caller, project)
    for page, chart in (
        ("/history", "line"),
        ("", "ranking-chart"),
        ("/verdict", None),
        ("/verdict", "heatmap"),
    ):
        board.pin(page, chart)
    before = board.outside()
    add_tree(db, caller, project, care=1)
    assert call(api, "GET", f"{board.here}/verdict")["verdict"]["variants"][0]["name"] == "Tortoise"
    assert board.outside() == before
    call(api, "DELETE", f"/trees/{first.id}")
    call(api, "POST", f"{board.here}/purge")
    assert board.outside() == before


def test_ratings_stay_on_their_rubric_when_another_is_rated_with(api, board):
    call(api, "POST", f"{board.here}/ratings", json={"variant": "calm", "answers": ANSWERS})
    board.pin("/ratings", "bars")
    before = board.outside()
    criteria = [{"key": "plot", "title": "Plot", "scale": {"labels": ["Poor", "Good"]}}]
    made = call(
        api, "POST", f"{board.here}/rubrics", json={"rubric": {"name": "Story", "criteria": criteria}}
    )
    rating = {"variant": "calm", "rubric": made["rubric"]["key"], "answers": {"plot": 1}}
    call(api, "POST", f"{board.here}/ratings", json=rating)
    assert board.outside() == before


@pytest.mark.parametrize("newcomers", [["Bob"], ["Abe", "Bob", "Cy"]])
def test_anns_chart_stays_hers_when_others_join_the_journal(api, board, newcomers):
    run = call(api, "POST", f"{board.here}/runs", json={"variant": "town"})["id"]

    def log(agent, times):
        events = [{"time": t, "agent": agent, "kind": "feature", "name": agent, "value": t} for t in times]
        call(api, "POST", f"/runs/{run}/events", json={"events": events})

    log("Ann", [10, 11])
    board.pin(f"/journals/{run}", "curves-1")
    for agent in newcomers:
        log(agent, range(9))
    assert drawn(*board.outside()) == ("Ann: features", "Ann: features", ["Ann"])


def test_a_pin_follows_a_renamed_variant_and_not_the_next_holder_of_its_name(api, db, caller, project, board):
    add_rivals(db, caller, project)
    board.pin("/verdict?variant=Hare", "ranking-chart")
    board.pin("/metrics?metric=speed&variant=Hare", "chart")
    board.pin("/verdict?first=Tortoise&second=Hare")
    rename_variant(api, board, "Hare", "Rabbit")
    rename_variant(api, board, "Tortoise", "Hare")
    ranking, speed, verdict = board.inside()
    assert (drawn(ranking)[2], drawn(speed)[2]) == (["Rabbit"], ["Rabbit"])
    assert (verdict["verdict"]["first"], verdict["verdict"]["second"]) == ("Hare", "Rabbit")
    assert "variant=Rabbit" in ranking["address"]


def test_a_pin_follows_a_renamed_node_and_says_when_it_has_gone(api, db, caller, project, board):
    tree = add_rivals(db, caller, project)
    for page in ("/verdict?node=Care", "/verdict?leaf=Care", "/verdict?weight.Care=5"):
        board.pin(page)
    board.pin("/history?node=Care", "line")
    scores = [panel["chart"]["rows"] for panel in board.outside()]
    edit_leaves(api, tree.id, lambda leaves: [leaves[0], leaves[1] | {"name": "Caution"}])
    assert [panel["chart"]["rows"] for panel in board.outside()] == scores
    assert all("Caution" in panel["address"] for panel in board.inside())

    edit_leaves(api, tree.id, lambda leaves: leaves[:1])
    edit_leaves(api, tree.id, lambda leaves: [*leaves, leaves[0] | {"name": "Care"}])
    assert [(panel["chart"], panel["problem"]) for panel in board.outside()] == [(None, GONE)] * 4


def test_a_pin_of_a_purged_variant_says_so_and_spoils_no_other(api, db, caller, project, board):
    add_rivals(db, caller, project)
    table = "build,seed,speed,care\nFox,1,0.5,0.5\nFox,2,0.6,0.6\n"
    imported = call(api, "POST", f"{board.here}/imports", files={"file": ("fox.csv", table)})["id"]
    board.pin("/verdict?variant=Fox", "ranking-chart")
    board.pin("/verdict")
    call(api, "POST", f"/imports/{imported}/undo")
    call(api, "POST", f"{board.here}/purge")
    add_variant(db, caller, project, "Unannounced", speed=0.1, care=0.1)
    gone, fine = board.inside()
    assert (gone["chart"], gone["address"], fine["verdict"]["first"]) == (None, None, "Hare")
    advice = "An editor can remove this pin under Arrange."
    assert gone["problem"] == f"{GONE} A variant that it showed has been removed. {advice}"
    assert board.outside()[0]["problem"] == GONE


def test_a_scenario_that_has_gone_is_not_replaced_by_all_scenarios(api, db, caller, project, board):
    add_nightlies(db, caller, project)
    board.pin("/history?scenario=fog", "line")
    for run in call(api, "GET", f"{board.here}/runs")["items"]:
        if run["scenario"] == "fog":
            call(api, "PATCH", f"/runs/{run['id']}", json={"left_out": True})
    assert [(panel["chart"], panel["problem"]) for panel in board.outside()] == [(None, GONE)]


def test_the_verdict_follows_the_latest_build_and_one_builds_scores_stay_its_own(
    api, db, caller, project, board
):
    add_rivals(db, caller, project)
    call(api, "POST", f"{board.here}/variants", json={"name": "Tortoise", "is_baseline": True})
    board.pin("/verdict")
    board.pin("/verdict", "icicle")
    add_variant(db, caller, project, "Fox", speed=0.95, care=0.95)
    verdict, icicle = board.outside()
    assert drawn(verdict)[2] == ["Fox", "Tortoise"]
    assert drawn(icicle)[:2] == ("Weights and scores of Hare",) * 2


def test_a_tried_weight_stays_when_the_tree_takes_it_over(api, db, caller, project, board):
    tree = add_rivals(db, caller, project)
    board.pin("/verdict?weight.Care=5")
    call(api, "PATCH", f"/trees/{tree.id}/weights", json={"weights": {"Care": 5}})
    assert board.outside()[0]["verdict"]["first"] == "Tortoise"


def test_a_links_holder_gets_every_warning_without_its_hint(db, caller, project, board):
    add_run(db, caller, project, "Hare", speed=0.5, secret_sauce=1)
    add_tree(db, caller, project, speed=1, secret_sause=1)
    for frozen in (False, True, True):
        board.pin("/verdict", frozen=frozen)
    with db.write() as session:
        old = session.scalars(select(SavedVerdictRow)).first()
        document = msgspec.json.decode(old.document)
        del document["answer"]["verdict"]["diagnostics"]
        old.encoding, old.document = 1, msgspec.json.encode(document)
    inside, outside = (
        [panel["verdict"]["warnings"] for panel in each] for each in (board.inside(), board.outside())
    )
    assert (inside, outside) == (inside[:1] * 3, outside[:1] * 3)
    assert len(inside[0]) == len(outside[0])
    assert ["secret_sauce" in str(each) for each in (inside, outside)] == [True, False]
    assert "secret_sause" in str(outside)


def test_a_blind_rater_is_kept_only_from_pins_that_rest_on_ratings(api, db, caller, project, board):
    add_rivals(db, caller, project)
    call(api, "POST", f"{board.here}/ratings", json={"variant": "Hare", "answers": ANSWERS})
    for frozen in (False, True):
        board.pin("/ratings", "bars", frozen=frozen)
        board.pin("/verdict", "waterfall", frozen=frozen)
    rater = add_member(db, caller, project, "rater")
    api.headers["Authorization"] = f"Bearer {credentials.create_token(db, rater, name='own').token}"
    assert [(panel["chart"] is None, panel["problem"]) for panel in board.inside()] == [
        (True, WITHHELD),
        (False, None),
    ] * 2


def test_a_pinned_pair_stays_when_a_newer_build_or_another_baseline_comes(api, db, caller, project, board):
    add_tree(db, caller, project, success=1)
    for name, success in (("b1", 0.5), ("b2", 0.6), ("b3", 0.7)):
        add_variant(db, caller, project, name, success=success)
    board.pin("/verdict?first=b3&second=b1")
    for name, body in (("b1", {"is_baseline": True}), ("b4", {}), ("b2", {"is_baseline": True})):
        if name == "b4":
            add_variant(db, caller, project, name, success=0.9)
        call(api, "POST", f"{board.here}/variants", json={"name": name, **body})
        panel = board.outside()[0]
        assert (panel["verdict"]["first"], panel["verdict"]["second"]) == ("b3", "b1")
        assert len(panel["chart"]["rows"]) == (3 if name == "b1" else 4)
        if name == "b1":
            board.pin("/verdict?first=b3&second=b1")
        assert drawn(board.outside()[1])[2] == ["b1", "b3"]


@pytest.mark.parametrize("baseline_first", [False, True])
def test_a_pinned_icicle_outlasts_a_baseline_and_a_rename(api, db, caller, project, board, baseline_first):
    add_tree(db, caller, project, success=1, cost=1)
    for name, success in (("b1", 0.5), ("b2", 0.7)):
        add_variant(db, caller, project, name, success=success, cost=0.5)
    call(api, "POST", f"{board.here}/variants", json={"name": "b1", "is_baseline": baseline_first})
    board.pin("/verdict", "icicle")
    add_variant(db, caller, project, "b3", success=0.9, cost=0.5)
    call(api, "POST", f"{board.here}/variants", json={"name": "b1", "is_baseline": True})
    rename_variant(api, board, "b2", "a2")
    assert drawn(*board.outside())[:2] == ("Weights and scores of a2",) * 2


def test_only_a_default_title_follows_a_rename(api, db, caller, project, board):
    add_nightlies(db, caller, project)
    board.pin("/history?node=Stalls", "line")
    board.pin("/history?node=Stalls", "line", title="Ours")
    edited = board.pin("/history?node=Stalls", "line")
    call(api, "PATCH", f"/pins/{edited['id']}", json={"title": "Edited"})
    (tree,) = call(api, "GET", f"{board.here}/trees")["items"]
    edit_leaves(api, tree["id"], lambda leaves: [leaves[0] | {"name": "Delays"}, *leaves[1:]])
    titles = ["Delays, build by build", "Ours", "Edited"]
    assert [panel["title"] for panel in board.outside()] == titles
    assert [
        pin["title"] for pin in call(api, "GET", f"/dashboards/{edited['dashboard_id']}/pins")["items"]
    ] == titles


def test_a_history_pin_waits_for_running_builds_and_has_not_gone(api, db, caller, project, board):
    add_nightlies(db, caller, project)
    board.pin("/history", "grid")
    board.pin("/history?scenario=fog", "line")
    for night in range(1, 6):
        call(api, "POST", f"{board.here}/runs", json={"variant": f"<n{night}>", "scenario": "fog"})
    waiting = "This cannot be shown now. Its builds have runs that are still going."
    assert [panel["problem"] for panel in board.inside()] == [waiting] * 2
