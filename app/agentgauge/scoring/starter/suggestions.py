"""Which metrics a first tree should weigh, and the tree that they make."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric, Source
from agentgauge.scoring.starter.names import Better, direction_in, is_return, short_names
from agentgauge.scoring.starter.observed import Observed, observe, spanning
from agentgauge.scoring.trees.edits import unused_name
from agentgauge.scoring.trees.scales import Categories
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.wording import count

ROOT = "Overall"
# A learning curve is noisy, so its last tenth says more than its last point.
_CURVE_POINTS = 20
_PREFIX = re.compile(r"[^/]+(?=/)|\w+(?=\.\D)")
_SOURCE_GROUPS = {"rating": "Ratings", "journal": "Journals", "anytime": "Anytime test"}


@dataclass(frozen=True, slots=True)
class Suggestion:
    """How a first tree would score a metric: from `low` to `high`, with the `better` end at 1.

    `assumed` says that the name gave no hint of the direction. `left_out` is the reason not to use the
    metric, if there is one. `means` are the variants' raw values; a metric that holds text has none.
    """

    metric: str
    source: Source
    unit: str | None
    is_text: bool
    better: Better
    assumed: bool
    low: float
    high: float
    over_steps: str
    means: dict[str, float]
    left_out: str | None = None


def suggest(metrics: Sequence[Metric], evidence: Evidence, reasons: Mapping[str, str]) -> list[Suggestion]:
    """`reasons` are what the names have against them. The data may add more."""
    leaves, seen = _leaves(metrics, evidence)
    lacks = _lacks(
        {m.name: observed for m, observed in zip(metrics, seen, strict=True) if m.name not in reasons}
    )
    return [
        Suggestion(
            metric.name,
            metric.source,
            metric.unit,
            metric.type == "category",
            direction_in(metric) or "higher",
            direction_in(metric) is None,
            *observed.span,
            leaf.over_steps,
            {variant: float((values / len(values)).sum()) for variant, values in observed.values.items()},
            reasons.get(metric.name) or lacks.get(metric.name),
        )
        for metric, leaf, observed in zip(metrics, leaves, seen, strict=True)
    ]


def new_leaf(metric: Metric, evidence: Evidence) -> Node:
    """A leaf whose scale suits the metric's values. Every text of a category starts at the same score."""
    (leaf,), (observed,) = _leaves([metric], evidence)
    if observed.texts and not metric.misfit:
        return replace(leaf, scale=Categories(tuple((text, 0.5) for text in observed.texts)))
    return replace(leaf, scale=spanning(*observed.span, direction_in(metric) or "higher"))


def _leaves(metrics: Sequence[Metric], evidence: Evidence) -> tuple[list[Node], list[Observed]]:
    leaves = [Node(metric.name, metric=metric.name, source=metric.source) for metric in metrics]
    leaves = [
        replace(leaf, over_steps="tail")
        if observed.points >= _CURVE_POINTS and is_return(leaf.name)
        else leaf
        for leaf, observed in zip(leaves, observe(leaves, evidence), strict=True)
    ]
    return leaves, observe(leaves, evidence)


def _lacks(seen: Mapping[str, Observed]) -> dict[str, str]:
    """A variant that lacks one metric has no score, and a metric that never varies only dilutes the rest."""
    reasons = {name: "Has no usable value" for name, observed in seen.items() if not observed.values}
    having = {name: frozenset(observed.values) for name, observed in seen.items() if observed.values}
    alike = {name for name in having if len(having[name]) > 1 and len(set(seen[name].ends or ())) == 1}
    if alike != having.keys():
        reasons |= dict.fromkeys(alike, "The same in every run")
    sets = Counter(variants for name, variants in having.items() if name not in reasons)
    compared = max(sets, key=lambda variants: (len(variants), sets[variants]), default=frozenset())
    for name, variants in having.items():
        if lacking := len(compared - variants):
            reasons[name] = f"Missing for {count(lacking, 'variant')}"
    return reasons


def first_tree(name: str, chosen: Sequence[Suggestion], ambiguous: Collection[str] = ()) -> Tree:
    """Every metric counts alike. Metrics of one source, or whose names start alike, form a group.

    Only the `ambiguous` metrics, whose names come from several sources, have their source stated.
    """
    groups: dict[str, list[Suggestion]] = defaultdict(list)
    for suggestion in chosen:
        prefix = _PREFIX.match(suggestion.metric)
        groups[_SOURCE_GROUPS.get(suggestion.source, prefix[0] if prefix else "")].append(suggestion)
    taken = {ROOT}

    def named(wanted: str) -> str:
        taken.add(free := unused_name(wanted, taken))
        return free

    short = short_names([suggestion.metric for suggestion in chosen])
    children: list[Node] = []
    for group, members in groups.items():
        leaves = tuple(_leaf(named(short[each.metric]), each, each.metric in ambiguous) for each in members)
        if group.strip() and 1 < len(members) < len(chosen):
            children.append(Node(named(group), weight=len(leaves), children=leaves))
        else:
            children += leaves
    return Tree(name, Node(ROOT, children=tuple(children)))


def _leaf(name: str, chosen: Suggestion, ambiguous: bool) -> Node:
    scale, source = spanning(chosen.low, chosen.high, chosen.better), chosen.source if ambiguous else None
    return Node(name, metric=chosen.metric, source=source, over_steps=chosen.over_steps, scale=scale)
