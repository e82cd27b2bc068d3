"""Tables in which one variant is plainly the better, and the first tree must not crown the other."""

import numpy as np
import pytest

from tests.support.forms import visit
from tests.support.teams import RUNS, Team


@pytest.fixture
def team(api, site, project):
    return Team(api, site, project)


def ranked(team):
    return [variant["name"] for variant in team.verdict()["variants"] if variant["score"] is not None]


def mostly(usual, other):
    return [usual] * (RUNS - 1) + [other]


@pytest.mark.parametrize("nothing", ["", "NaN"])
def test_a_variant_that_lacks_the_result_has_no_score(team, nothing):
    team.add(
        A={"success_rate": 0.9, "latency_ms": 121}, B={"success_rate": [nothing] * RUNS, "latency_ms": 100}
    )
    team.start()
    assert ranked(team) == ["A"]
    assert "B has no score" in team.verdict()["headline"]


def test_a_metric_that_few_variants_have_is_named_and_counts_once_all_have_it(team):
    team.add(A={"score": 10}, B={"score": 11})
    team.add(C={"score": 12, "coverage": 0.1})
    team.start()
    assert ranked(team) == ["C", "B", "A"]
    assert "leaves out coverage" in team.verdict()["headline"]
    team.add(A={"coverage": 0.9}, B={"coverage": 0.5})
    assert ranked(team) == ["A", "B", "C"]


def test_the_best_variant_is_not_ruled_out_for_lacking_a_cost(team):
    team.add(A={"success_rate": 0.95})
    team.add(B={"success_rate": 0.6, "cost_usd": 2}, C={"success_rate": 0.15, "cost_usd": 1})
    team.start()
    assert team.verdict()["winner"] == "A"
    assert "leaves out cost_usd" in team.verdict()["headline"]


def test_a_fault_does_not_decide_while_an_outcome_waits_for_its_direction(team):
    team.add(
        A={"escaped": mostly("Yes", "No"), "collisions": 3},
        B={"escaped": mostly("No", "Yes"), "collisions": 1},
    )
    team.start()
    assert ranked(team) == []


def test_one_algorithms_own_loss_takes_no_score_from_the_other(team):
    team.add(A={"win_rate": 0.9})
    team.add(B={"win_rate": 0.3, "td_loss": 0.1})
    team.start()
    assert team.verdict()["winner"] == "A"
    assert "leaves out td_loss" in team.verdict()["headline"]


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("Success", "Yes", "No"),
        ("collided", "no", "YES"),
        ("check", "pass", "fail"),
        ("collision_check", "PASSED", "FAILED"),
        ("result", "Win", "Draw"),
        ("result", "draw", "loss"),
    ],
)
def test_plain_outcomes_are_scored(team, name, good, bad):
    team.add(A={name: [good] * RUNS, "latency_ms": 121}, B={name: mostly(bad, good), "latency_ms": 100})
    assert team.start()["waiting"] == []
    assert team.verdict()["winner"] == "A"


def test_an_outcome_that_no_run_had_yet_is_scored_when_it_comes(team):
    team.add(A={"Success": ["Yes"] * RUNS})
    team.start()
    team.add(B={"Success": ["No"] * RUNS})
    assert team.verdict()["winner"] == "A"


@pytest.mark.parametrize(("name", "good", "bad"), [("gave_up", "no", "yes"), ("enemy_result", "loss", "win")])
def test_an_outcome_of_unknown_direction_waits_and_no_cost_decides_meanwhile(team, name, good, bad):
    team.add(A={name: [good] * RUNS, "latency_ms": 121}, B={name: mostly(bad, good), "latency_ms": 20})
    made = team.start()
    assert (set(made["waiting"]), ranked(team)) == ({name, "latency_ms"}, [])
    for leaf in made["waiting"]:
        team.api.patch(f"/trees/{made['id']}/directions", json={"better": {leaf: "lower"}})
    assert team.verdict()["winner"] == "A"
    later = team.leaves()
    visit(team.site, f"{team.here}/trees/new").press("See the verdict", {f"better:{name}": "lower"})
    for key in ("weight", "scale"):
        assert {n: leaf.get(key) for n, leaf in team.leaves().items()} == {
            n: later[n].get(key) for n in later
        }


def test_text_that_may_be_the_result_waits_until_the_editor_scores_it(team):
    notes = [f"note {n}" for n in range(RUNS)]
    team.add(
        A={"grade": ["gold"] * RUNS, "score": 10, "remark": notes},
        B={"grade": mostly("tin", "gold"), "score": 10.5, "remark": notes},
    )
    made = team.start()
    assert (made["waiting"], set(team.leaves())) == (["grade"], {"grade", "score"})
    assert "grade does not count" in team.verdict()["headline"]
    assert "Score its texts" in visit(team.site, f"{team.here}/verdict").text
    refused = team.api.patch(f"/trees/{made['id']}/directions", json={"better": {"grade": "higher"}})
    assert "holds text" in refused.text
    editor = visit(team.site, f"{team.here}/trees/{made['id']}?node=grade").press("Update the score")
    editor.press("Save", category_score=["1", "0", ""])
    assert (team.tree()["waiting"], team.verdict()["winner"]) == ([], "A")


