from xml.etree import ElementTree

import numpy as np
import pytest

from agentgauge.errors import BadInput
from agentgauge.scoring.gates.gate import run_gate
from agentgauge.scoring.gates.options import BuildMarks, GateOptions, contenders
from agentgauge.scoring.gates.reports import junit, markdown
from tests.scoring.made import crossed, evidence, group, leaf, runs, tree

NOISE = np.array([-0.2, -0.1, 0.0, 0.1, 0.2])
OLD = GateOptions(baseline="old")


def failures(made, *parts, options=OLD):
    gate = run_gate(made, evidence(*parts), options)
    failed = [(check.kind, check.node) for check in gate.checks if check.outcome == "failed"]
    assert gate.outcome == ("failed" if failed else "passed")
    return failed


def doubt(made, *parts, options=OLD, marks=None):
    gate = run_gate(made, evidence(*parts), options, marks=marks)
    assert (gate.outcome, gate.passed) == ("cannot_tell", False)
    return gate.headline


@pytest.mark.parametrize(("drop", "least", "most"), [(2, 0.85, 1), (0, 0, 0.07)])
@pytest.mark.slow
def test_with_ten_leaves_and_ten_runs_one_real_drop_fails_and_no_change_passes(drop, least, most):
    chance, names = np.random.default_rng(7), list("abcdefghij")

    def build(name, shift):
        return runs(name, **{m: chance.normal(-shift * (m == "c"), 1, 10) for m in names})

    made = tree(*names)
    assert (
        least
        <= np.mean([bool(failures(made, build("old", 0), build("new", drop))) for _ in range(200)])
        <= most
    )


def test_a_leaf_that_falls_fails_the_gate_though_the_root_rises():
    old, new = runs("old", a=5 + NOISE, b=5 + NOISE), runs("new", a=4 + NOISE, b=9 + NOISE)
    assert failures(tree("a", "b"), old, new) == [("regression", "a")]
    assert failures(tree(leaf("a", ignore_below=1.1), "b"), old, new) == []
    assert failures(tree("a", "b"), old, new, options=GateOptions("old", node="b")) == []


@pytest.mark.parametrize("node", [None, "Costs"])
@pytest.mark.parametrize(
    "made",
    [
        tree("gain", group("Costs", "cost", weight=-1), aggregate="weighted_sum"),
        tree("gain", group("Costs", "cost"), aggregate="formula", formula="gain / (1 + Costs)"),
    ],
)
def test_worse_is_whatever_lowers_the_root(made, node):
    def gate(cost):
        builds = runs("old", gain=9 + NOISE, cost=3 + NOISE), runs("new", gain=9 + NOISE, cost=cost + NOISE)
        return failures(made, *builds, options=GateOptions("old", node=node))

    assert gate(2) == []
    assert ("regression", "cost") in gate(4)


def test_a_drop_with_no_variation_at_all_is_beyond_noise():
    assert failures(tree("a"), runs("old", a=[5, 5]), runs("new", a=[4.9, 4.9]))
    assert not failures(tree("a"), runs("old", a=[0.1] * 3), runs("new", a=[0.1] * 7))


def test_with_one_run_a_build_only_a_stated_allowance_can_fail_it():
    builds = runs("old", a=[5]), runs("new", a=[1])
    assert "Give each build two or more runs" in doubt(tree("a"), *builds)
    assert failures(tree(leaf("a", ignore_below=0)), *builds) == [("regression", "a")]
    assert failures(tree(leaf("a", ignore_below=4)), *builds) == []


def test_one_raters_mood_does_not_fail_the_root_and_only_a_fall_leaves_a_doubt():
    old, new = runs("old", a=5 + NOISE) + runs("old", kind="rater", fun=[4]), runs("new", a=5 + NOISE)
    assert "fun scores 1, against 4" in doubt(tree("a", "fun"), old, new + runs("new", kind="rater", fun=[1]))
    assert failures(tree("a", "fun"), old, new + runs("new", kind="rater", fun=[5])) == []


