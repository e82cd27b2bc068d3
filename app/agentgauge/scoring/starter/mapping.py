"""Points a ready-made tree's leaves at a project's own metrics."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from agentgauge.errors import BadInput
from agentgauge.scoring.starter.directions import direction_of
from agentgauge.scoring.starter.names import short_names, words
from agentgauge.scoring.starter.screening import is_stage
from agentgauge.scoring.trees.edits import unused_name, with_leaves
from agentgauge.scoring.trees.pruning import only_leaves
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.wording import quoted

_SAME_MEANING = {
    "reward": "return",
    "rew": "return",
    "ep": "episode",
    "success": "win",
    "won": "win",
    "failed": "failure",
    "pathfinding": "path",
}
_AVERAGES = frozenset(("mean", "avg", "rate"))
_FILLERS = frozenset(("mean", "avg", "total", "rate", "per", "of", "num", "count", "minute", "second", "ms"))


def likely_metrics(tree: Tree, known: Sequence[str]) -> dict[str, str | None]:
    """Find, for each leaf, the known metric of the same name, or else the shortest that has all its words.

    Its name must also tell the same direction, as `collision_free_rate` does not for `collisions`.
    Where several tasks have that metric, as `maze/return` and `arena/return` do, it is `*/return`.
    """
    meanings = {name: _meaning(name) for name in known}

    def likely(wanted: str) -> str | None:
        meaning = _meaning(wanted)
        if wanted in meanings:
            return wanted
        # One letter, such as `r`, is too little to go by.
        alike = [name for name, has in meanings.items() if meaning <= has and len("".join(meaning)) > 1]
        fitting = [name for name in alike if _same_way(wanted, name)]
        best = min(
            fitting, key=lambda name: (len(meanings[name]), _AVERAGES.isdisjoint(words(name))), default=None
        )
        task, slash, rest = (best or "").partition("/")
        by_task = slash and meaning.isdisjoint(_meaning(task)) and not is_stage(task)
        return f"*/{rest}" if by_task and len(_matches(f"*/{rest}", known)) > 1 else best

    found = {metric: likely(metric) for metric in tree.metrics}
    return {leaf.name: found[leaf.metric or ""] for leaf in tree.root.leaves()}


def _same_way(wanted: str, name: str) -> bool:
    # Where the wanted name tells no direction, any further word might turn it around.
    wanted, name = (re.sub(r"^journal\.(?:count|rate)\.", "", each) for each in (wanted, name))
    way = direction_of(wanted)
    return way == direction_of(name) and bool(way or _meaning(wanted) == _meaning(name.rpartition("/")[2]))


def _meaning(name: str) -> frozenset[str]:
    return frozenset(_SAME_MEANING.get(word, word) for word in words(name)) - _FILLERS


def _matches(pattern: str, known: Sequence[str]) -> list[str]:
    # A `*` stands for any text without a slash. No other sign is special, since names hold brackets.
    glob = pattern.replace("[", "[[]").replace("?", "[?]")
    return [name for name in known if name.count("/") == pattern.count("/") and fnmatchcase(name, glob)]


def mapped(tree: Tree, metrics: Mapping[str, str | None], known: Sequence[str]) -> Tree:
    """Point the leaves at other metrics.

    `metrics` has a metric for some leaves' names, or None to leave that leaf out. The rest stay as they are. A leaf
    that is given a pattern becomes a group of the same name, with a leaf for each match.
    """
    taken, leaves = {node.name for node in tree.root.walk()}, {leaf.name for leaf in tree.root.leaves()}
    if others := metrics.keys() - leaves:
        group = tree.find(min(others))
        raise BadInput(f"{quoted(group.name)} is a group. Only a leaf reads a metric.", field="metrics")
    root = only_leaves(tree.root, {name for name in leaves if metrics.get(name, name)})
    if root is None:
        raise BadInput("Every leaf is left out. Give at least one of them a metric.")

    def pointed(leaf: Node) -> Node:
        metric = metrics.get(leaf.name)
        if metric is None or metric == leaf.metric:
            return leaf
        if metric in known or "*" not in metric:
            return replace(leaf, metric=metric, source=None)
        return _fanned_out(leaf, metric, known, taken)

    return with_leaves(replace(tree, root=root), pointed)


def _fanned_out(leaf: Node, pattern: str, known: Sequence[str], taken: set[str]) -> Node:
    children = []
    for metric, short in short_names(_matches(pattern, known)).items():
        taken.add(name := unused_name(f"{leaf.name}: {short}", taken))
        children.append(replace(leaf, name=name, metric=metric, source=None, weight=1.0, description=None))
    if not children:
        raise BadInput(f"Leaf {quoted(leaf.name)}: none of the project's metrics matches {quoted(pattern)}.")
    return Node(leaf.name, leaf.description, leaf.weight, leaf.optional, children=tuple(children))
