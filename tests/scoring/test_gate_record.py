"""The gate on a project with many builds behind it."""

import numpy as np
import pytest

from agentgauge.scoring.builds.history import score_history
from agentgauge.scoring.gates import replay
from agentgauge.scoring.gates.gate import run_gate
from agentgauge.scoring.gates.options import BuildMarks, GateOptions
from tests.scoring.made import crossed, evidence, leaf, runs, tree

pytestmark = pytest.mark.slow

NOISE = np.array([-0.2, -0.1, 0.0, 0.1, 0.2])
LAST_GOOD = GateOptions("last-good")


def nights(*levels):
    return evidence(*(runs(f"n{night}", a=level + NOISE) for night, level in enumerate(levels, start=1)))


def test_a_first_build_passes():
    gate = run_gate(tree("a"), nights(5), LAST_GOOD)
    assert (gate.outcome, gate.baseline) == ("passed", None)


@pytest.mark.parametrize("calm", [2, 14])
def test_a_regression_stays_red_until_it_is_mended_or_accepted(calm):
    good = 5 + np.random.default_rng(1).normal(0, 0.03, calm)

    def gated(*later, options=LAST_GOOD, accepted=()):
        gate = run_gate(tree("a"), nights(*good, *later), options, marks=BuildMarks(accepted))
        return gate.outcome, int(gate.baseline[1:]) - calm

    assert gated(3) == gated(3, 3) == gated(3, 3, 3) == ("failed", 0)
    assert gated(3, 3, options=GateOptions("previous")) == ("passed", 1)
    assert gated(3, 3, 5) == ("passed", 0)
    assert gated(3, accepted={f"n{calm + 1}"}) == ("passed", 0)
    assert gated(3, 3, accepted={f"n{calm + 1}"}) == ("passed", 1)
    assert gated(3, 1, accepted={f"n{calm + 1}"}) == ("failed", 1)


def test_from_ten_builds_on_single_runs_are_judged_by_the_builds_own_scatter():
    values = 5 + np.random.default_rng(2).normal(0, 0.1, 12)

    def outcome(last):
        builds = (runs(f"n{night}", a=[value]) for night, value in enumerate([*values, last]))
        return run_gate(tree("a"), evidence(*builds), GateOptions("previous")).outcome

    assert (outcome(4.9), outcome(4)) == ("passed", "failed")


