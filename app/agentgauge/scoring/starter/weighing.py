"""Weighs the metrics of a first tree: results first, then faults, and costs last.

A fitted range holds 0, so one variant may lead another by the whole of it on any trifle. Only the weights can
keep that from overturning a large gap in the result, and they do so in whatever unit the trifle comes.
"""

import re
from collections import Counter
from collections.abc import Mapping, Set
from typing import Literal

from agentgauge.scoring.starter.directions import FAULTS, Better, direction_of
from agentgauge.scoring.starter.names import TIME_UNITS, word_set, words
from agentgauge.scoring.trees.changes import direction
from agentgauge.scoring.trees.tree import Node, Tree

Kind = Literal["result", "fault", "cost"]
KINDS: tuple[Kind, ...] = ("result", "fault", "cost")

# What all the faults weigh together, and all the costs, where each result weighs 1.
FAULTS_WEIGHT = 0.5
COSTS_WEIGHT = 0.1

_COSTS = TIME_UNITS | word_set(
    "cost price spend spent usd eur dollar cent token latency ttft delay wait waiting lag jitter overhead time "
    "duration runtime makespan step turn call request query memory mem ram vram byte kb mb gb cpu gpu compute "
    "flop bandwidth energy fuel power battery kj wh kwh us ns"
)
_SPEEDS = word_set("fps framerate")
_RATED = word_set("token tok frame request query")
_FAULTS = (FAULTS - word_set("failure failed fail")) | word_set(
    "death died dead penalty invalid illegal missed miss dropped wasted redundant repeated damage"
)
_FAILURES = word_set("failure failed fail error err")
_PARTS = word_set("tool call path request parse")


def kind_of(name: str, better: Better | None) -> Kind:
    """Tell whether a metric is a result, a fault or a cost.

    A cost is time, money or another resource. A metric with no direction yet is taken as lower is better.
    """
    own = words(name.rpartition("/")[2])
    # The last part of `tokens/s` or `latency/mean` says nothing alone.
    said = set(own if direction_of(" ".join(own)) else words(name))
    if better == "higher":
        is_speed = said & _SPEEDS or (said & _RATED and said & (TIME_UNITS | {"rate", "throughput"}))
        if is_speed or (said & _COSTS and said & {"saving", "saved", "efficiency"}):
            return "cost"
        return "fault" if said & _FAULTS and said & {"free", "avoidance"} else "result"
    # A failure rate or an error is how the task went. A count of them, or a failed tool call, is a mishap in it.
    is_mishap = said & _FAILURES and (said & _PARTS or re.search("(?:error|failure)s", name, re.IGNORECASE))
    if said & _FAULTS or is_mishap:
        return "fault"
    before_per = set(own[: own.index("per")]) if "per" in own else said
    is_cost = before_per & _COSTS and not said & (_FAILURES | {"loss", "regret"})
    return "cost" if is_cost else "result"


def weights(ways: Mapping[str, Better | None]) -> dict[str, float]:
    """Return the weight of each of these measurements. One with no direction has its place kept for it."""
    kinds = {name: kind_of(name, way) for name, way in ways.items()}
    sizes = Counter(kinds.values())
    fault = FAULTS_WEIGHT / (sizes["fault"] or 1)
    has_result = any(ways[name] and kind == "result" for name, kind in kinds.items())
    # Where faults are all that is known of how the runs went, the costs give way to each of them.
    costs = COSTS_WEIGHT * (fault if sizes["fault"] and not has_result else 1.0)
    each = {"result": 1.0, "fault": fault, "cost": costs / (sizes["cost"] or 1)}
    return {name: float(f"{each[kind]:.2g}") for name, kind in kinds.items()}


def only_costs(node: Node) -> bool:
    """Tell whether the leaves that have a weight below this node are all costs."""
    return {_kind(leaf) for leaf in node.leaves() if leaf.weight and leaf.metric} == {"cost"}


def first_weights(tree: Tree, names: Set[str]) -> dict[str, float]:
    """Return the weights for leaves that have just been given their scales, as a first tree would have weighed them.

    Where the results beside one weigh less than 1, it is lighter in step with the lightest of them.
    """
    found = dict.fromkeys(names, 1.0)
    for parent in tree.root.walk():
        if not (new := [child for child in parent.children if child.name in names]):
            continue
        counted = (each for each in parent.leaves() if each.weight or each.undecided or each.name in names)
        own = weights({each.metric or "": _way(each) for each in counted})
        results = (
            abs(child.weight)
            for child in parent.children
            if child.weight and any(each.weight and _kind(each) == "result" for each in child.leaves())
        )
        lightest = min([1.0, *results])
        for leaf in new:
            found[leaf.name] = float(
                f"{lightest * (own[leaf.metric or ''] if _is_measured(leaf) else 1.0):.2g}"
            )
    return found


def _way(leaf: Node) -> Better | None:
    if leaf.undecided:
        return None
    told = direction(leaf)
    return "lower" if told == "lower" else "higher" if told else direction_of(leaf.metric or "") or "higher"


def _is_measured(leaf: Node) -> bool:
    return not (leaf.metric or "").startswith(("journal.", "rating.", "anytime.", "match.", "choice."))


def _kind(leaf: Node) -> Kind:
    return kind_of(leaf.metric or "", _way(leaf)) if _is_measured(leaf) else "result"
