"""Finds, from summaries, the variants that could take a lead away or keep it from being clear."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.intervals.student import t_below
from agentgauge.scoring.scores.directions import worth_of_root
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.summaries.panorama import Alike, Standing
from agentgauge.scoring.summaries.summary import UNPAIRED, Place, places_of
from agentgauge.scoring.trees.aggregators import AGGREGATORS, coefficients
from agentgauge.scoring.trees.tree import Node
from agentgauge.scoring.verdicts.absences import averages_evenly
from agentgauge.scoring.verdicts.comparison import is_early
from agentgauge.scoring.verdicts.hurdles import failed_at_worst
from agentgauge.scoring.verdicts.lengths import LONGER

_MOST_OF_A_KIND = 3
# A variance this small beside the squared scores may be mere rounding.
_ROUNDING = 1e-16


def unlike(standing: Standing) -> set[int]:
    """Pick a few variants whose metrics a leaf refuses, or has in several sources, types or units.

    Only scoring them together tells whether they can be compared.
    """
    panorama, found = standing.panorama, set[int]()
    newest = {gist.kinds: row for row, gist in enumerate(panorama.gists)}
    by_leaf: dict[int, dict[str, int]] = defaultdict(dict)
    for kinds, row in newest.items():
        for leaf, kind in enumerate(kinds.split("\n")):
            if kind:
                by_leaf[leaf][kind] = row
    for own in (by_leaf[leaf.row] for leaf in standing.leaves.values()):
        if len(own) > 1 or "!" in own:
            found.update(own[kind] for kind in sorted(own)[:_MOST_OF_A_KIND])
    return found


@np.errstate(all="ignore")
def challengers(standing: Standing, leader: int, rivals: Collection[int], sign: int) -> list[int]:
    """List the rivals that are ahead of the leader on the units which they share with it, the furthest first.

    `sign` is -1 where a lower score is the better.
    """
    panorama, leads = standing.panorama, dict[int, float]()
    others = [row for row in rivals if panorama.gists[row].layout != panorama.gists[leader].layout]
    own = _Side.of(standing, next(panorama.alike([leader]))) if others else None
    for alike in panorama.alike(others):
        assert own is not None
        if any(place in own.index for place in alike.places):
            rival = _Side.of(standing, alike)
            at, shared = own.meeting(rival)
            mine = np.zeros_like(own.has)
            mine[:, at[at >= 0]] = shared[:, at >= 0]
            ahead = sign * (rival.narrowed(shared) - own.narrowed(mine))
            leads.update(zip(alike.rows[ahead > 0].tolist(), ahead[ahead > 0].tolist(), strict=True))
    return sorted(leads, key=lambda row: -leads[row])


@np.errstate(all="ignore")
def p_bounds(standing: Standing, scored: Scored, leader: str, rivals: Collection[int]) -> dict[int, float]:
    """Bound from above what `hardest_p` would give for each rival, by the t-test with the fewest freedoms.

    It is 1 unless the test is a plain one: a linear tree, plain builds whose series are as long, units that are
    nearly all paired or none, noise in every leaf that differs, and no hurdle but the leader's failed runs.
    """
    panorama, place = standing.panorama, scored.place_of(leader)
    row, bounds = panorama.variants.index(leader), dict.fromkeys(rivals, 1.0)
    factors = worth_of_root(scored) * np.array(list(_factors(standing.root)))
    is_plain = panorama.gists[row].plain and averages_evenly(scored, place) and not is_early(scored)
    if np.isnan(factors).any() or not is_plain or scored.root != standing.root:
        return bounds
    as_long = np.ones(len(panorama.variants), np.bool_)
    for leaf in standing.root.leaves():
        ends = panorama.field(leaf, "last_step")[:, standing.leaves[leaf.name].counted]
        as_long &= ~((ends > LONGER * ends[row]) | (ends[row] > LONGER * ends)).any(axis=1)
    views = (
        [scored, failed_at_worst(scored, place)] if scored.design.tally(scored.failed)[place] else [scored]
    )
    sides = [_Side.as_scored(standing, view, place) for view in views]
    for alike in panorama.alike([row for row in rivals if as_long[row] and panorama.gists[row].plain]):
        rival = _Side.of(standing, alike)
        p = np.max([_plain_p(own, rival, factors) for own in sides], axis=0)
        bounds.update(zip(alike.rows.tolist(), p.tolist(), strict=True))
    return bounds


def _factors(node: Node) -> Iterator[float]:
    """Yield what one point of each leaf adds to a node, or NaN where that is not fixed."""
    if node.is_leaf or not AGGREGATORS[node.aggregate].linear:
        yield 1.0 if node.is_leaf and node.over_runs == "mean" else np.nan
        return
    for child, factor in zip(node.children, coefficients(node), strict=True):
        yield from (factor * below for below in _factors(child))


def _plain_p(own: "_Side", rival: "_Side", factors: Floats) -> Floats:
    at, shared = own.meeting(rival)
    counts, fewest = shared.sum(axis=1), rival.fewest(shared)
    is_paired = (2 * counts > np.minimum(own.has.sum(axis=1), rival.has.sum(axis=1))).all() and fewest > 1
    # A leader that never tried some of its rival's units meets another hurdle, unless all that count are shared.
    if is_paired and ((at >= 0).all() or counts.sum() == own.has.sum() == rival.has.sum()):
        (mine, first), (theirs, second) = (
            rival.spread(it, shared) for it in (own.scores[..., at], rival.scores)
        )
        parts = [first - second]
    elif not own.units & rival.units:
        (mine, first), (theirs, second) = own.whole, rival.whole
        parts, fewest = [first, second], min(own.fewest(own.has), rival.fewest(rival.has))
    else:
        return np.ones(len(rival.rows))
    gaps, least = mine - theirs, _ROUNDING * (mine**2 + theirs**2)
    varies = np.ones(gaps.shape, np.bool_)
    for part in (first, second, *parts):
        varies &= (part**2).sum(axis=-1) > least
    variance = sum((np.einsum("l,vlu->vu", factors, part) ** 2).sum(axis=-1) for part in parts)
    t = gaps @ factors / np.sqrt(variance)
    p = 2 * t_below(-t, fewest - 1)
    return np.where((varies | (gaps == 0)).all(axis=1) & (t > 0) & np.isfinite(t), p, 1.0)


class _Side:
    """Holds alike variants' `scores` as (variants, the root's leaves, places), and where they count, in `has`."""

    def __init__(self, standing: Standing, rows: Ints, places: Sequence[Place], scores: Floats) -> None:
        self.standing, self.rows, self.places = standing, rows, places
        self.names = [leaf.name for leaf in standing.root.leaves()]
        columns = np.array([standing.panorama.columns[scenario] for scenario, _ in places])
        counted = np.array([standing.leaves[name].counted for name in self.names])
        self.has = counted[:, columns] & ~np.isnan(scores[0])
        self.scores = np.where(self.has, scores, 0.0)
        self._counted = counted.sum(axis=1)
        _, self._starts, self._cell = np.unique(columns, return_index=True, return_inverse=True)

    @classmethod
    def of(cls, standing: Standing, alike: Alike) -> "_Side":
        leaves = [standing.leaves[leaf.name] for leaf in standing.root.leaves()]
        slopes, offsets = np.array([(leaf.slope, leaf.offset) for leaf in leaves]).T[:, :, None]
        scores = alike.scores[:, [leaf.row for leaf in leaves]] * slopes + offsets
        return cls(standing, alike.rows, alike.places, scores)

    @classmethod
    def as_scored(cls, standing: Standing, scored: Scored, variant: int) -> "_Side":
        numbers, places = places_of(scored.design, variant)
        scores = np.full((1, len(scored.leaf_columns), len(places)), np.nan)
        for row, column in zip(scores[0], scored.leaf_columns, strict=True):
            own = scored.design.variant[column.firsts] == variant
            row[np.searchsorted(numbers, column.places_of(variant))] = column.group_scores[own]
        return cls(
            standing, np.array([standing.panorama.variants.index(scored.variants[variant])]), places, scores
        )

    @cached_property
    def index(self) -> dict[Place, int]:
        return {place: at for at, place in enumerate(self.places) if not place[1].startswith(UNPAIRED)}

    @cached_property
    def units(self) -> set[str]:
        return {unit for _, unit in self.places if not unit.startswith(UNPAIRED)}

    @cached_property
    def whole(self) -> tuple[Floats, Floats]:
        return self.spread(self.scores, self.has)

    def fewest(self, kept: Bools) -> int:
        """Return the fewest places that are kept in any scenario which counts for a leaf."""
        return int(self._sums(kept.astype(np.float64))[self._sums(self.has.astype(np.float64)) > 0].min())

    def meeting(self, other: "_Side") -> tuple[Ints, Bools]:
        """For each of the other's places, return which it is here, or -1, and the leaves that both have there."""
        at = np.array([self.index.get(place, -1) for place in other.places])
        return at, other.has & self.has[:, at] & (at >= 0)

    def narrowed(self, kept: Bools) -> Floats:
        """Return the scores at the root on the `kept` places alone, in the scenarios that have any."""
        moved = np.nansum(self._means(self.scores, kept) - self._means(self.scores, self.has), axis=-1)
        return self.standing.shifted(self.rows, dict(zip(self.names, (moved / self._counted).T, strict=True)))

    def spread(self, scores: Floats, kept: Bools) -> tuple[Floats, Floats]:
        """Return the leaves' means of scores in the kept places, and each unit's share of their standard errors."""
        means, n = self._means(scores, kept), self._sums(kept.astype(np.float64))[:, self._cell]
        centred = (scores - means[..., self._cell]) / (self._counted[:, None] * np.sqrt(n * (n - 1)))
        units = np.unique([unit for _, unit in self.places], return_inverse=True)[1]
        order = np.argsort(units, kind="stable")
        starts = np.unique(units[order], return_index=True)[1]
        by_unit = np.add.reduceat(np.where(kept, centred, 0.0)[..., order], starts, axis=-1)
        return np.nansum(means, axis=-1) / self._counted, by_unit

    def _sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._starts, axis=-1)

    def _means(self, scores: Floats, kept: Bools) -> Floats:
        return self._sums(scores * kept) / self._sums(kept.astype(np.float64))
