"""Tells which nodes of two versions of a tree are the same node, where only their files are known."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping

from agentgauge.scoring.trees.tree import Node, Tree


def _reading(leaf: Node) -> Hashable:
    reducers = leaf.over_steps, leaf.over_agents, leaf.over_runs
    return leaf.metric, leaf.source, leaf.agents, leaf.scenario, reducers, leaf.scale


# The surest sign comes first.
_LEAF_SIGNS: tuple[Callable[[Node], Hashable], ...] = (
    lambda leaf: (_reading(leaf), leaf.name),
    _reading,
    lambda leaf: (leaf.metric, leaf.name),
)


def carried_ids(old: Tree, ids: Mapping[str, int], new: Tree) -> dict[str, int]:
    """Pass the `ids` of the old tree's nodes to the nodes of the new tree that are the same beyond doubt.

    What a node measures counts before what it is called, so two nodes that swap names keep their ids. A leaf is
    the same if it reads and scales its metric in the same way, or else keeps its name and its metric. A group is
    the same if it has the very same leaves, or else keeps its name and one of them. The top group stays the top.
    """
    former: dict[str, str] = {}

    def pair(before: Mapping[str, Hashable], after: Mapping[str, Hashable]) -> None:
        earlier = _told_apart(before, set(former.values()))
        for sign, name in _told_apart(after, set(former)).items():
            if sign in earlier:
                former[name] = earlier[sign]

    for sign in _LEAF_SIGNS:
        pair(*({leaf.name: sign(leaf) for leaf in tree.root.leaves()} for tree in (old, new)))
    was, now = _groups(old, lambda name: name), _groups(new, former.get)
    roots = [{tree.root.name: "root"} if tree.root.children else {} for tree in (old, new)]
    if old.root.name == new.root.name:
        pair(*roots)
    pair(*({name: (name, leaves) for name, leaves in groups.items()} for groups in (was, now)))
    pair(was, now)
    overlapping = {name: name for name in was if name in now and was[name] & now[name]}
    pair(overlapping, overlapping)
    pair(*roots)
    return {name: ids[earlier] for name, earlier in former.items() if earlier in ids}


def _groups(tree: Tree, old_name: Callable[[str], str | None]) -> dict[str, frozenset[str | None]]:
    """List each group's leaves, under the names that they have in the old tree."""
    groups = (node for node in tree.root.walk() if node.children)
    return {group.name: frozenset(old_name(leaf.name) for leaf in group.leaves()) for group in groups}


def _told_apart(signs: Mapping[str, Hashable], paired: set[str]) -> dict[Hashable, str]:
    """Find, by its sign, each unpaired node that shares its sign with no other."""
    free = {name: sign for name, sign in signs.items() if name not in paired}
    counts = Counter(free.values())
    return {sign: name for name, sign in free.items() if counts[sign] == 1}