def test_a_result_with_a_stray_text_is_not_dropped_for_it(team):
    team.add(A={"success_rate": mostly(0.9, "oops"), "cost": 12}, B={"success_rate": 0.3, "cost": 10})
    assert team.start()["waiting"] == ["success_rate", "cost"]
    assert "oops" in team.leaves()["success_rate"]["description"]


@pytest.mark.parametrize(
    "sides",
    [
        {"latency_s": (0.0007, 0.0001)},
        {"cost_usd": (0.0009, 0.0001)},
        {"cost_usd": (9, 1), "total_tokens": (9000, 400), "latency_s": (20, 1), "gpu_memory": (50, 2)},
        {"tokens_per_second": (5, 900), "fps": (3, 60)},
        {"retries": (3, 0.1), "collisions": (4, 0.2), "errors": (2, 0.1), "cost": (9, 1)},
    ],
    ids=["seconds", "dollars", "many costs", "speeds", "faults"],
)
def test_costs_and_faults_do_not_overturn_a_large_gap_in_the_result(team, sides):
    good, bad = ({name: pair[side] for name, pair in sides.items()} for side in (0, 1))
    team.add(A={"success_rate": 0.9, **good}, B={"success_rate": 0.3, **bad})
    assert team.start()["waiting"] == []
    assert team.verdict()["winner"] == "A"


@pytest.mark.parametrize(("name", "unit"), [("latency_s", 0.001), ("latency_ms", 1), ("latency (ms)", 1000)])
def test_costs_decide_between_like_results_by_the_same_margin_in_any_unit(team, name, unit):
    spread = np.linspace(0.99, 1.01, RUNS) * unit
    team.add(
        A={"success_rate": [0.91] * RUNS, name: list(0.7 * spread)},
        B={"success_rate": [0.9] * RUNS, name: list(0.1 * spread)},
    )
    team.start()
    verdict = team.verdict()
    assert (verdict["winner"], verdict["gap"]["gap"]) == ("B", pytest.approx((0.1 * 0.6 / 0.8 - 0.01) / 1.1))


def test_costs_that_get_their_direction_later_still_weigh_as_costs(team):
    team.add(
        A={"success_rate": 0.9, "llm_calls": 12, "disk_kb": 900, "wobble": 5},
        B={"success_rate": 0.3, "llm_calls": 1, "disk_kb": 10, "wobble": 5},
    )
    made = team.start()
    team.api.patch(
        f"/trees/{made['id']}/directions", json={"better": dict.fromkeys(made["waiting"], "lower")}
    )
    weights = {name: leaf.get("weight", 1) for name, leaf in team.leaves().items()}
    assert weights == {"success_rate": 1, "llm_calls": 0.05, "disk_kb": 0.05, "wobble": 1}


@pytest.mark.parametrize(
    ("name", "good", "bad"), [("collision_penalty", 10, 1), ("goal_reward", 1, 10), ("failure_rate", 0.9, 0)]
)
def test_a_column_that_is_constant_within_each_variant_waits(team, name, good, bad):
    team.add(A={"success_rate": 0.6, name: [good] * RUNS}, B={"success_rate": 0.5, name: [bad] * RUNS})
    assert team.start()["waiting"] == [name]
    assert team.verdict()["winner"] == "A"


@pytest.mark.parametrize(
    ("name", "good", "bad"), [("success_rate", 1, 0), ("crashes", 0, 3), ("eval/return", 200, 100)]
)
def test_a_constant_that_is_plainly_a_result_counts(team, name, good, bad):
    team.add(A={name: [good] * RUNS, "latency": 121}, B={name: [bad] * RUNS, "latency": 100})
    assert team.start()["waiting"] == []
    assert team.verdict()["winner"] == "A"


@pytest.mark.parametrize(
    "third",
    [
        {"reward": mostly(10, -50_000), "collisions": 5},
        {"reward": -50_000, "collisions": 5},
        {"reward": -50_000, "collisions": 0.01},
        {"reward": 10, "collisions": 9000},
    ],
    ids=["an outlier", "hopeless", "hopeless but careful", "reckless"],
)
@pytest.mark.parametrize("name", ["reward", "wobble"])
def test_a_hopeless_variant_changes_nothing_between_the_two_best(team, third, name):
    def started():
        made = team.start()
        team.api.patch(
            f"/trees/{made['id']}/directions", json={"better": dict.fromkeys(made["waiting"], "higher")}
        )
        return [(variant["name"], variant["score"]) for variant in team.verdict()["variants"][:2]]

    team.add(A={name: 199, "collisions": 4.5}, B={name: 150, "collisions": 3.5})
    alone = started()
    team.add(C={name: third["reward"], "collisions": third["collisions"]})
    assert started() == alone and alone[0][0] == "A"


def test_one_wild_run_of_the_runner_up_does_not_flatten_the_result(team):
    wild = [20.0 + n for n in range(39)] + [-50_000]
    team.add(
        A={"reward": [199, 198] * 20, "collisions": [4, 5] * 20},
        B={"reward": wild, "collisions": [3, 4] * 20},
    )
    team.start()
    assert ranked(team) == ["A", "B"]


def test_a_variant_that_is_only_fast_cannot_win_by_lying_beyond_the_scale(team):
    levels = {"A": (0.9, 30), "B": (0.8, 40), "Idle": (0.01, 9000)}
    team.add(**{name: {"success_rate": won, "fps": fps} for name, (won, fps) in levels.items()})
    team.start()
    assert ranked(team) == ["A", "B", "Idle"]
