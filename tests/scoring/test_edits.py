import random
from dataclasses import replace

import pytest

from agentgauge.errors import BadInput
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.changes import changes, direction
from agentgauge.scoring.trees.files import reweigh
from agentgauge.scoring.trees.tree import Node
from tests.scoring.made import group, leaf, tree

CAPACITY = [{"of": ["a"], "value": 0.2}, {"of": ["b"], "value": 0.6}, {"of": ["a", "b"], "value": 1}]


def shape(node):
    return node.name if node.is_leaf else {node.name: [shape(child) for child in node.children]}


def renamed(before, old, new):
    return edits.put(before, old, replace(before.find(old), name=new))


def test_nodes_move_within_and_between_groups():
    before = tree(group("G", "a", "b"), "c")
    assert shape(edits.move(before, "b", "G", 0).root) == {"All": [{"G": ["b", "a"]}, "c"]}
    assert shape(edits.move(before, "c", "G", 1).root) == {"All": [{"G": ["a", "c", "b"]}]}
    assert shape(edits.move(before, "a", "All").root) == {"All": [{"G": ["b"]}, "c", "a"]}


def test_a_group_that_loses_its_last_child_stays_but_cannot_be_saved_empty():
    emptied = edits.remove(tree(group("G", "a", weight=3), "c"), "a")
    assert emptied.find("G").weight == 3
    with pytest.raises(BadInput, match='The group "G" is empty'):
        edits.finished(emptied)
    assert shape(edits.finished(edits.move(emptied, "c", "G")).root) == {"All": [{"G": ["c"]}]}


def test_a_new_name_reaches_the_parents_formula_and_capacity():
    with_formula = tree("a", "b", aggregate="formula", formula="a / (1 + b)")
    assert renamed(with_formula, "b", "lost time").root.formula == 'a / (1 + "lost time")'
    with_capacity = renamed(tree("a", "b", aggregate="choquet", capacity=CAPACITY), "a", "z")
    assert dict(with_capacity.root.capacity) == {("z",): 0.2, ("b",): 0.6, ("z", "b"): 1}


def test_a_new_child_of_a_choquet_integral_gets_an_even_share_and_can_go_again():
    grown = edits.add(tree("a", "b", aggregate="choquet", capacity=CAPACITY), "All", Node("c", metric="c"))
    assert dict(grown.root.capacity)[("c",)] == pytest.approx(1 / 3)
    back = dict(edits.remove(grown, "c").root.capacity)
    assert back == pytest.approx({("a",): 0.2, ("b",): 0.6, ("a", "b"): 1}, abs=1e-5)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda t: edits.move(t, "G", "H"), "into itself"),
        (lambda t: edits.move(t, "a", "c"), "only a group"),
        (lambda t: edits.remove(t, "All"), "top of the tree"),
        (lambda t: edits.remove(t, "c"), 'formula of "All" uses "c"'),
        (lambda t: renamed(t, "a", "c"), 'already has a node named "c"'),
    ],
)
def test_impossible_edits_are_refused(edit, message):
    with pytest.raises(BadInput, match=message):
        edit(tree(group("G", group("H", "a")), "c", aggregate="formula", formula="G * c"))


def test_any_run_of_moves_leaves_a_valid_tree_with_the_same_nodes():
    choose = random.Random(3).choice
    current = tree(
        group("Choquet", "a", "b", aggregate="choquet", capacity=CAPACITY),
        group("Ranks", "c", "d", "e", aggregate="owa", positions=[3, 2, 1]),
        group("Plain", "f"),
    )
    names = sorted(node.name for node in current.root.walk())
    for _ in range(200):
        node = choose(list(current.root.walk())[1:])
        homes = [home for home in current.root.walk() if edits.is_group(home) and home not in node.walk()]
        current = edits.checked(
            edits.move(current, node.name, choose(homes).name, choose(range(4))), Limits()
        )
        assert sorted(node.name for node in current.root.walk()) == names


@pytest.mark.parametrize("scale", [None, "reciprocal", {"worst": 2, "best": 9}, {"relative": "lower"}])
def test_flipping_reverses_the_direction(scale):
    before = tree(leaf("a", scale=scale)).find("a")
    assert {direction(before), direction(edits.flipped(before, (0, 5)))} == {"higher", "lower"}


def test_changes_between_versions_are_told_in_sentences():
    before = tree(group("G", "a", "b"), leaf("c", scale={"worst": 0, "best": 1}), "d")
    after = edits.move(renamed(edits.remove(before, "d"), "G", "Care"), "b", "All")
    after = edits.put(after, "c", edits.flipped(after.find("c"), (0, 1)))
    after = reweigh(edits.add(after, "Care", Node("e", metric="e")), {"a": 2.5})
    ids = {node.name: place for place, node in enumerate(before.root.walk())}
    kept = {name: ids[name] for name in ("All", "a", "b", "c")} | {"Care": ids["G"]}
    assert changes(before, ids, after, kept) == [
        'Renamed "G" to "Care".',
        'Changed the weight of "a" from 1 to 2.5.',
        'Added "e" to "Care".',
        'Flipped "c": lower is now better.',
        'Moved "b" into "All".',
        'Deleted "d".',
    ]
    assert changes(before, ids, edits.move(before, "d", "All", 0), ids) == ["Changed the order of nodes."]
    assert changes(before, ids, before, ids) == []
