"""Compares variants on one metric in its raw unit. It is scored as a tree of one leaf, so it agrees with verdicts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from agentgauge.records.grouping import grouped
from agentgauge.records.samples import Evidence, Samples
from agentgauge.records.series import Metric
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.results import Interval
from agentgauge.scoring.scores.readings import told_apart, unit_values
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.scoring.verdicts.standings import node_scores
from agentgauge.wording import listing, percent, quoted

_MOST_TEXTS = 1_000


@dataclass(frozen=True, slots=True)
class MetricStanding:
    """Holds a variant's mean over the `used` of its `total` units; the others diverged or crashed.

    `values` has each unit's own value. For a category there is no mean, but the `shares` of its commonest
    texts, and the number of its `other_texts`.
    """

    variant: str
    mean: float | None
    interval: Interval | None
    used: int
    total: int
    values: tuple[float, ...] = ()
    shares: dict[str, float] = field(default_factory=dict)
    other_texts: int = 0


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
    worded = grouped(
        (each for each in evidence.samples if each.reduction.categories), lambda each: each.unit.variant
    )
    return [_standing_in_texts(name, worded[name]) for name in evidence.variants if name in worded]


def _standing_in_texts(variant: str, samples: Sequence[Samples]) -> MetricStanding:
    counts: Counter[str] = Counter()
    for each in samples:
        counts.update(map(each.reduction.categories.__getitem__, each.reduction.last_codes()))
    total, units = counts.total(), len(samples)
    shares = {text: times / total for text, times in counts.most_common(_MOST_TEXTS)}
    return MetricStanding(variant, None, None, units, units, (), shares, len(counts) - len(shares))


def finding(metric: Metric, found: list[MetricStanding], *, at_the_end: bool) -> str:
    """Describe the standings in a sentence. It says higher and lower, since only a tree knows which is better."""
    name, verb = metric.name, "ends" if at_the_end else "is"
    if metric.type == "category" and found:
        varied = max(found, key=lambda each: each.other_texts)
        if varied.other_texts and len(set(varied.shares.values())) == 1:
            texts = len(varied.shares) + varied.other_texts
            return f"{name} has {texts:,} different values in {varied.variant}, and none is the commonest."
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
