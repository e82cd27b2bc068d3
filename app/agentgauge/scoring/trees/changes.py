"""What differs between two versions of a tree, in sentences."""

from collections.abc import Iterator
from dataclasses import fields

from agentgauge.scoring.trees.scales import Linear, Reciprocal, Relative
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.wording import number, quoted

_TOLD_APART = ("name", "children", "weight", "scale", "undecided")


def changes(old: Tree, new: Tree) -> list[str]:
    found = []
    if old.name != new.name:
        found.append(f"Renamed the tree from {quoted(old.name)} to {quoted(new.name)}.")
    if old.description != new.description:
        found.append("Changed the tree's description.")
    before, after = _with_parents(old), _with_parents(new)
    former = _former_names(before, after)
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
    """Which of "higher" and "lower" scores better, where the leaf's scale is of a kind that can be flipped."""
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


_Places = dict[str, tuple[Node, str | None]]


def _with_parents(tree: Tree) -> _Places:
    parents = {child.name: node.name for node in tree.root.walk() for child in node.children}
    return {node.name: (node, parents.get(node.name)) for node in tree.root.walk()}


def _former_names(before: _Places, after: _Places) -> dict[str, str]:
    """A new name stands for one that has gone if both read the same metric, or begin with the same one."""

    def likeness(node: Node) -> tuple[bool, str | None]:
        return node.is_leaf, node.leaves()[0].metric

    gone = {likeness(node): name for name, (node, _) in reversed(before.items()) if name not in after}
    former = {
        name: name if name in before else gone.pop(likeness(node), "") for name, (node, _) in after.items()
    }
    return {name: was for name, was in former.items() if was}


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
