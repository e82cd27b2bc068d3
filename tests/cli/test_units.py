"""Numbers in different units are never compared as they stand."""

import json
from pathlib import Path

import pytest


@pytest.fixture
def evaluate(cli):
    def run(old, new, leaf=""):
        Path("tree.yaml").write_text(f"root: {{name: All, children: [{{name: X, metric: x, {leaf}}}]}}")
        for name, cell in (("old", old), ("new", new)):
            Path(f"{name}.csv").write_text(f"seed,x\n1,{cell}\n2,{cell}\n")
        return cli("evaluate", "tree.yaml", "old.csv", "new.csv", "--json")

    return run


@pytest.mark.parametrize(
    ("old", "new", "leaf", "cause"),
    [
        ("850 ms", "1.2 s", "", "more than one unit"),
        ("850 ms", "1.2", "", "with no unit"),
        ("3%", "0.6", "", "with no unit"),
        ("59%", "61", "scale: {worst: 0, best: 1}", "with no unit"),
        ("40%", "45%", "require: {min: 0.5}", "look like fractions"),
        ("8%", "9%", "scale: {worst: 1, best: 0}", "look like fractions"),
    ],
)
def test_units_that_may_differ_are_refused(evaluate, old, new, leaf, cause):
    done = evaluate(old, new, leaf)
    assert (done.code, cause in " ".join(done.err.split())) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "leaf", "scores"),
    [
        ("850 ms", "900", "", [900, 850]),
        ("850 ms", "2", "unit: ms", [850, 2]),
        ("59%", "61%", "scale: {worst: 0, best: 100}", [0.61, 0.59]),
        ("59%", "0.61", "scale: {worst: 0, best: 1}", [0.61, 0.59]),
    ],
)
def test_units_that_agree_are_scored(evaluate, old, new, leaf, scores):
    variants = json.loads(evaluate(old, new, leaf).out)["variants"]
    assert [variant["score"] for variant in variants] == pytest.approx(scores)