def test_one_candidate_run_is_held_to_the_baselines_spread():
    old = runs("old", a=5 + NOISE)
    assert failures(tree("a"), old, runs("new", a=[4.8])) == []
    assert failures(tree("a"), old, runs("new", a=[4]))


def test_with_one_run_a_scenario_each_is_held_to_the_changes_in_the_others():
    old, new = np.random.default_rng(8).normal(50, 1, (2, 20))
    assert failures(tree("x"), crossed("old", old, "scenario"), crossed("new", new, "scenario")) == []
    new[3] = 0
    assert failures(tree("x"), crossed("old", old, "scenario"), crossed("new", new, "scenario"))


def test_a_drop_past_the_end_of_a_scale_fails_and_a_rise_past_the_other_end_does_not():
    made = tree(leaf("seconds", scale={"worst": 120, "best": 20}))
    assert failures(made, runs("old", seconds=130 + NOISE), runs("new", seconds=900 + NOISE))
    assert failures(made, runs("old", seconds=900 + NOISE), runs("new", seconds=130 + NOISE)) == []
    assert failures(made, runs("old", seconds=5 + NOISE), runs("new", seconds=15 + NOISE)) == []


def test_it_cannot_tell_where_the_candidate_lacks_a_scenario_or_many_tasks():
    old = runs("old", a=5 + NOISE, scenario="bay") + runs("old", a=5 + NOISE, scenario="fog")
    assert 'no run in "fog"' in doubt(tree("a"), old, runs("new", a=5 + NOISE, scenario="bay"))
    solved = np.arange(40) % 2
    old = crossed("old", solved, "task")
    assert "lacks 10 of the 40 tasks" in doubt(tree("x"), old, crossed("new", solved[:30], "task"))
    assert failures(tree("x"), old, crossed("new", solved[:38], "task")) == []


@pytest.mark.parametrize(("state", "words"), [("running", "still going"), ("silent", "gone silent")])
def test_it_cannot_tell_before_every_run_has_ended(state, words):
    new = runs("new", a=5 + NOISE) + runs("new", a=[5], state=state)
    assert words in doubt(tree("a"), runs("old", a=5 + NOISE), new)


def test_it_cannot_tell_against_a_baseline_that_is_left_out_or_has_no_score():
    new = runs("new", a=5 + NOISE)
    assert "is left out" in doubt(
        tree("a"), runs("old", a=5 + NOISE), new, marks=BuildMarks(left_out={"old"})
    )
    assert "has no score to hold it to" in doubt(tree("a"), runs("old", b=5 + NOISE), new)


def test_a_gate_that_cannot_tell_is_green_in_neither_report():
    gate = run_gate(tree("a"), evidence(runs("old", a=[5]), runs("new", a=[1])), OLD)
    assert "✅" not in markdown(gate).splitlines()[0]
    assert ElementTree.fromstring(junit(gate).encode()).findall("testsuite/testcase/error")


def test_a_new_hard_level_passes_and_an_ancient_build_has_no_say_in_what_counts():
    ancient = runs("ancient", a=5 + NOISE, scenario="bay")
    old = runs("old", a=5 + NOISE, scenario="bay") + runs("old", a=5 + NOISE, scenario="fog")
    new = runs("new", a=5 + NOISE, scenario="bay") + runs("new", a=NOISE, scenario="ice")
    assert failures(tree("a"), ancient, old, new + runs("new", a=5 + NOISE, scenario="fog")) == []
    assert failures(tree("a"), ancient, old, new + runs("new", a=2 + NOISE, scenario="fog"))


