"""From a table of results to a verdict, with default settings, by the API and by the page."""

import pytest

from agentgauge.features.journals import journals
from agentgauge.features.runs import runs
from tests.support.forms import visit
from tests.support.teams import RUNS, Team


@pytest.fixture
def team(api, site, project):
    return Team(api, site, project)


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ({"success": 0.9, "latency_ms": 120.4, "memory_mb": 512.4}, (0.3, 120.0, 512.0)),
        ({"success": 0.9, "lag_ms": 0.5, "memory_mb": 0.6}, (0.3, 0.1, 0.2)),
        ({"score": 51, "game": list(range(8)), "x": 3, "pos_y": 1}, (50, list(range(500, 508)), 90, 70)),
        ({"Win/loss ratio": 2, "Crash-free rate": 0.99, "Cost savings": 40}, (1, 0.9, 10)),
        ({"steps_to_goal": 20, "tokens_per_second": 90}, (45, 60)),
        ({"accuracy": 0.9, "latency_ms": 150, "latency_s": 0.15, "latency_p95": 300}, (0.4, 100, 0.1, 200)),
        ({"win_rate": 0.6, "enemy_deaths": 9, "wobble": 1, "friction": 2}, (0.5, 1, 30, 50)),
    ],
    ids=["trifles", "small trifles", "ids", "idioms", "efforts", "copies", "unknown names"],
)
def test_the_better_variant_wins(team, good, bad):
    team.add(Bad=dict(zip(good, bad, strict=True)), Good=good)
    team.start()
    assert team.verdict()["winner"] == "Good"


def test_a_metric_of_unknown_direction_is_neither_weighed_nor_gated_until_it_is_chosen(team):
    team.add(Old={"score": 10, "wobble": 50}, New={"score": 11, "wobble": 5})
    made = team.start()
    assert (made["waiting"], team.leaves()["wobble"]["weight"]) == (["wobble"], 0)
    assert (team.verdict()["winner"], team.passes("Old", "New")) == ("New", True)
    assert "wobble" in team.verdict()["warnings"][0]
    tree = f"/trees/{made['id']}"
    assert "higher or lower" in team.api.patch(f"{tree}/weights", json={"weights": {"wobble": 1}}).text
    assert "not waiting" in team.api.patch(f"{tree}/directions", json={"better": {"score": "lower"}}).text

    chosen = team.api.patch(f"{tree}/directions", json={"better": {"wobble": "higher"}}).json()
    assert (chosen["waiting"], chosen["version"]) == ([], 2)
    assert (team.verdict()["winner"], team.passes("Old", "New")) == ("Old", False)


def test_a_build_that_lacks_a_waiting_metric_is_still_scored(team):
    team.add(Old={"score": 10, "wobble": 50})
    team.start()
    team.add(New={"score": 20})
    assert team.verdict()["winner"] == "New"


def test_with_no_known_direction_nobody_wins_until_one_click_says_which_way_is_better(team):
    team.add(Old={"wobble": 50, "girth": 3}, New={"wobble": 5, "girth": 9})
    assert team.start()["waiting"] == ["wobble", "girth"]
    verdict = team.verdict()
    assert (verdict["outcome"], team.passes("Old", "New")) == ("no_score", False)
    assert "Which way is better for wobble and girth?" in verdict["headline"]

    asking = visit(team.site, f"{team.here}/verdict")
    for _ in range(2):
        page = asking.press("Lower is better for wobble")
        assert "New is better than Old" in page.text
    assert "Which way is better?" not in page.press("Leave out girth").text
    assert (list(team.leaves()), team.tree()["version"]) == (["wobble"], 3)


def test_the_editor_asks_for_a_direction_too(team):
    team.add(Old={"score": 10, "wobble": 50}, New={"score": 11, "wobble": 5})
    page = visit(team.site, f"{team.here}/trees/{team.start()['id']}?node=wobble")
    page.press("Update the score").press("↑ Higher is better").press("Save")
    assert (team.tree()["waiting"], team.verdict()["winner"]) == ([], "Old")


@pytest.mark.parametrize(("crashes", "passes"), [([0] * 3, True), ([1] * 3, False), ([0, 4, 0], False)])
def test_a_fault_that_no_run_has_had_stays_and_its_rise_fails_the_gate(team, crashes, passes):
    team.add(First={"score": 10, "crashes": [0] * RUNS}, Second={"score": 11, "crashes": [0] * RUNS})
    team.start()
    team.add(Third={"score": [12, 12.1, 11.9], "crashes": crashes})
    assert team.passes("Second", "Third") == passes


