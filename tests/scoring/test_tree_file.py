import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.errors import BadInput, TooLarge
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees.files import dump_yaml, load_tree, parse_tree, reweigh, to_document
from agentgauge.scoring.trees.scales import Categories, Linear
from tests.scoring.made import group, leaf, tree

EVERYTHING = """
name: Crew é
description: Every key once.
root:
  name: All
  aggregate: weighted_sum
  ignore_below: 0.01
  children:
    - {name: Fuel, metric: fuel, weight: -1e-3, unit: l, over_steps: auc, over_agents: gini, over_runs: iqm,
       agents: [tug-*, pilot], scenario: fog, source: measurement, type: number, require: {max: 4},
       scale: {worst: 9, best: 1, clamp: false}, optional: true, description: Burnt.}
    - name: Ranks
      aggregate: owa
      positions: [3, 1]
      children:
        - {name: 1.10, metric: 007, scale: {points: [[5, 0], [1, 1]]}}
        - {name: no, metric: mood, scale: {categories: {yes: 1, off: 0}}}
    - name: Pair
      aggregate: choquet
      capacity: [{of: [a], value: 0.2}, {of: [b], value: 0.3}, {of: [a, b], value: 1}]
      children:
        - {name: a, metric: a, scale: {target: 2, tolerance: 1}}
        - {name: b, metric: b, scale: {relative: lower}}
    - name: Ratio
      aggregate: formula
      formula: '"c d" / 2'
      children: [{name: c d, metric: c, scale: reciprocal}]
"""


def test_a_tree_with_every_key_comes_back_equal_from_yaml_and_json():
    read = load_tree(EVERYTHING, "crew.yaml")
    assert load_tree(dump_yaml(read), "again.yaml") == read
    assert load_tree(json.dumps(to_document(read), indent="\t"), "again.json") == read


def test_names_stay_as_typed_and_numbers_are_numbers():
    read = load_tree(EVERYTHING, "crew.yaml")
    assert read.find("1.10").metric == "007"
    assert read.find("no").scale == Categories((("yes", 1), ("off", 0)))
    assert read.find("Fuel").weight == -0.001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    assert load_tree(EVERYTHING.replace("\n", "\r\n").encode(encoding), "t") == load_tree(EVERYTHING, "t")


@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1).filter(str.strip)
    | st.sampled_from(["null", "~", "<<", "1e3", "a\xa0b"])
)
def test_any_name_survives_export(name):
    made = parse_tree({"root": leaf(name, scale={"categories": {name: 1}})})
    assert load_tree(dump_yaml(made), "t.yaml") == made


def test_a_tree_pasted_from_a_web_page_reads_the_same():
    pasted = "```yaml" + EVERYTHING.replace(" ", "\xa0") + "```\n"
    assert load_tree(pasted, "t") == load_tree(EVERYTHING, "t")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.yaml", "root: {name: a, metric: a, weight: 0,5}", "write decimals with a point"),
        (
            "t.json",
            '// mine\n{"root": {"name": "a", "metric": "a"}}',
            "line 1, column 1: this is not valid JSON",
        ),
    ],
)
def test_a_slip_of_the_pen_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(BadInput, match=cause):
        load_tree(text, name)


def test_anchors_share_settings():
    text = (
        "root: {name: r, children: [&a {name: a, metric: a, scale: {worst: 0, best: 5}}, {<<: *a, name: b}]}"
    )
    assert load_tree(text, "t.yaml").find("b").scale == Linear(0, 5)


def capacity(*values):
    return [{"of": list(members), "value": v} for members, v in zip(("a", "b", "ab"), values, strict=False)]


