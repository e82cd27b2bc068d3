"""Changes to a tree's shape. Each gives a new tree, in which the parents' own keys still fit their children.

A tree's file has no empty groups, but a tree that is being edited needs them. Until it gets a child, a
group is a leaf that reads the metric `EMPTY`; `finished` refuses a tree that still has one.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, count

from agentgauge.errors import BadInput
from agentgauge.records.limits import Limits
from agentgauge.scoring.trees.files import parse_tree, to_document
from agentgauge.scoring.trees.formula import parse_formula, rename_in_formula
from agentgauge.scoring.trees.rules import MOST_IN_CAPACITY
from agentgauge.scoring.trees.scales import Linear, Reciprocal, Relative
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.wording import quoted

EMPTY = "(empty group)"

Capacity = tuple[tuple[tuple[str, ...], float], ...]


def empty_group(name: str) -> Node:
    return Node(name, metric=EMPTY)


def is_group(node: Node) -> bool:
    return node.metric in (None, EMPTY)


def parent_of(tree: Tree, name: str) -> Node | None:
    return next((node for node in tree.root.walk() if name in _names(node.children)), None)


def unused_name(wanted: str, taken: Collection[str]) -> str:
    numbered = (f"{wanted} {number}" for number in count(2))
    return wanted if wanted not in taken else next(name for name in numbered if name not in taken)


def checked(tree: Tree, limits: Limits) -> Tree:
    """Return the tree, or refuse it if its file would be refused."""
    return parse_tree(to_document(tree), limits)


def finished(tree: Tree) -> Tree:
    for node in tree.root.leaves():
        if is_group(node):
            other = "" if node is tree.root else ", or delete it"
            raise BadInput(f"The group {quoted(node.name)} is empty. Add a metric to it{other}.")
    return tree


def add(tree: Tree, parent: str, node: Node, position: int | None = None) -> Tree:
    """Put `node` among the children of `parent`: last, or at `position`."""

    def with_node(group: Node) -> Node:
        if not is_group(group):
            raise BadInput(f"{quoted(parent)} is a metric, and only a group can hold other nodes.")
        place = len(group.children) if position is None else position
        return _with_children(group, (*group.children[:place], node, *group.children[place:]))

    return _change(tree, parent, with_node)


def remove(tree: Tree, name: str) -> Tree:
    """Take out a node with all that is below it."""
    parent = _parent(tree, name, "deleted")
    return _change(tree, parent.name, lambda group: _with_children(group, _but(group.children, name)))


def without_leaves(tree: Tree, names: Collection[str]) -> Tree:
    """Take out these leaves, in one pass."""

    def rest(node: Node) -> Node:
        children = tuple(rest(child) for child in node.children if child.name not in names)
        whole = len(children) == len(node.children)
        return replace(node, children=children) if whole else _with_children(node, children)

    return remove(tree, tree.root.name) if tree.root.name in names else replace(tree, root=rest(tree.root))


def move(tree: Tree, name: str, parent: str, position: int | None = None) -> Tree:
    """Move a node into a group. `position` is among the new parent's other children."""
    node, old = tree.find(name), _parent(tree, name, "moved")
    if parent in _names(node.walk()):
        raise BadInput(f"{quoted(name)} cannot be moved into itself.")
    if old.name != parent:
        return add(remove(tree, name), parent, node, position)
    others = _but(old.children, name)
    place = len(others) if position is None else position
    return put(tree, parent, replace(old, children=(*others[:place], node, *others[place:])))


def put(tree: Tree, name: str, node: Node) -> Tree:
    """Replace a node. If it has a new name, its parent's formula or capacity follows."""
    if node.name != name and node.name in _names(tree.root.walk()):
        raise BadInput(f"The tree already has a node named {quoted(node.name)}.", field="name")
    parent = parent_of(tree, name)
    if parent is None:
        return _change(tree, name, lambda _: node)
    renamed = replace(
        parent,
        children=tuple(node if child.name == name else child for child in parent.children),
        formula=parent.formula and rename_in_formula(parent.formula, name, node.name),
        capacity=tuple(
            (tuple(node.name if member == name else member for member in members), value)
            for members, value in parent.capacity
        ),
    )
    return _change(tree, parent.name, lambda _: renamed)


