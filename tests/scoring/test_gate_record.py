"""The gate on a project with many builds behind it."""

import numpy as np
import pytest

from agentgauge.scoring.gates.gate import run_gate
from agentgauge.scoring.gates.options import GateOptions, Marks
from tests.scoring.made import evidence, runs, tree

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
        gate = run_gate(tree("a"), nights(*good, *later), options, marks=Marks(accepted))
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
