"""Reads and writes trees as documents, YAML and JSON. The format is described in docs/trees.md."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import yaml

from agentgauge.errors import BadInput, Place, TooLarge
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees import scales
from agentgauge.scoring.trees.fields import COMMON_KEYS, COMPOSITE_KEYS, LEAF_KEYS, keyed
from agentgauge.scoring.trees.rules import check_composite, check_leaf
from agentgauge.scoring.trees.text import VALUES_PER_NODE, read_document
from agentgauge.scoring.trees.tree import Node, Require, Tree
from agentgauge.wording import quoted

_NODE_KEYS = COMMON_KEYS | LEAF_KEYS | COMPOSITE_KEYS
_DEFAULT_LIMITS = Limits()


def load_tree(content: bytes | str, name: str, limits: Limits = _DEFAULT_LIMITS) -> Tree:
    """Read a YAML or JSON file. `name` is the file's, and starts every message."""
    document = read_document(content, name, limits)
    try:
        return parse_tree(document, limits)
    except BadInput as refusal:
        raise refusal.at(file=name) from None


def parse_tree(document: object, limits: Limits = _DEFAULT_LIMITS) -> Tree:
    """Check a tree given as dicts and lists. Numbers may be given as text.

    A refusal names the node; its `field` is the key at fault, where there is one.
    """
    with _at(Place(part="top level")):
        if not isinstance(document, Mapping) or "children" in document or "metric" in document:
            raise BadInput('a tree is a mapping with a "name" and a "root", which holds the top node.')
        top = keyed(document, "tree", ("name", "root", "description"), needed=("root",))
        name = COMMON_KEYS["name"](top["name"], "name") if "name" in top else None
        description = COMMON_KEYS["description"](top.get("description", ""), "description")
    root = _node(top["root"], Place(part="the root"), 1, _Tally(limits))
    return Tree(name or root.name, root, description)


@contextmanager
def _at(place: Place, key: str | None = None) -> Iterator[None]:
    try:
        yield
    except BadInput as refusal:
        refusal.field = key
        raise refusal.at(node=place.node, part=place.part) from None


@dataclass(slots=True)
class _Tally:
    """Counts what has been read of a tree, so that one past the limits is refused before the rest is."""

    limits: Limits
    names: set[str] = field(default_factory=set)
    values: int = 0

    def add_node(self, name: str, depth: int) -> None:
        if name in self.names:
            raise BadInput("this name is used twice. Names must be unique in a tree.")
        self.names.add(name)
        if len(self.names) > self.limits.tree_nodes:
            raise TooLarge(f"the tree has more than {self.limits.tree_nodes:,} nodes, which is the limit.")
        if depth > self.limits.tree_depth:
            raise TooLarge(f"the tree is too deep here: the limit for its depth is {self.limits.tree_depth}.")

    def add_values(self, key: str, value: object) -> None:
        """Count the members of lists and mappings at any depth, and each character of a formula."""
        if key == "formula" and isinstance(value, str):
            self._grow(len(value))
        waiting = [] if key == "children" else [value]
        while waiting:
            inner = waiting.pop()
            if isinstance(inner, dict | list | tuple):
                self._grow(len(inner))
                waiting.extend(inner.values() if isinstance(inner, dict) else inner)

    def _grow(self, values: int) -> None:
        self.values += values
        if self.values > (most := VALUES_PER_NODE * self.limits.tree_nodes):
            raise TooLarge(
                f"the tree's formulas, scales and lists hold more than {most:,} characters and values, "
                "which is the limit."
            )


def _node(document: object, place: Place, depth: int, tally: _Tally) -> Node:
    if isinstance(document, Mapping) and isinstance(document.get("name"), str | int | float):
        place = Place(node=str(document["name"]))
    with _at(place):
        given = keyed(document, "node", _NODE_KEYS, needed=("name",))
        _check_kind(given)
    for key, value in given.items():
        with _at(place, key):
            tally.add_values(key, value)
            given[key] = _NODE_KEYS[key](value, key)
    with _at(place, "name"):
        tally.add_node(given["name"], depth)
    given["children"] = tuple(
        _node(child, Place(part=f"child {number} of {quoted(given['name'])}"), depth + 1, tally)
        for number, child in enumerate(given.get("children", ()), start=1)
    )
    if given.get("scale"):
        # A scale says which way is better.
        given.pop("undecided", None)
    node = Node(**given)
    with _at(place):
        (check_leaf if node.is_leaf else check_composite)(node)
    return node


def _check_kind(given: Mapping[str, object]) -> None:
    if ("metric" in given) == ("children" in given):
        both = ", not both" if "metric" in given else ""
        raise BadInput(f'a node needs either a "metric" or "children"{both}.')
    foreign, owner = (COMPOSITE_KEYS, "children") if "metric" in given else (LEAF_KEYS, "a metric")
    for key in given:
        if key in foreign:
            raise BadInput(f'"{key}" belongs on a node that has {owner}.')


def reweigh(tree: Tree, weights: Mapping[str, float]) -> Tree:
    """Return the same tree with the named nodes' weights changed, checked as a file's weights are."""
    for unknown in weights.keys() - {node.name for node in tree.root.walk()}:
        tree.find(unknown)

    def changed(node: Node) -> Node:
        children = tuple(changed(child) for child in node.children)
        with _at(Place(node=node.name), "weight"):
            weight = COMMON_KEYS["weight"](weights.get(node.name, node.weight), "weight")
            node = replace(node, weight=weight, children=children)
            (check_composite if children else check_leaf)(node)
        return node

    return replace(tree, root=changed(tree.root))


def to_document(tree: Tree) -> dict[str, Any]:
    """Write the tree as dicts and lists, without the keys that are at their defaults."""
    described = {"description": tree.description} if tree.description else {}
    return {"name": tree.name, **described, "root": _node_document(tree.root)}


def _node_document(node: Node) -> dict[str, Any]:
    values = ((key, getattr(node, key.name)) for key in fields(node))
    return {key.name: _written(key.name, value) for key, value in values if value != key.default}


def _written(key: str, value: Any) -> object:
    match key:
        case "children":
            return [_node_document(child) for child in value]
        case "capacity":
            return [{"of": list(members), "value": _plain(worth)} for members, worth in value]
        case "agents" | "scenario" if len(value) == 1:
            return value[0]
    return _plain(value)


def _plain(value: object) -> object:
    match value:
        case scales.Reciprocal():
            return "reciprocal"
        case scales.Categories(categories):
            return {"categories": {name: _plain(score) for name, score in categories}}
        case scales.Linear() | scales.Target() | scales.Piecewise() | scales.Relative() | Require():
            # Left out are a missing limit, and `clamp` at its default.
            given = asdict(value).items()
            return {key: _plain(part) for key, part in given if part is not None and part is not True}
        case tuple():
            return [_plain(item) for item in value]
        case float() if value.is_integer() and abs(value) < 1e15:
            return int(value)
    return value


def dump_yaml(tree: Tree) -> str:
    """Write YAML that `load_tree` reads back as an equal tree."""
    written = yaml.dump(
        to_document(tree),
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=100,
    )
    # A bare no-break space would read back as a plain one. Text that has one is always in double quotes.
    return written.replace("\xa0", r"\_")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Only double quotes keep the rarer line breaks, such as U+0085, as they are.
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_str)