def with_leaves(tree: Tree, change: Callable[[Node], Node]) -> Tree:
    def changed(node: Node) -> Node:
        return change(node) if node.is_leaf else replace(node, children=tuple(map(changed, node.children)))

    return replace(tree, root=changed(tree.root))


def flipped(leaf: Node, span: tuple[float, float]) -> Node:
    """Return the leaf with the other direction as the better. Where its scale has no ends, it gets those of `span`."""
    match leaf.scale:
        case Linear(worst, best, clamp):
            return replace(leaf, scale=Linear(best, worst, clamp))
        case Relative(better):
            return replace(leaf, scale=Relative("lower" if better == "higher" else "higher"))
        case None:
            return replace(leaf, scale=Linear(span[1], span[0], clamp=False))
        case Reciprocal():
            return replace(leaf, scale=Linear(*span, clamp=False))
    raise BadInput(
        f"The scale of {quoted(leaf.name)} has no one direction to flip. Change its numbers instead."
    )


def additive_capacity(children: Sequence[Node]) -> Capacity:
    """Make the capacity under which a Choquet integral is the plain mean."""
    names = _names(children)
    return tuple((members, round(len(members) / len(names), 6)) for members in _subsets(names))


def _subsets(names: Sequence[str]) -> list[tuple[str, ...]]:
    if len(names) > MOST_IN_CAPACITY:
        raise BadInput(f"A Choquet integral takes at most {MOST_IN_CAPACITY} children. Group them.")
    return [members for size in range(len(names)) for members in combinations(names, size + 1)]


def _names(nodes: Iterable[Node]) -> list[str]:
    return [node.name for node in nodes]


def _but(nodes: Sequence[Node], name: str) -> tuple[Node, ...]:
    return tuple(node for node in nodes if node.name != name)


def _parent(tree: Tree, name: str, done: str) -> Node:
    parent = parent_of(tree, tree.find(name).name)
    if parent is None:
        raise BadInput(f"{quoted(name)} is the top of the tree, and cannot be {done}.")
    return parent


def _change(tree: Tree, name: str, change: Callable[[Node], Node]) -> Tree:
    target = tree.find(name)

    def changed(node: Node) -> Node:
        if node is target:
            return change(node)
        return replace(node, children=tuple(map(changed, node.children))) if node.children else node

    return replace(tree, root=changed(tree.root))


def _with_children(group: Node, children: Sequence[Node]) -> Node:
    if not children:
        kept = (group.name, group.description, group.weight, group.optional, group.ignore_below)
        return Node(*kept, metric=EMPTY)
    names = _names(children)
    for used in parse_formula(group.formula).names if group.formula else ():
        if used not in names:
            raise BadInput(
                f"The formula of {quoted(group.name)} uses {quoted(used)}. Change the formula first."
            )
    return replace(
        group,
        metric=None,
        children=tuple(children),
        positions=(group.positions + group.positions[-1:] * len(children))[: len(children)],
        capacity=group.capacity and _refitted_capacity(group, names),
    )


def _refitted_capacity(group: Node, names: Sequence[str]) -> Capacity:
    # The children that stay keep their proportions, a new one adds an even share, and the total stays.
    if set(names) == set(_names(group.children)):
        return group.capacity
    values: dict[frozenset[str], float] = {
        frozenset(members): value for members, value in (*group.capacity, ((), 0.0))
    }
    stay = frozenset(names) & frozenset(_names(group.children))
    total = max(values.values())

    def worth(members: frozenset[str]) -> float:
        kept = values[members & stay] / values[stay] * len(stay) if values[stay] else len(members & stay)
        return round(total * (kept + len(members - stay)) / len(names), 6)

    return tuple((members, worth(frozenset(members))) for members in _subsets(names))
