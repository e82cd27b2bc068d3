"""Checks that a node's keys agree with each other and with its children."""

import math
from itertools import combinations

from agentgauge.errors import BadInput
from agentgauge.scoring.trees.aggregators import AGGREGATORS
from agentgauge.scoring.trees.formula import parse_formula
from agentgauge.scoring.trees.scales import Categories
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import count, listing, nearest, quoted

MOST_IN_CAPACITY = 12


def check_leaf(leaf: Node) -> None:
    if leaf.undecided and (leaf.weight or leaf.require):
        raise BadInput(
            "it can have no weight and no limit while it is undecided. "
            "Say whether higher or lower is better, or give it a scale."
        )
    if not isinstance(leaf.scale, Categories):
        if leaf.type == "category" and not leaf.undecided:
            raise BadInput("categories need a score each, such as scale: {categories: {won: 1, lost: 0}}.")
        return
    if leaf.type not in (None, "category"):
        raise BadInput(f'a scale of categories needs the type "category", not "{leaf.type}".')
    if leaf.over_steps not in ("last", "final"):
        raise BadInput(f'"over_steps" must be last or final for categories, not {leaf.over_steps}.')


def check_composite(node: Node) -> None:
    for name, aggregator in AGGREGATORS.items():
        if aggregator.needs and name == node.aggregate and not getattr(node, aggregator.needs):
            raise BadInput(f'{name} needs the key "{aggregator.needs}".')
        if aggregator.needs and name != node.aggregate and getattr(node, aggregator.needs):
            raise BadInput(f'"{aggregator.needs}" belongs with "aggregate: {name}", not {node.aggregate}.')
    if AGGREGATORS[node.aggregate].weighted and node.aggregate != "weighted_sum":
        _check_weights(node)
    if node.positions and len(node.positions) != len(node.children):
        children = count(len(node.children), "child", "children")
        raise BadInput(f'"positions" has {count(len(node.positions), "number")} for {children}.')
    if node.capacity:
        _check_capacity(node)
    if node.formula:
        _check_formula(node, node.formula)


def _check_weights(node: Node) -> None:
    for child in node.children:
        if child.weight < 0:
            raise BadInput(
                f"{node.aggregate} takes no negative weight, but {quoted(child.name)} has {child.weight:g}. "
                "Where lower is better, give it a scale whose best is below its worst, or use weighted_sum."
            )
    if not any(child.weight for child in node.children) and not all(c.undecided for c in node.children):
        raise BadInput("its children's weights are all 0. At least one must be above it.")


def _check_children_named(node: Node, key: str, names: list[str]) -> None:
    children = dict.fromkeys(child.name for child in node.children)
    for name in names:
        if name not in children:
            hint = nearest(name, children) or f" Its children are {listing(map(quoted, children))}."
            raise BadInput(f"the {key} names {quoted(name)}, which is not a child of this node.", hint=hint)


def _check_formula(node: Node, formula: str) -> None:
    _check_children_named(node, "formula", parse_formula(formula).names)
    for child in node.children:
        if any(leaf.undecided for leaf in child.leaves()):
            raise BadInput(
                f"a formula needs every child, so say which way is better for {quoted(child.name)}."
            )
        if child.optional:
            raise BadInput(f"{quoted(child.name)} cannot be optional, because a formula needs every child.")


def _check_capacity(node: Node) -> None:
    names = [child.name for child in node.children]
    if len(names) > MOST_IN_CAPACITY:
        raise BadInput(f"a capacity covers at most {MOST_IN_CAPACITY} children. Group them.")
    _check_children_named(node, "capacity", [name for members, _ in node.capacity for name in members])
    values: dict[frozenset[str], float] = {}
    for members, value in node.capacity:
        if frozenset(members) in values or len(set(members)) < len(members):
            raise BadInput(f"the capacity repeats itself at {_set(members)}.")
        values[frozenset(members)] = value
    if values.setdefault(frozenset(), 0.0):
        raise BadInput("the capacity of no children must be 0.")
    for size in range(1, len(names) + 1):
        for members in combinations(names, size):
            value = values.get(frozenset(members), math.nan)
            if math.isnan(value):
                raise BadInput(f"the capacity is not complete: it lacks a value for {_set(members)}.")
            for fewer in combinations(members, size - 1):
                if values[frozenset(fewer)] > value:
                    raise BadInput(
                        f"the capacity is not monotone: {_set(members)} is worth less than {_set(fewer)}."
                    )


def _set(members: tuple[str, ...]) -> str:
    return f"[{', '.join(members)}]"