@pytest.mark.parametrize(
    ("node", "words"),
    [
        (leaf("a", scael="none"), ['Node "a"', '"scael"', 'mean "scale"']),
        (leaf("a", over_steps="lats"), ["over_steps", 'mean "last"']),
        (leaf("a", weight="heavy"), ["weight", '"heavy"']),
        (leaf("a", weight=float("nan")), ["finite"]),
        (leaf("a", scale={"worst": 2, "best": 2}), ["must differ"]),
        (leaf("a", scale={"worst": 2}), ['needs "best"']),
        (leaf("a", scale={"worst": 2, "target": 1}), ["mixes"]),
        (leaf("a", scale={"target": 2, "tolerance": 0}), ["above 0"]),
        (leaf("a", scale={"points": [[1, 0], [1, 1]]}), ["points"]),
        (leaf("a", type="category"), ["categories"]),
        (leaf("a", scale={"categories": {"x": 1}}, over_steps="mean"), ["last or final"]),
        (leaf("a", require={"min": 3, "max": 1}), ["require"]),
        (leaf("a", aggregate="min"), ["belongs on a node that has children"]),
        (leaf("a", children=[leaf("b")]), ["not both"]),
        ({"name": "a"}, ['"metric" or "children"']),
        (group("g", {"metric": "a"}), ['Child 1 of "g"', '"name"']),
        (group("g"), ["empty list"]),
        (group("g", "a", "a"), ["twice"]),
        (group("g", leaf("a", weight=-1), "b"), ["negative weight", '"a"']),
        (group("g", leaf("a", weight=0)), ["all 0"]),
        (group("g", "a", "b", aggregate="owa"), ['"positions"']),
        (group("g", "a", "b", aggregate="owa", positions=[1]), ["1 number for 2 children"]),
        (group("g", "a", positions=[1]), ["aggregate: owa"]),
        (group("g", "a", "b", aggregate="choquet", capacity=capacity(0.2, 0.3)), ["not complete", "[a, b]"]),
        (group("g", "a", "b", aggregate="choquet", capacity=capacity(0.2, 0.9, 0.5)), ["not monotone"]),
        (group("g", "speed", aggregate="formula", formula="sped * 2"), ['mean "speed"']),
        (group("g", leaf("a", optional=True), aggregate="formula", formula="a"), ["optional"]),
    ],
)
def test_a_fault_is_refused_with_its_place_and_cause(node, words):
    with pytest.raises(BadInput) as refused:
        parse_tree({"root": node})
    assert [word for word in words if word not in refused.value.message] == []


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("t.yaml", " \n", "empty"),
        ("t.yaml", "root:\n\tname: a", "line 2.*tabs"),
        ("t.yaml", "root:\n  name: a\n  name: b", "line 3.*twice"),
        ("t.json", '{"root": {"name": "a",}}', "line 1.*JSON"),
        ("t.json", '{"root": 1, "root": 2}', "twice"),
        ("t.yaml", "root: &r {name: a, children: [*r]}", "cycle"),
        ("t.yaml", "name: a\nmetric: a", '"root"'),
        ("t.csv", "variant,x\nA,1", '"root"'),
        ("t.bin", "\0\1\2", "not text"),
    ],
)
def test_a_broken_file_is_refused_by_name(name, text, words):
    with pytest.raises(BadInput, match=f"^{name}.*{words}"):
        load_tree(text, name)


def test_trees_past_the_limits_are_refused():
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    for text in (aliases, "[" * 100_000, "a: " + "[" * 500 + "]" * 500):
        with pytest.raises(TooLarge):
            load_tree(text, "t.yaml")
    document = {"root": group("a", group("b", "c"))}
    assert parse_tree(document, Limits(tree_nodes=3, tree_depth=3)).metrics == {"c"}
    for limits in (Limits(tree_nodes=2), Limits(tree_depth=2)):
        with pytest.raises(TooLarge):
            parse_tree(document, limits)


def test_changed_weights_are_checked_like_a_files():
    assert reweigh(tree("a", "b"), {"b": 3}) == tree("a", leaf("b", weight=3))
    for weights in ({"b": -1}, {"a": 0, "b": 0}, {"b": float("inf")}, {"c": 1}):
        with pytest.raises(BadInput):
            reweigh(tree("a", "b"), weights)