@pytest.mark.parametrize(
    ("nightly", "drop", "trials", "least", "most"), [(0.5, 0, 200, 0, 0.015), (0, 2, 60, 0.85, 1)]
)
def test_a_record_makes_false_alarms_rare_and_keeps_the_power(nightly, drop, trials, least, most):
    chance, names = np.random.default_rng(3), list("abcdefghij")
    made = tree(*names)

    def build(name, shift=0):
        levels = {metric: chance.normal(-shift * (metric == "c"), nightly) for metric in names}
        return runs(name, **{metric: chance.normal(level, 1, 10) for metric, level in levels.items()})

    failed = []
    for _ in range(trials // 10):
        record = [build(f"n{night}") for night in range(12)]
        for _ in range(10):
            gate = run_gate(made, evidence(*record, build("new", drop)), GateOptions("previous"))
            failed.append(gate.outcome == "failed")
    assert least <= np.mean(failed) <= most


def test_a_calm_past_raises_no_alarms_once_a_count_has_moved_to_a_noisier_level():
    chance, failed = np.random.default_rng(4), []
    for _ in range(150):
        builds = (runs(f"n{night}", a=-chance.poisson(2 if night < 16 else 12, 8)) for night in range(20))
        failed.append(run_gate(tree("a"), evidence(*builds), GateOptions("previous")).outcome == "failed")
    assert np.mean(failed) <= 0.015


def outcome_after(*builds, options=LAST_GOOD):
    parts = (runs(f"n{night}", a=values, seeded=True) for night, values in enumerate(builds))
    return run_gate(tree("a"), evidence(*parts), options).outcome


@pytest.mark.parametrize("nights", [1, 6])
def test_a_fault_in_only_some_runs_is_not_excused_by_its_own_spread(nights):
    values = np.random.default_rng(5).normal(70, 2, (11 + nights, 10))
    values[11:, :4] = 0
    assert outcome_after(*values) == "failed"
    parts = (runs(f"n{night}", a=own, seeded=True) for night, own in enumerate(values))
    assert [drop.variant for drop in score_history(tree("a"), evidence(*parts)).drops] == ["n11"]


@pytest.mark.parametrize(("losses", "outcome"), [(1, "passed"), (5, "failed")])
def test_after_a_perfect_record_one_loss_may_be_luck_but_five_are_not(losses, outcome):
    assert outcome_after(*np.ones((11, 10)), (np.arange(10) >= losses) * 1.0) == outcome


@pytest.mark.parametrize(
    "levels",
    [
        [50, 50, 50, 70, 70, 70, 20, 70, 70, 70, 55],
        [70, 70, 70, 20] * 2 + [70] * 4 + [55],
        [*range(0, 52, 4), 40],
    ],
)
def test_earlier_real_changes_are_no_noise(levels):
    assert (
        outcome_after(*np.random.default_rng(6).normal(np.array(levels)[:, None], 1.5, (len(levels), 10)))
        == "failed"
    )


@pytest.mark.parametrize("axis", ["seed", "scenario"])
def test_fixed_seeds_that_are_dealt_anew_seldom_fail(axis):
    chance, failed = np.random.default_rng(7), []
    for old, new in chance.normal(size=(60, 2, 8)):
        builds = (crossed(f"n{night}", new if night == 12 else old, axis) for night in range(13))
        failed.append(run_gate(tree("x"), evidence(*builds), GateOptions("previous")).outcome == "failed")
    assert np.mean(failed) <= 0.05


def test_history_sees_a_drop_past_the_end_of_a_scale():
    made = tree(leaf("a", scale={"worst": 120, "best": 20}))
    assert [drop.variant for drop in score_history(made, nights(*[130] * 8, 900, 900)).drops] == ["n9"]


@pytest.mark.parametrize("seed", range(4))
def test_the_last_good_build_is_the_last_that_passes_its_own_gate_in_turn(seed):
    chance = np.random.default_rng(seed)
    levels = np.repeat(chance.choice([0, 0, -1.5, -3, -8], (17, 2)), 5, axis=0)
    builds = [
        runs(f"n{night}", scenario=scenario, seeded=True, a=chance.normal(level, 1, 4))
        for night, own in enumerate(levels)
        for scenario, level in zip("xy", own, strict=True)
    ]
    found, good = evidence(*builds), "n0"
    for name in found.variants[1:-1]:
        good = name if run_gate(tree("a"), found, GateOptions(good, name)).passed else good
    assert run_gate(tree("a"), found, LAST_GOOD) == run_gate(tree("a"), found, GateOptions(good))


def test_relative_scores_of_very_many_builds_are_taken_among_the_nearest(monkeypatch):
    found, made = nights(9, *[5] * 99), tree(leaf("a", scale={"relative": "higher"}))
    assert run_gate(made, found, GateOptions(fail_under=0.3)).score == pytest.approx(0.2 / 4.4)
    monkeypatch.setattr(replay, "RELATIVE_SAMPLES", 300)
    near = run_gate(made, found, GateOptions(fail_under=0.3))
    assert (near.score, "among 60 of the 100 builds" in near.warnings[0]) == (pytest.approx(0.5), True)
    assert run_gate(made, found, LAST_GOOD).baseline == "n1"


def test_leaving_out_a_build_moves_only_the_stretches_near_it():
    names = [f"night {number}" for number in range(2000)]
    starts = [
        {own[each.start] for each in replay.stretches(own)} for own in (names, names[:99] + names[100:])
    ]
    assert len(starts[0] ^ starts[1]) <= 8 < 50 <= len(starts[0])
