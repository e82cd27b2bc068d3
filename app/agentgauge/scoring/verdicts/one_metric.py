"""Compares variants on one metric in its raw unit. It is scored as a tree of one leaf, so it agrees with verdicts."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from agentgauge.records.grouping import grouped
from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.results import Interval
from agentgauge.scoring.scores.readings import told_apart, unit_values
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.scoring.verdicts.standings import node_scores
from agentgauge.wording import listing, percent, quoted


@dataclass(frozen=True, slots=True)
class MetricStanding:
    """Holds a variant's mean over the `used` of its `total` units; the others diverged or crashed.

    `values` has each unit's own value. For a category there is no mean, but each text's share.
    """

    variant: str
    mean: float | None
    interval: Interval | None
    used: int
    total: int
    values: tuple[float, ...] = ()
    shares: dict[str, float] = field(default_factory=dict)


def leaf_tree(metric: Metric, over_steps: str = "last", over_agents: str = "mean") -> Tree:
    """Return the tree whose score is the metric's raw value."""
    name = metric.name
    leaf = Node(name, metric=name, source=metric.source, over_steps=over_steps, over_agents=over_agents)
    return Tree(name, leaf)


def standings(metric: Metric, evidence: Evidence, over_agents: str = "mean") -> list[MetricStanding]:
    """Return the variants that have the metric, by each agent's last value. Running runs count."""
    if metric.type == "category":
        return _shares(evidence)
    scored = score_tree(leaf_tree(metric, over_agents=over_agents), evidence, running=True)
    values = defaultdict(list)
    for each in unit_values(scored, metric.name):
        if each.raw is not None and each.left_out is None:
            values[each.unit.variant].append(each.raw)
    return [
        MetricStanding(variant, node.score, node.interval, node.used or 0, node.total, tuple(values[variant]))
        for variant, node in zip(scored.variants, node_scores(Noise(scored), scored.root), strict=True)
        if node.total
    ]


def _shares(evidence: Evidence) -> list[MetricStanding]:
    texts: dict[str, Counter[str]] = defaultdict(Counter)
    units: Counter[str] = Counter()
    for samples in evidence.samples:
        if samples.reduction.categories:
            texts[samples.unit.variant].update(text for own in samples.reduction.last_texts() for text in own)
            units[samples.unit.variant] += 1
    return [
        MetricStanding(variant, None, None, units[variant], units[variant], shares=_as_shares(texts[variant]))
        for variant in evidence.variants
        if variant in units
    ]


def _as_shares(counts: Counter[str]) -> dict[str, float]:
    total = counts.total()
    return {text: times / total for text, times in counts.most_common()}


def finding(metric: Metric, found: list[MetricStanding], *, at_the_end: bool) -> str:
    """Describe the standings in a sentence. It says higher and lower, since only a tree knows which is better."""
    name, verb = metric.name, "ends" if at_the_end else "is"
    if metric.type == "category" and found:
        return f"{name} is most often {_commonest(found)}."
    ranked = sorted((each for each in found if each.mean is not None), key=lambda each: -(each.mean or 0))
    if not ranked:
        return f"{name} has no value to compare: its runs crashed, diverged, or share no scenario."
    top, bottom = ranked[0], ranked[-1]
    high, low = (
        _in_unit(metric, each.mean, text)
        for each, text in zip((top, bottom), told_apart(top.mean, bottom.mean), strict=True)
    )
    if top.mean == bottom.mean:
        where = top.variant if top is bottom else "every variant"
        return f"{name} {'ends at' if at_the_end else 'is'} {high} in {where}."
    overlap = top.interval and bottom.interval and top.interval[0] <= bottom.interval[1]
    doubt = ", but their intervals overlap" if overlap else ""
    return f"{name} {verb} highest in {top.variant} ({high}) and lowest in {bottom.variant} ({low}){doubt}."


def _commonest(found: list[MetricStanding]) -> str:
    commonest = {each.variant: next(iter(each.shares)) for each in found}
    variants = grouped(commonest, lambda variant: commonest[variant])
    return listing((f"{quoted(text)} in {listing(names, 3)}" for text, names in variants.items()), most=4)


def _in_unit(metric: Metric, value: float | None, digits: str) -> str:
    if metric.type == "boolean":
        return f"{percent(value)} true"
    return f"{digits} {metric.unit or ''}".strip()