def test_the_candidate_alone_can_fail():
    alone = GateOptions(fail_under=0.3)
    assert failures(tree("a", "b"), runs("new", a=[1]), options=alone) == [("score", "All")]
    assert failures(tree("a"), runs("new", a=[0.29]), options=alone) == [("fail_under", "All")]
    assert failures(tree("a", "b"), runs("new", a=[0.15], b=[0.45]), options=alone) == []
    for limits in ({"min": 3}, {"max": 1}):
        assert failures(tree(leaf("a", require=limits)), runs("new", a=[1, 3]), options=alone) == [
            ("require", "a")
        ]


def test_a_limit_holds_on_an_optional_leaf_that_only_the_baseline_lacks():
    made = tree("a", leaf("fun", optional=True, require={"min": 3}))
    assert failures(made, runs("old", a=[1]), runs("new", a=[1], fun=[2])) == [("require", "fun")]


@pytest.mark.parametrize(
    "failed", [runs("new", a=[5, np.nan]), runs("new", a=[5]) + runs("new", a=[5], state="crashed")]
)
def test_failed_runs_fail_the_gate_unless_allowed(failed):
    assert failures(tree("a"), failed, options=GateOptions(candidate="new")) == [("failed_runs", "All")]
    assert failures(tree("a"), failed, options=GateOptions(candidate="new", allow_failed_runs=True)) == []


def test_who_is_gated_against_whom():
    builds = ["b1", "b2", "b3"]
    assert contenders(builds, GateOptions("b1")) == ("b3", "b1")
    assert contenders(builds, GateOptions("b3")) == ("b2", "b3")
    assert contenders(builds, GateOptions("previous")) == ("b3", "b2")
    assert contenders(builds, GateOptions("previous", "b2")) == ("b2", "b1")
    for options in (GateOptions("b0"), GateOptions(candidate="b9"), GateOptions("previous", "b1")):
        with pytest.raises(BadInput, match=r'"b2"'):
            contenders(builds, options)
    with pytest.raises(BadInput, match="both"):
        contenders(builds, GateOptions("b1", "b1"))


def stalled(new="new", name="Stalls"):
    """The fog is always the harder level, but it is in the bay that one tug starts to stall."""

    def build(variant, bay):
        crews = {
            "bay": [{"tug": 0.5 + n, "Ada": 0.5 + bay * (1 + n)} for n in NOISE],
            "fog": list(20 + NOISE),
        }
        return [s for level, x in crews.items() for s in runs(variant, x=x, scenario=level, seeded=True)]

    stalls = {
        "name": name,
        "metric": "x",
        "unit": "an hour",
        "over_agents": "sum",
        "scale": {"worst": 30, "best": 0},
    }
    return run_gate(tree(stalls), evidence(build("old", 0), build(new, 4)), OLD)


def test_the_summary_names_the_leaf_in_its_unit_and_the_worst_scenario_agent_and_seed():
    summary = markdown(stalled())
    assert summary.startswith("## ❌ Gate failed: new against old")
    assert "Stalls is 12.5 an hour, up from 10.5" in summary
    assert 'worst in scenario "bay", run "r4" with seed 4 (6 an hour), agent "Ada" (5.3)' in summary


def test_names_stay_text_in_both_reports():
    gate = stalled("<b>@all</b>\n# 1", "a|b \x07 [x](y)")
    summary = markdown(gate)
    assert not any(markup in summary for markup in ("<b>", "@all", "\n# 1", "a|b", "[x]("))
    suite = ElementTree.fromstring(junit(gate).encode()).find("testsuite")
    assert suite.find("properties/property").get("value") == "<b>@all</b>\n# 1"
    assert (suite.get("tests"), suite.get("failures")) == ("4", "2")
    assert (len(suite.findall("testcase")), len(suite.findall("testcase/failure"))) == (4, 2)


def test_a_metric_that_only_other_builds_have_is_not_taken_for_a_typing_error():
    both = evidence(runs("old", speeds=5 + NOISE), runs("new", speeds=5 + NOISE))
    warnings = " ".join(run_gate(tree("speed"), both, OLD, ["speed", "speeds"]).warnings)
    assert "none of the variants compared" in warnings and "Did you mean" not in warnings
