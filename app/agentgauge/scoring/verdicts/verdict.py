"""The verdict: which variant is better, why, and how sure that is."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from agentgauge.records.samples import Evidence
from agentgauge.scoring.intervals.noise import Contrast, Noise
from agentgauge.scoring.results import (
    Difference,
    Interval,
    NodeInfo,
    NodeScore,
    Outcome,
    Status,
    VariantScore,
    Verdict,
)
from agentgauge.scoring.scores.readings import finite, readings
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.scoring.verdicts.caveats import caveats
from agentgauge.scoring.verdicts.comparison import chances_best, differences, runs_needed
from agentgauge.scoring.verdicts.firmness import firmness
from agentgauge.scoring.verdicts.gaps import split_gap
from agentgauge.scoring.verdicts.headline import headline


def judge(
    tree: Tree,
    evidence: Evidence,
    *,
    node: str | None = None,
    leaves: Collection[str] | None = None,
    running: bool = False,
    known_metrics: Collection[str] = (),
) -> Verdict:
    """The verdict of the whole tree, of the sub-tree under `node`, or of `leaves` with their paths.

    Running runs count only with `running`. `known_metrics` are names to suggest for a mistyped one,
    where `evidence` holds only the tree's own. The same evidence always gives the same verdict.
    """
    return verdict_of(score_tree(tree, evidence, node=node, leaves=leaves, running=running), known_metrics)


@np.errstate(all="ignore")
def verdict_of(scored: Scored, known_metrics: Collection[str] = ()) -> Verdict:
    noise, ranking = Noise(scored), scored.ranking.tolist()
    names = [scored.variants[variant] for variant in ranking]
    contrasts = [noise.contrast(scored.root.name, ranking[0], rival) for rival in ranking[1:]]
    compared = differences(names, contrasts) if contrasts else ()
    outcome = _outcome(len(ranking), compared)
    kind, have = _evidence_behind(noise)
    verdict = Verdict(
        tree=scored.tree.name,
        root=scored.root.name,
        headline="",
        outcome=outcome,
        winner=names[0] if outcome == "winner" else None,
        provisional=_rests_on_running(scored),
        runs_needed=_runs_needed(contrasts, compared, have) if outcome == "too_close" else None,
        variants=_variant_scores(noise),
        nodes=tuple(_node_infos(scored, scored.root, None, 0)),
        differences=compared,
        gap=split_gap(scored, *names[:2]) if contrasts else None,
        firmness=firmness(scored),
        warnings=caveats(scored, known_metrics),
    )
    return replace(verdict, headline=headline(verdict, kind))


def compare(scored: Scored, first: str, second: str) -> Difference | None:
    """Any two variants' difference, taken alone. None where either has no score."""
    contrast = Noise(scored).contrast(scored.root.name, scored.place_of(first), scored.place_of(second))
    return None if math.isnan(contrast.gap) else differences((first, second), [contrast])[0]


def _outcome(scored: int, compared: Sequence[Difference]) -> Outcome:
    if scored < 2:
        return "single" if scored else "no_score"
    close = [difference for difference in compared if not difference.clear]
    if not close:
        return "winner"
    if not compared[0].gap:
        return "tie"
    return "noise_unknown" if all(difference.p is None for difference in close) else "too_close"


def _runs_needed(contrasts: Sequence[Contrast], compared: Sequence[Difference], have: int) -> int | None:
    """Enough to part the leader from its closest rival, and, allowing for their number, from the next."""
    close = [c for c, d in zip(contrasts, compared, strict=True) if c.measurable and not d.clear]
    close.sort(key=Contrast.p_either_way, reverse=True)
    totals = [runs_needed(contrast, have, place) for place, contrast in enumerate(close, start=1)]
    return None if None in totals else max(filter(None, totals))


def _evidence_behind(noise: Noise) -> tuple[str, int]:
    """The kind of unit that brings most of the two leaders' noise, and how many of them each has."""
    scored = noise.scored
    variance: Counter[str] = Counter()
    sizes: dict[str, float] = {}
    leaders = scored.ranking[:2].tolist()
    for variant in leaders:
        spread = noise.of_variant(scored.root.name, variant)
        for unit, own in zip(spread.units.tolist(), spread.own.tolist(), strict=True):
            kind = scored.roster.units[unit].kind
            variance[kind] += own
            sizes[kind] = sizes.get(kind, 0) + 1 / len(leaders)
    noisiest = max(variance, key=variance.__getitem__, default="run")
    return noisiest, math.ceil(sizes.get(noisiest, 0))


def _rests_on_running(scored: Scored) -> bool:
    running = np.array([unit.state == "running" for unit in scored.roster.units], dtype=np.bool_)
    return any(running[column.units].any() for column in scored.leaf_columns)


def _interval(low: float, high: float) -> Interval | None:
    return (low, high) if math.isfinite(low) and math.isfinite(high) else None


def node_scores(noise: Noise, node: Node) -> list[NodeScore]:
    """One node's score for every variant."""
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
    column, tally = scored.columns[node.name], scored.roster.tally
    used = tally(column.units)
    totals = used + tally(column.diverged) + tally(column.binding.crashed)
    means = readings(scored, column, range(len(used)))
    return [
        (r.raw, r.text, n, total) for r, n, total in zip(means, used.tolist(), totals.tolist(), strict=True)
    ]


def statuses(scored: Scored) -> list[Status]:
    """By variant. BOUND here means that every leaf has a value, but the tree's arithmetic gives none."""
    leaves, scores = len(scored.leaf_columns), scored.scores[scored.root.name]
    return [
        "EMPTY"
        if not bound
        else "PARTIALLY_BOUND"
        if bound < leaves
        else "BOUND"
        if math.isnan(score)
        else "AGGREGATED"
        for bound, score in zip(scored.leaves_bound.tolist(), scores.tolist(), strict=True)
    ]


def _variant_scores(noise: Noise) -> tuple[VariantScore, ...]:
    scored = noise.scored
    table = {node.name: node_scores(noise, node) for node in scored.nodes}
    ranks, chances, status = _ranks(scored), chances_best(noise), statuses(scored)
    diverged = scored.roster.tally(scored.diverged)
    crashed = scored.roster.tally(np.flatnonzero(scored.roster.crashed))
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
        )

    return tuple(map(variant_score, [*ranks, *(p for p in range(len(scored.variants)) if p not in ranks)]))


def _ranks(scored: Scored) -> dict[int, int]:
    ranks: dict[int, int] = {}
    ranking = scored.ranking.tolist()
    for place, variant in enumerate(ranking):
        tied = place and not scored.gap(scored.root.name, ranking[place - 1], variant)
        ranks[variant] = ranks[ranking[place - 1]] if tied else place + 1
    return ranks


def _node_infos(scored: Scored, node: Node, parent: str | None, depth: int) -> Iterator[NodeInfo]:
    low, high = scored.bounds[node.name]
    bounds = _interval(float(low[0]), float(high[0])) if len(low) else None
    info = NodeInfo(node.name, parent, depth, node.weight, node.description, bounds=bounds)
    if node.is_leaf:
        column = scored.columns[node.name]
        yield replace(info, metric=node.metric, unit=column.unit, kind=column.kind)
    else:
        yield replace(info, aggregate=node.aggregate)
    for child in node.children:
        yield from _node_infos(scored, child, node.name, depth + 1)
