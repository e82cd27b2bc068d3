"""Tells in sentences what differs between two versions of a tree."""

from collections.abc import Iterator, Mapping
from dataclasses import fields

from agentgauge.scoring.trees.scales import Linear, Reciprocal, Relative
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.wording import number, quoted

_TOLD_APART = ("name", "children", "weight", "scale", "undecided")


def changes(old: Tree, old_ids: Mapping[str, int], new: Tree, new_ids: Mapping[str, int]) -> list[str]:
    """List the changes from one tree to another. A node is the same in both where it has the same id."""
    found = []
    if old.name != new.name:
        found.append(f"Renamed the tree from {quoted(old.name)} to {quoted(new.name)}.")
    if old.description != new.description:
        found.append("Changed the tree's description.")
    before, after = _with_parents(old), _with_parents(new)
    old_names = {node_id: name for name, node_id in old_ids.items()}
    former = {name: old_names[node_id] for name, node_id in new_ids.items() if node_id in old_names}
    for name, (node, parent) in after.items():
        if name not in former:
            found.append(f"Added {quoted(name)}" + (f" to {quoted(parent)}." if parent else "."))
            continue
        was, old_parent = before[former[name]]
        if was.name != name:
            found.append(f"Renamed {quoted(was.name)} to {quoted(name)}.")
        if parent and former.get(parent) != old_parent:
            found.append(f"Moved {quoted(name)} into {quoted(parent)}.")
        found += _node_changes(was, node)
    kept = set(former.values())
    found += [f"Deleted {quoted(name)}." for name in before if name not in kept]
    return found or (["Changed the order of nodes."] if old != new else [])


def direction(leaf: Node) -> str | None:
    """Tell which of "higher" and "lower" scores better, where the leaf's scale is of a kind that can be flipped."""
    match leaf.scale:
        case Linear(worst, best):
            return "higher" if best > worst else "lower"
        case Relative(better):
            return better
        case None if leaf.is_leaf and not leaf.undecided:
            return "higher"
        case Reciprocal():
            return "lower"
    return None


def _with_parents(tree: Tree) -> dict[str, tuple[Node, str | None]]:
    parents = {child.name: node.name for node in tree.root.walk() for child in node.children}
    return {node.name: (node, parents.get(node.name)) for node in tree.root.walk()}


def _node_changes(was: Node, node: Node) -> Iterator[str]:
    name = quoted(node.name)
    if was.weight != node.weight:
        yield f"Changed the weight of {name} from {number(was.weight, 4)} to {number(node.weight, 4)}."
    if was.undecided != node.undecided and direction(node):
        yield f"Chose that {direction(node)} is better for {name}."
    elif was.undecided != node.undecided:
        yield f"Changed the scale of {name}."
    elif direction(was) and direction(node) and direction(was) != direction(node):
        yield f"Flipped {name}: {direction(node)} is now better."
    elif was.scale != node.scale:
        yield f"Changed the scale of {name}."
    for key in (field.name for field in fields(node) if field.name not in _TOLD_APART):
        old, new = getattr(was, key), getattr(node, key)
        if old != new:
            told = isinstance(old, str) and isinstance(new, str) and key != "description"
            yield f"Changed {quoted(key)} of {name}" + (
                f" from {quoted(old)} to {quoted(new)}." if told else "."
            )
