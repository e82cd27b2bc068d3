import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

TREE = """
root:
  name: Overall
  children:
    - {name: Cargo, metric: "cargo [t]", scale: {worst: 0, best: 100}}
    - {name: Fuel, metric: fuel, unit: l, scale: {worst: 50, best: 0}}
"""


@pytest.fixture
def files(cli):
    rows = [
        f"{build},{seed},{80 + seed},{fuel + seed * turn % 3}"
        for build, fuel, turn in (("monday", 9, 1), ("tuesday", 29, 2))
        for seed in (1, 2, 3)
    ]
    Path("tree.yaml").write_text(TREE)
    Path("results.csv").write_text("\n".join(["build,seed,cargo [t],fuel", *rows]))
    return "tree.yaml", "results.csv"


def test_json_ranks_the_variants_with_every_nodes_interval(cli, files):
    done = cli("evaluate", *files, "--json")
    verdict = json.loads(done.out)
    assert (done.code, verdict["warnings"], verdict["gate"]) == (0, [], None)
    assert [(v["name"], v["score"]) for v in verdict["variants"]] == [
        ("monday", pytest.approx(0.81)),
        ("tuesday", pytest.approx(0.61)),
    ]
    low, high = verdict["variants"][0]["nodes"]["Fuel"]["interval"]
    assert low < 0.8 < high


def test_the_table_leads_with_the_answer_and_shows_raw_values(cli, files):
    out = cli("evaluate", *files).out
    assert out.startswith("monday is better than tuesday")
    assert "(30 l)" in out


def test_a_node_or_a_leaf_is_scored_alone(cli, files):
    for option in ("--node", "--leaf"):
        assert json.loads(cli("evaluate", *files, option, "Fuel", "--json").out)["variants"][0][
            "score"
        ] == pytest.approx(0.8)


def test_a_journals_events_are_metrics_and_none_is_zero(cli):
    Path("tree.yaml").write_text("root: {name: Stalls, metric: journal.count.stall, over_agents: sum}")
    Path("rough.jsonl").write_text('{"time": 1, "agent": "Tug", "kind": "stall"}\n' * 2)
    Path("calm.jsonl").write_text('{"time": 1, "agent": "Tug", "kind": "moor"}\n')
    variants = json.loads(cli("evaluate", "tree.yaml", "rough.jsonl", "calm.jsonl", "--json").out)["variants"]
    assert {variant["name"]: variant["score"] for variant in variants} == {"rough": 2, "calm": 0}


def test_a_mistyped_metric_is_pointed_to_the_nearest(cli, files):
    Path("tree.yaml").write_text(TREE.replace("metric: fuel", "metric: feul"))
    assert 'Did you mean "fuel"?' in cli("evaluate", *files).err


def test_a_failed_gate_exits_1_and_writes_its_reports(cli, files):
    done = cli(
        "evaluate", *files, "--baseline", "previous", "--markdown", "out/gate.md", "--junit", "gate.xml"
    )
    assert done.code == 1
    assert "Gate failed. tuesday is worse than monday" in done.out
    assert "Fuel is 30 l, up from 10" in Path("out/gate.md").read_text(encoding="utf-8")
    assert ElementTree.parse("gate.xml").getroot().get("failures") == "2"
    assert cli("evaluate", *files, "--baseline", "tuesday").code == 0
    assert cli("evaluate", *files, "--fail-under", "0").code == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--baseline", "sunday"], ['"sunday"', '"monday"', '"tuesday"']),
        (["--fail-under", "0.5", "--node", "Speed"], ['"Speed"', '"Cargo"', '"Fuel"']),
        (["--fail-under", "nan"], ["finite"]),
        (["--junit", "gate.xml"], ["--baseline"]),
        (["--fail-under", "0", "--junit", "."], ["cannot be written"]),
    ],
)
def test_bad_gate_options_exit_2_and_say_what_is_valid(cli, files, options, words):
    done = cli("evaluate", *files, *options, "--json")
    assert (done.code, done.out) == (2, "")
    assert all(word in done.err for word in words)


def test_a_missing_tree_is_named(cli, files):
    done = cli("evaluate", "absent.yaml", "results.csv")
    assert done.code == 2
    assert "absent.yaml" in done.err


@pytest.mark.parametrize(("pace", "winner"), [(0.8, None), (1.5, "long")])
def test_a_variant_that_ran_longer_wins_only_if_it_leads_at_the_last_shared_step(cli, pace, winner):
    rows = [
        f"{name},{seed},{step},{speed * step + (seed * len(name) % 3) / 10}"
        for name, speed, steps in (("short", 1, 10), ("long", pace, 30))
        for seed in range(5)
        for step in range(1, steps + 1)
    ]
    Path("curves.csv").write_text("\n".join(["variant,seed,step,reward", *rows]))
    Path("tree.yaml").write_text("root: {name: Reward, metric: reward}")
    verdict = json.loads(cli("evaluate", "tree.yaml", "curves.csv", "--json").out)
    assert verdict["winner"] == winner
    assert ("ran longer, and at step 10" in verdict["headline"]) == (winner is None)
