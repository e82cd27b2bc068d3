"""Splits the gap between two variants over the leaves, by Shapley values."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.results import Gap, GapPart
from agentgauge.scoring.scores.readings import in_words, readings
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.reducers import over_runs
from agentgauge.scoring.trees.aggregators import AGGREGATORS, aggregate, coefficients, side_by_side
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import quoted

_ALL_ORDERS_UP_TO = 6
_MOST_ORDERS = 500
_WORK = 4_000_000


def leaf_parts(
    scored: Scored, node: Node, a: int, b: int, factor: float = 1.0
) -> Iterator[tuple[Node, float, bool]]:
    """Yield each leaf under the node, its part of variant a's score less b's, and whether that part is exact."""
    if node.is_leaf:
        yield node, factor * scored.gap(node.name, a, b), True
    elif AGGREGATORS[node.aggregate].linear:
        for child, coefficient in zip(node.children, coefficients(node).tolist(), strict=True):
            yield from leaf_parts(scored, child, a, b, factor * coefficient)
    else:
        leaves = node.leaves()
        for leaf, value in zip(leaves, _shapley(scored, node, a, b).tolist(), strict=True):
            yield leaf, factor * value, len(leaves) <= _ALL_ORDERS_UP_TO


def _shapley(scored: Scored, node: Node, a: int, b: int) -> Floats:
    """Compute what each leaf adds, on average over orders, as the leaves go over from variant b to a one by one."""
    leaves = node.leaves()
    pools = (scored.pools[below.name] for below in node.walk() if below.name in scored.pools)
    width = len(leaves) + sum(int(np.isin(p.variants, (a, b)).sum()) for p in pools)
    turns = _turns(len(leaves), width)
    stages, block = len(leaves) + 1, max(1, _WORK // width)
    values = []
    for start in range(0, len(turns) * stages, block):
        order, stage = np.divmod(np.arange(start, min(start + block, len(turns) * stages)), stages)
        swapped = dict(zip((leaf.name for leaf in leaves), stage > turns[order].T, strict=True))
        values.append(_hybrid(scored, node, swapped, a, b))
    gains = np.take_along_axis(np.diff(np.concatenate(values).reshape(-1, stages)), turns, axis=1)
    # A formula can be undefined for a mixture of two variants though it is defined for both.
    gains = gains[np.isfinite(gains).all(axis=1)]
    return (
        gains.mean(axis=0) if len(gains) else np.full(len(leaves), scored.gap(node.name, a, b) / len(leaves))
    )


def _turns(leaves: int, width: int) -> Ints:
    """Say when each leaf goes over, as (orders, leaves). Sampled orders come with their reverses."""
    if leaves <= _ALL_ORDERS_UP_TO:
        return np.array(list(permutations(range(leaves))))
    pairs = min(_MOST_ORDERS // 2, math.ceil(_WORK / (2 * leaves * width)))
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(leaves), (pairs, 1)), axis=1)
    return np.concatenate([turns, leaves - 1 - turns])


def _hybrid(scored: Scored, node: Node, swapped: dict[str, Bools], a: int, b: int) -> Floats:
    """Compute the node's score in mixtures that take the swapped leaves from variant a and the rest from b."""
    if node.is_leaf:
        return scored.scores[node.name][np.where(swapped[node.name], a, b)]
    if pool := scored.pools.get(node.name):
        owners = pool.variants
        both = np.flatnonzero((owners == a) | (owners == b))
        both = both[np.argsort(pool.scores[both], kind="stable")]
        from_a = np.array([swapped[leaf.name] for leaf in node.leaves()])[pool.leaves[both]]
        counts = np.where(from_a, owners[both, None] == a, owners[both, None] == b).astype(np.float64)
        return np.asarray(over_runs("iqm", Segments.of(np.zeros(len(both))), pool.scores[both], counts)[0])
    children = side_by_side(_hybrid(scored, child, swapped, a, b) for child in node.children)
    return aggregate(node, children, rivals=scored.children_scores(node))


def split_gap(scored: Scored, first: str, second: str) -> Gap:
    """Split `first`'s score less `second`'s into parts that add up to it: each leaf's Shapley value."""
    a, b = scored.place_of(first), scored.place_of(second)
    for name, place in ((first, a), (second, b)):
        if np.isnan(scored.scores[scored.root.name][place]):
            raise BadInput(f"{quoted(name)} has no score, so there is no gap to explain.", field="variant")
    shares = list(leaf_parts(scored, scored.root, a, b))
    parts = sorted(
        (_gap_part(scored, leaf, part, a, b) for leaf, part, _ in shares), key=lambda p: -abs(p.part)
    )
    exact = all(exact for *_, exact in shares)
    return Gap(first, second, scored.gap(scored.root.name, a, b), exact, tuple(parts))


def _gap_part(scored: Scored, leaf: Node, part: float, a: int, b: int) -> GapPart:
    column = scored.columns[leaf.name]
    first, second = readings(scored, column, (a, b))
    sentence = in_words(scored, leaf.name, a, b)
    return GapPart(leaf.name, part + 0.0, first.raw, second.raw, column.unit, sentence)
