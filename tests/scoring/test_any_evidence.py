"""Whatever the tree and however odd the data, a result comes out, and it can be saved as JSON."""

from unittest.mock import patch

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentgauge.scoring.builds.history import score_history
from agentgauge.scoring.builds.inspection import inspect
from agentgauge.scoring.gates.gate import run_gate
from agentgauge.scoring.gates.options import GateOptions
from agentgauge.scoring.gates.reports import junit, markdown
from agentgauge.scoring.series.reducers import OVER_AGENTS, OVER_RUNS
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import evidence, group, leaf, runs, tree

values = st.sampled_from([0, 0, 1, 1, 0.1, -3, 7, 1e-200, 1e200, 1.7e308, float("nan"), float("inf"), None])
cells = st.lists(values | st.just({"p": 1, "q": 4}), max_size=3)
scales = [None, {"worst": 5, "best": 0}, {"target": 1, "tolerance": 2}, {"relative": "lower"}, "reciprocal"]
aggregates = [
    "weighted_mean",
    "weighted_sum",
    "geometric_mean",
    "harmonic_mean",
    "min",
    "pooled_iqm",
    "topsis",
]


def leaves(name, weights):
    choices = {
        "scale": scales,
        "over_runs": list(OVER_RUNS),
        "over_agents": list(OVER_AGENTS),
        "optional": [True],
        "weight": weights,
    }
    keys = st.fixed_dictionaries(
        {}, optional={key: st.sampled_from(options) for key, options in choices.items()}
    )
    return keys.map(lambda chosen: leaf(name, **chosen))


@st.composite
def trees(draw):
    inner = group(
        "G", draw(leaves("a", [2])), draw(leaves("b", [0, 1])), aggregate=draw(st.sampled_from(aggregates))
    )
    top = draw(
        st.sampled_from(
            [*({"aggregate": a} for a in aggregates), {"aggregate": "formula", "formula": "c / G"}]
        )
    )
    return tree(inner, draw(leaves("c", [0, 3])) | ({"optional": False} if "formula" in top else {}), **top)


@st.composite
def evidences(draw):
    full = st.lists(st.sampled_from([0, 1, 2, 3.5]), min_size=2, max_size=3)
    parts = [
        runs(
            variant,
            scenario=scenario,
            seeded=draw(st.booleans()),
            state=draw(st.sampled_from(["finished"] * 6 + ["crashed"])),
            a=draw(full | cells),
            b=draw(full | cells),
            c=draw(st.lists(st.booleans(), min_size=1, max_size=3)),
        )
        for variant in "XYZ"
        for scenario in draw(st.sampled_from([["s"], ["s"], ["s", "t"], ["s", "t"], [None], []]))
    ]
    return evidence(*parts, variants=("X", "Y", "Z"))


def saved(result):
    """A number that is not finite would come back as None, or be refused."""
    return msgspec.json.decode(msgspec.json.encode(result), type=type(result))


@pytest.mark.filterwarnings("error")
@patch("agentgauge.scoring.intervals.bootstrap.RESAMPLES", 50)
@settings(max_examples=40)
@given(trees(), evidences())
def test_results_hold_only_plain_values(made, data):
    verdict, gate = judge(made, data), run_gate(made, data, GateOptions("previous", fail_under=0.5))
    for result in (verdict, gate, score_history(made, data), inspect(made, data, "Z", "X", None, None)):
        assert saved(result) == result
    for at in (at for variant in verdict.variants for at in variant.nodes.values() if at.interval):
        assert at.interval[0] <= at.score <= at.interval[1]
    assert gate.candidate in markdown(gate)
    assert gate.candidate in junit(gate)
