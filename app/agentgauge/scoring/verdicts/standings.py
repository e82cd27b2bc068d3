"""Collects every variant's score, interval and status at every node, as a verdict holds them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.results import Interval, NodeInfo, NodeScore, Status, VariantScore
from agentgauge.scoring.scores.readings import finite, readings
from agentgauge.scoring.scores.scenarios import lacking_scenarios
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.tree import Node
from agentgauge.scoring.verdicts.chances import chances_best
from agentgauge.scoring.verdicts.comparison import Race


def _interval(low: float, high: float) -> Interval | None:
    return (low, high) if math.isfinite(low) and math.isfinite(high) else None


def node_scores(noise: Noise, node: Node) -> list[NodeScore]:
    scored = noise.scored
    lows, highs, kinds = noise.intervals(node)
    scores = [finite(score) for score in scored.scores[node.name].tolist()]
    intervals = map(_interval, lows.tolist(), highs.tolist())
    possible: list[Interval | None] = [None] * len(scores)
    if None in scores:
        possible = list(map(_interval, *(ends.tolist() for ends in scored.possible[node.name])))
    return [
        NodeScore(None, None, None, span, *raw)
        if score is None
        else NodeScore(score, interval, kind, None, *raw)
        for score, interval, kind, span, raw in zip(
            scores, intervals, kinds, possible, _raw_sides(scored, node), strict=True
        )
    ]


def _raw_sides(scored: Scored, node: Node) -> list[tuple[float | None, str | None, int | None, int | None]]:
    if not node.is_leaf:
        return [(None, None, None, None)] * len(scored.variants)
    column, tally = scored.columns[node.name], scored.design.tally
    used = column.used
    totals = used + tally(column.failed)
    means = readings(scored, column, range(len(used)))
    return [
        (r.raw, r.text, n, total) for r, n, total in zip(means, used.tolist(), totals.tolist(), strict=True)
    ]


def statuses(scored: Scored) -> list[Status]:
    """Return each variant's status. BOUND means that every leaf has a value, but the tree's arithmetic gives none."""
    leaves, scores = len(scored.leaf_columns), scored.scores[scored.root.name]
    lacking = lacking_scenarios(scored)

    def status(place: int, bound: int, score: float) -> Status:
        if bound < leaves:
            return "PARTIALLY_BOUND" if bound or place in lacking else "EMPTY"
        return "BOUND" if math.isnan(score) else "AGGREGATED"

    return list(map(status, range(len(scores)), scored.leaves_bound.tolist(), scores.tolist()))


def variant_scores(noise: Noise, race: Race) -> tuple[VariantScore, ...]:
    scored, tally = noise.scored, noise.scored.design.tally
    table = {node.name: node_scores(noise, node) for node in scored.nodes}
    ranks, chances, status = _ranks(scored, race.order), chances_best(noise, race), statuses(scored)
    diverged, crashed = tally(scored.diverged), tally(scored.failed[scored.design.lost[scored.failed]])
    failed, total, lacking = tally(scored.failed), tally(scored.attempted), lacking_scenarios(scored)
    if played := [column for column in scored.leaf_columns if column.estimates]:
        parts = np.unique(np.concatenate([column.attempts for column in played]))
        total = total - tally(parts) + np.max([column.used for column in played], axis=0)
    leaves = [column.leaf.name for column in scored.leaf_columns]

    def variant_score(place: int) -> VariantScore:
        nodes = {name: scores[place] for name, scores in table.items()}
        root = nodes[scored.root.name]
        return VariantScore(
            name=scored.variants[place],
            status=status[place],
            rank=ranks.get(place),
            score=root.score,
            interval=root.interval,
            interval_kind=root.interval_kind,
            possible=root.possible,
            chance_best=chances.get(place),
            missing=tuple(leaf for leaf in leaves if nodes[leaf].score is None),
            diverged=int(diverged[place]),
            crashed=int(crashed[place]),
            nodes=nodes,
            blank=int(failed[place] - diverged[place] - crashed[place]),
            used=int(total[place] - failed[place]),
            total=int(total[place]),
            lacks_scenarios=tuple(lacking.get(place, ())),
        )

    return tuple(map(variant_score, [*ranks, *(p for p in range(len(scored.variants)) if p not in ranks)]))


def _ranks(scored: Scored, ranking: list[int]) -> dict[int, int]:
    ranks: dict[int, int] = {}
    for place, variant in enumerate(ranking):
        tied = place and not scored.gap(scored.root.name, ranking[place - 1], variant)
        ranks[variant] = ranks[ranking[place - 1]] if tied else place + 1
    return ranks


def node_infos(scored: Scored, node: Node, parent: str | None = None, depth: int = 0) -> Iterator[NodeInfo]:
    low, high = scored.bounds[node.name]
    bounds = _interval(float(low[0]), float(high[0])) if len(low) else None
    info = NodeInfo(node.name, parent, depth, node.weight, node.description, bounds=bounds)
    if node.is_leaf:
        column = scored.columns[node.name]
        yield replace(info, metric=node.metric, unit=column.unit, kind=column.kind)
    else:
        yield replace(info, aggregate=node.aggregate)
    for child in node.children:
        yield from node_infos(scored, child, node.name, depth + 1)