@pytest.mark.parametrize("way", ["no body", "empty", "no fit", "page"])
def test_a_library_tree_fits_returns_that_lie_beyond_its_own_scale(team, way):
    levels = {"Worst": (150, 0.52), "Middle": (400, 0.51), "Best": (900, 0.5)}
    team.add(**{name: {"episode_return": gain, "win_rate": won} for name, (gain, won) in levels.items()})
    address = f"{team.here}/trees/library/cooperative-marl"
    proposal = team.api.get(address).json()
    expected = team.api.post(address, json=proposal).json()["tree"]
    if way == "page":
        visit(team.site, address).press("Use this tree")
    else:
        body = {"no body": None, "empty": {}, "no fit": {"metrics": proposal["metrics"]}}[way]
        team.api.post(address, json=body).raise_for_status()
    assert team.tree()["tree"] == expected
    assert [variant["name"] for variant in team.verdict()["variants"]] == ["Best", "Middle", "Worst"]


def test_a_library_tree_that_came_before_the_data_is_fitted_to_the_first_import(team):
    team.api.post(f"{team.here}/trees/library/robot-swarm")
    team.add(A={"collisions": 40})
    team.add(B={"collisions": 4})
    safety = team.leaves()["Safety"]["children"][0]
    assert (safety["scale"], team.tree()["version"]) == ({"worst": 90, "best": 0}, 2)


def test_a_library_leaf_takes_a_journals_count_while_some_run_has_no_known_length(team, db, caller, project):
    def proposed(**length):
        run = runs.start(db, caller, project_id=project, variant="A")
        events = [
            {"time": time, "agent": "Guard", "kind": kind} for kind, time in {"stuck": 5, **length}.items()
        ]
        journals.record(db, caller, run_id=run, events=events)
        runs.change(db, caller, run_id=run, state="finished")
        return team.api.get(f"{team.here}/trees/library/game-characters").json()["metrics"]["Getting stuck"]

    assert proposed(start=0, end=600) == "journal.rate.stuck"
    assert proposed() == "journal.count.stuck"
    assert [leaf["metric"] for leaf in team.start()["tree"]["root"]["children"]] == ["journal.count.stuck"]


def ends(team):
    return {name: (leaf["scale"]["worst"], leaf["scale"]["best"]) for name, leaf in team.leaves().items()}


def test_fitted_scales_follow_an_undo_and_a_redo_and_hand_set_ones_stay(team):
    team.add(A={"reward": 9, "cost": 19, "lag": 29})
    mistake = team.add(B={"reward": 8800, "cost": 8800, "lag": 8800})
    chosen = [{"metric": "reward", "better": None}, {"metric": "cost", "better": None}]
    made = team.start(metrics=[*chosen, {"metric": "lag", "better": "lower", "low": 0, "high": 9000}])
    reward, cost, _ = made["tree"]["root"]["children"]
    reward |= {"name": "Gain", "weight": 3}
    cost["scale"]["worst"] = 500
    team.api.put(f"/trees/{made['id']}", json=made["tree"])

    team.api.post(f"/imports/{mistake}/undo")
    assert ends(team) == {"Gain": (0, 10), "cost": (500, 0), "lag": (9000, 0)}
    assert (team.tree()["version"], team.leaves()["Gain"]["weight"]) == (3, 3)
    team.api.post(f"/imports/{mistake}/redo")
    assert ends(team) == {"Gain": (0, 9000), "cost": (500, 0), "lag": (9000, 0)}


def test_scales_whose_only_import_is_undone_are_fitted_to_the_one_that_replaces_it(team):
    mistake = team.add(A={"reward": 8800, "crashes": [0] * RUNS})
    team.start()
    assert "require" in team.leaves()["crashes"]
    team.api.post(f"/imports/{mistake}/undo")
    team.add(A={"reward": 8.8, "crashes": 3.9})
    assert ends(team) == {"reward": (0, 9), "crashes": (4, 0)}
    assert "require" not in team.leaves()["crashes"]


def test_the_pages_tell_a_typed_range_from_one_that_they_fitted(team):
    team.add(A={"reward": 9, "cost": 19, "lag": 29})
    mistake = team.add(B={"reward": 8800, "cost": 8800, "lag": 8800})
    form = visit(team.site, f"{team.here}/trees/new")
    editor = form.press("Set weights first", {"high:cost": "700"}, use=["reward", "cost"])
    editor.press("Add metric", new_metric="lag").press("Save")
    team.api.post(f"/imports/{mistake}/undo")
    assert ends(team) == {"reward": (0, 10), "cost": (700, 0), "lag": (30, 0)}
