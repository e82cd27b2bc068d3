"""Fits straight scales to the data, and records which of a tree's scales were made so."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.samples import Evidence
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.observed import Observed, observe
from agentgauge.scoring.starter.ranges import Ends, contenders, round_span, span
from agentgauge.scoring.trees.changes import direction
from agentgauge.scoring.trees.edits import with_leaves
from agentgauge.scoring.trees.scales import Categories, Linear
from agentgauge.scoring.trees.tree import Node, Require, Tree

_NEED_POSITIVE_SCORES = ("geometric_mean", "harmonic_mean", "formula")


def spanning(low: float, high: float, better: Better) -> Linear:
    """Make a straight scale over a range.

    It is not clamped, so that a later variant which beats all of today's still comes out ahead.
    """
    return Linear(*((low, high) if better == "higher" else (high, low)), clamp=False)


def limit_of_unseen(observed: Observed) -> float | None:
    """Return the greatest mean that the runs leave plausible for a fault that none has had: 3 / n, at 95%.

    A few runs that all rise by one are no proof to a test of noise, so the gate holds builds to this limit too.
    """
    is_unseen = observed.ends == (0, 0) and not observed.texts
    return float(f"{3 / len(observed.pooled):.2g}") if is_unseen else None


@dataclass(frozen=True, slots=True)
class Fit:
    """The record that a leaf's scale came from the data, which holds for as long as the scale keeps these ends.

    `limit` is a gate's limit that came with it. A `pending` scale has had no data to be fitted to.
    """

    leaf: str
    metric: str
    low: float
    high: float
    limit: float | None = None
    pending: bool = False

    def holds_for(self, leaf: Node) -> bool:
        return (leaf.metric, _ends(leaf)) == (self.metric, (self.low, self.high))


def _ends(leaf: Node) -> Ends | None:
    scale = leaf.scale
    return (min(scale.worst, scale.best), max(scale.worst, scale.best)) if isinstance(scale, Linear) else None


def fits_of(leaves: Iterable[Node]) -> list[Fit]:
    """Make the record of leaves that have just been made from the data."""
    return [
        Fit(leaf.name, leaf.metric or "", *ends, leaf.require.max if leaf.require else None)
        for leaf in leaves
        if (ends := _ends(leaf))
    ]


def still_fitted(fits: Iterable[Fit], tree: Tree) -> list[Fit]:
    """Keep those of `fits` whose scales nobody has changed. A leaf may have been flipped, moved or renamed."""
    leaves = tree.root.leaves()
    by_name = {fit.leaf: fit for fit in fits}
    named = {leaf.name: by_name.pop(leaf.name, None) for leaf in leaves}
    renamed = {fit.metric: fit for fit in by_name.values()}
    found = ((leaf, named[leaf.name] or renamed.get(leaf.metric or "")) for leaf in leaves)
    return [replace(fit, leaf=leaf.name) for leaf, fit in found if fit and fit.holds_for(leaf)]


def unclamped(tree: Tree, names: Collection[str]) -> Tree:
    """Let the named leaves' straight scales go beyond their ends, except below a group that takes no negative score."""
    strict = (node for node in tree.root.walk() if node.aggregate in _NEED_POSITIVE_SCORES)
    free = set(names) - {leaf.name for node in strict for leaf in node.leaves()}

    def freed(leaf: Node) -> Node:
        if leaf.name in free and isinstance(leaf.scale, Linear):
            return replace(leaf, scale=replace(leaf.scale, clamp=False))
        return leaf

    return with_leaves(tree, freed)


def fitted(
    tree: Tree, fits: Iterable[Fit], evidence: Evidence, known: Mapping[str, Ends]
) -> tuple[Tree, list[Fit]]:
    """Fit these scales to the evidence, each in its own direction, and return the tree with their new record.

    `known` has the ends of the metrics, such as ratings, whose range does not depend on the data. The evidence
    should have all the tree's metrics, since together they say which variants are hopeless.
    """
    after = {fit.leaf: fit for fit in fits}
    leaves = tree.root.leaves()
    seen = dict(zip((leaf.name for leaf in leaves), observe(leaves, evidence), strict=True))
    among = contenders([(seen[leaf.name], share * _sign(leaf)) for leaf, share in _shares(tree.root)])

    def refitted(leaf: Node) -> Node:
        if leaf.name not in after or not isinstance(leaf.scale, Linear):
            return leaf
        fit, observed = after[leaf.name], seen[leaf.name]
        if not observed.values:
            after[leaf.name] = replace(fit, pending=True)
            return leaf
        low, high = known.get(fit.metric) or _range(leaf, leaf.scale, observed, among)
        scale, limit = _moved(leaf.scale, low, high), None
        if fit.limit is not None and leaf.require == Require(max=fit.limit):
            limit = limit_of_unseen(observed)
            leaf = replace(leaf, require=None if limit is None else Require(max=limit))
        after[leaf.name] = Fit(leaf.name, fit.metric, low, high, limit)
        return replace(leaf, unit=None, scale=scale)

    return with_leaves(tree, refitted), list(after.values())


def _shares(node: Node, share: float = 1.0) -> Iterator[tuple[Node, float]]:
    """Yield each leaf with its share of the weight, as if every group took a weighted mean."""
    if node.is_leaf:
        yield node, share
    total = sum(abs(child.weight) for child in node.children) or 1.0
    for child in node.children:
        yield from _shares(child, share * child.weight / total)


def _sign(leaf: Node) -> int:
    """Return 1 where higher is better and -1 where lower is. Categories are observed as their scores, so higher is."""
    way = "higher" if isinstance(leaf.scale, Categories) else direction(leaf)
    return {"higher": 1, "lower": -1, None: 0}[way]


def _range(leaf: Node, scale: Linear, observed: Observed, among: Collection[str]) -> Ends:
    # A clamped scale holds every variant, and reaches twice as far, so that no later one lies at its end.
    if leaf.over_agents == "gini":
        return 0.0, 1.0
    if not scale.clamp:
        return span(observed, among, "higher" if scale.best > scale.worst else "lower")
    low, high = span(observed)
    least, most = np.clip(observed.ends or (0.0, 0.0), low, high).tolist()
    if (low, high) == (0, 1):
        # These may be shares, which go no further, or the first few of a count.
        return 0.0, max(1.0, scale.worst) if scale.best == 0 else 1.0
    return round_span(min(low, 2 * least), max(high, 2 * most))


def _moved(scale: Linear, low: float, high: float) -> Linear:
    return Linear(*((low, high) if scale.best > scale.worst else (high, low)), scale.clamp)
