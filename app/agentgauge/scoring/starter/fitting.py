"""Straight scales that suit the data, and the record of which of a tree's scales were made so."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from agentgauge.records.samples import Evidence
from agentgauge.scoring.starter.directions import FAULTS, Better
from agentgauge.scoring.starter.names import word_set, words
from agentgauge.scoring.starter.observed import Observed, observe
from agentgauge.scoring.trees.edits import with_leaves
from agentgauge.scoring.trees.scales import Linear
from agentgauge.scoring.trees.tree import Node, Require, Tree

Ends = tuple[float, float]

_NEED_POSITIVE_SCORES = ("geometric_mean", "harmonic_mean", "formula")
_PERCENTAGES = word_set("pct percent percentage")
_GOOD_SHARES = word_set("success accuracy acc precision recall coverage win winrate pass completion")
_SHARES = _GOOD_SHARES | word_set("rate share fraction frac ratio probability prob score quality")
_COUNTS = FAULTS | word_set("death")
# However small the values, a range in these units is at least this long.
_LEAST_LENGTHS = {"ms": 10.0, "mb": 100.0}
# Elo has no true zero. A lead of 400 wins ten games in eleven.
_ELO_REACH = 400.0


def span(observed: Observed) -> Ends:
    """Round numbers that hold the values and 0, so that a difference counts by its share of their size.

    A range from the least value to the greatest would make 0.4 ms in 100 weigh as much as 60 points of success.
    """
    low, high = observed.ends or (0.0, 1.0)
    metric = observed.metric
    text = f"{metric.name} {metric.unit or ''}" if metric else ""
    said = set(words(text))
    if "elo" in said:
        middle = (low + high) / 2
        return round_span(min(low, middle - _ELO_REACH), max(high, middle + _ELO_REACH))
    least = max((length for unit, length in _LEAST_LENGTHS.items() if unit in said), default=0.0)
    if "%" in text or said & _PERCENTAGES:
        least = 100.0 if high > 1 else 1.0
    elif said & (_SHARES | _COUNTS) or (metric is not None and metric.type == "boolean"):
        least = max(least, 1.0)
    return round_span(min(low, 0.0), max(high, least if low >= 0 else 0.0))


def round_span(low: float, high: float) -> Ends:
    """The nearest round numbers outside the two."""
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        low, high = sorted((0.0, 2 * high or 1.0))
    width = high - low
    if not 1e-300 < width < 1e300:
        return (low, high) if math.isfinite(width) else (-1e300, 1e300)
    power = 10.0 ** math.floor(math.log10(width))
    step = power / 5 if width < 2 * power else power / 2 if width < 5 * power else power
    ends = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    return float(f"{ends[0]:.14g}"), float(f"{ends[1]:.14g}")


def spanning(low: float, high: float, better: Better) -> Linear:
    """It is not clamped, so that a later variant which beats all of today's still comes out ahead."""
    return Linear(*((low, high) if better == "higher" else (high, low)), clamp=False)


def limit_of_unseen(observed: Observed) -> float | None:
    """For a fault that no run has had, the greatest mean that those runs leave plausible: 3 / n, at 95%.

    A few runs that all rise by one are no proof to a test of noise, so the gate holds builds to this limit too.
    """
    return float(f"{3 / len(observed.pooled):.2g}") if observed.ends == (0, 0) else None


@dataclass(frozen=True, slots=True)
class Fit:
    """Says that a leaf's scale came from the data, for as long as the scale keeps these ends.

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


def fits_of(leaves: Iterable[Node], pending: bool = False) -> list[Fit]:
    """The record of leaves that have just been made from the data."""
    return [
        Fit(leaf.name, leaf.metric or "", *ends, leaf.require.max if leaf.require else None, pending)
        for leaf in leaves
        if (ends := _ends(leaf))
    ]


def still_fitted(fits: Iterable[Fit], tree: Tree) -> list[Fit]:
    """Those of `fits` whose scales nobody has changed. A leaf may have been flipped, moved or renamed."""
    leaves = tree.root.leaves()
    by_name = {fit.leaf: fit for fit in fits}
    named = {leaf.name: by_name.pop(leaf.name, None) for leaf in leaves}
    renamed = {fit.metric: fit for fit in by_name.values()}
    found = ((leaf, named[leaf.name] or renamed.get(leaf.metric or "")) for leaf in leaves)
    return [replace(fit, leaf=leaf.name) for leaf, fit in found if fit and fit.holds_for(leaf)]


def unclamped(tree: Tree, names: Collection[str]) -> Tree:
    """The named leaves' straight scales go beyond their ends, except below a group that takes no negative score."""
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
    """The tree with these scales fitted to the evidence, each in its own direction, and their new record.

    `known` has the ends of the metrics, such as ratings, whose range does not depend on the data.
    """
    after = {fit.leaf: fit for fit in fits}
    leaves = [leaf for leaf in tree.root.leaves() if leaf.name in after]
    seen = dict(zip((leaf.name for leaf in leaves), observe(leaves, evidence), strict=True))

    def refitted(leaf: Node) -> Node:
        if leaf.name not in seen or not isinstance(leaf.scale, Linear):
            return leaf
        fit, observed = after[leaf.name], seen[leaf.name]
        if not observed.values:
            after[leaf.name] = replace(fit, pending=True)
            return leaf
        low, high = known.get(fit.metric) or _with_room(leaf, observed)
        scale, limit = _moved(leaf.scale, low, high), None
        if fit.limit is not None and leaf.require == Require(max=fit.limit):
            limit = limit_of_unseen(observed)
            leaf = replace(leaf, require=None if limit is None else Require(max=limit))
        after[leaf.name] = Fit(leaf.name, fit.metric, low, high, limit)
        return replace(leaf, unit=None, scale=scale)

    return with_leaves(tree, refitted), list(after.values())


def _with_room(leaf: Node, observed: Observed) -> Ends:
    """A clamped scale reaches twice as far as the values, so that neither they nor later ones lie at its end."""
    low, high = (0.0, 1.0) if leaf.over_agents == "gini" else span(observed)
    least, most = observed.ends or (0.0, 0.0)
    if not (isinstance(leaf.scale, Linear) and leaf.scale.clamp):
        return low, high
    if (low, high) == (0, 1):
        # These may be shares, which go no further, or the first few of a count.
        return 0.0, max(1.0, leaf.scale.worst) if leaf.scale.best == 0 else 1.0
    return round_span(min(low, 2 * least), max(high, 2 * most))


def _moved(scale: Linear, low: float, high: float) -> Linear:
    return Linear(*((low, high) if scale.best > scale.worst else (high, low)), scale.clamp)
