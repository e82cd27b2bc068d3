"""Works out a project's track record: where its scores have stood, and how they move from night to night."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress

import numpy as np
import scipy

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.builds.steps import scatter
from agentgauge.scoring.intervals.spread import steepness
from agentgauge.scoring.scores.columns import Column, unclamped
from agentgauge.scoring.scores.directions import worths
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.aggregators import POOLED, aggregate, side_by_side
from agentgauge.scoring.trees.tree import Node

FEWEST_BUILDS = 10
# The noise comes from this many builds before the candidate, and the level from this many up to the baseline.
NOISE_BUILDS = 30
LEVEL_BUILDS = 10
_SAME_LEVEL = 3.5
_FEWEST_FREEDOM = 5

# A node, and the scenario that it is looked at in, if only one.
NodeInScenario = tuple[str, str | None]


_FEWEST_TO_MODERATE = 5
_MOST_BORROWED = 30.0


@dataclass(frozen=True, slots=True, eq=False)
class TrackRecord:
    """Holds the track record of the `lines` that have enough builds behind them; it `is_whole` if all do.

    It `is_long` if any has. Lines that rest on matches are never among them.

    Scores are turned so that higher is better. `gap` is the candidate less the baseline, and `luck` the
    baseline less the mean of the builds that were level with it. `scatter` is one build's variance, and
    `variance` that of the candidate less that mean. `within` is the variance that its runs give a build at that level,
    unpaired, and `builds` is how many stand behind the line.
    """

    is_whole: bool
    is_long: bool
    lines: list[NodeInScenario]
    gap: Floats
    luck: Floats
    scatter: Floats
    variance: Floats
    freedom: Floats
    within: Floats
    builds: Ints


class BuildScores:
    """Holds every build's score for each leaf in each scenario. `scored` has the builds in order."""

    @np.errstate(all="ignore")
    def __init__(self, scored: Scored, accepted: Collection[str] = ()) -> None:
        self.scored, self.signs = scored, worths(scored)
        design = scored.design
        self._accepted = np.flatnonzero([name in accepted for name in scored.variants])
        self._finished = design.tally(np.flatnonzero(design.running)) == 0
        self._leaves = {name: place for place, name in enumerate(scored.columns)}
        # Each is (leaves, scenarios, builds).
        shape = len(scored.columns), len(design.scenarios), len(design.variants)
        self._scores, self._merits, self._within, self._least = np.full((4, *shape), np.nan)
        for place, (name, column) in enumerate(scored.columns.items()):
            self._enter(place, column.in_full(), self.signs.get(name, 1) or 1)

    def _enter(self, place: int, column: Column, sign: int) -> None:
        design, cells, seen_through = column.design, column.cells, unclamped(column, sign)
        firsts, scores = column.firsts[cells.starts], seen_through.group_scores
        at = place, design.scenario[firsts], design.variant[firsts]
        self._scores[at], self._merits[at] = column.cell_scores, sign * seen_through.cell_scores
        squares = cells.sum((scores - cells.spread(cells.mean(scores))) ** 2)
        self._within[at] = squares / (cells.sizes * (cells.sizes - 1))
        # On a coarse scale one event more or less is never a surprise, however rare it has been.
        self._least[at] = (steepness(seen_through) / (2 * cells.sizes)) ** 2 if column.is_stepped else 0.0

    @np.errstate(all="ignore")
    def record(self, root: Node, signs: dict[str, int], candidate: int, baseline: int) -> TrackRecord:
        """Return the record of the root and each leaf that counts, overall and in the baseline's scenarios."""
        noisy, level = self._behind(candidate, baseline)
        builds = np.concatenate([[candidate, baseline], noisy, level])
        lines, values, within, least, whole = self._lines(root, signs, builds)
        history, earlier = values[:, 2 : 2 + len(noisy)], values[:, 2 + len(noisy) :]
        variance, freedom = scatter(history)
        behind = np.isfinite(history).sum(axis=1)
        # The errors of builds that played one another add up along the line, so their scatter misleads.
        played = {
            n.name for n in root.walk() if any(self.scored.columns[it.name].estimates for it in n.leaves())
        }
        is_long = behind >= FEWEST_BUILDS
        enough = is_long & np.array([name not in played for name, _ in lines], np.bool_)
        usual = _mean(within[:, 1 : 2 + len(noisy)])
        for part in (slice(whole), slice(whole, None)):
            # Lines in different units can be compared as multiples of what their own runs' noise would give.
            ratios = np.where(enough & (usual > 0), variance / usual, np.nan)[part]
            ratios, freedom[part] = moderated(ratios, freedom[part])
            variance[part] = np.where(np.isnan(ratios), variance[part], ratios * usual[part])
        has_varied = np.fmax.reduce(history, axis=1, initial=np.nan) > np.fmin.reduce(
            history, axis=1, initial=np.nan
        )
        variance = np.fmax(variance, least[:, 0] * has_varied)
        apart = values[:, 1:2] - earlier
        # A score that has moved to another level often scatters more there, which its runs show at once.
        lately = np.column_stack(
            [within[:, 1], np.where(_is_level(apart, variance), within[:, 2 + len(noisy) :], np.nan)]
        )
        growth = np.fmax(_mean(lately) / usual, 1.0)
        if not root.is_leaf:
            growth[whole - 1] = growth[:whole].max()
        widened, freedom = variance * growth, np.fmax(freedom / growth, np.fmin(freedom, _FEWEST_FREEDOM))
        is_level = _is_level(apart, widened)
        sizes = 1 + is_level.sum(axis=1)
        luck = np.where(is_level, apart, 0.0).sum(axis=1) / sizes
        parts = (
            values[:, 0] - values[:, 1],
            luck,
            variance,
            widened * (1 + 1 / sizes),
            freedom,
            _mean(lately),
            behind,
        )
        return TrackRecord(
            bool(enough.all()),
            bool(is_long.any()),
            list(compress(lines, enough)),
            *(part[enough] for part in parts),
        )

    def grounds(self, candidate: int, baseline: int) -> bytes:
        """Return all that `record` reads for these two builds, so that equal grounds give an equal record."""
        noisy, level = self._behind(candidate, baseline)
        builds = np.concatenate([[candidate, baseline], noisy, level])
        cells = np.stack(
            [each[:, :, builds] for each in (self._scores, self._merits, self._within, self._least)]
        )
        return repr((self.scored.design.scenarios, len(noisy), len(level))).encode() + cells.tobytes()

    def _behind(self, candidate: int, baseline: int) -> tuple[Ints, Ints]:
        """Return the builds that give the noise, and those that may give the baseline's level."""
        since = int(self._accepted[self._accepted <= baseline].max(initial=0))
        level = self._last(LEVEL_BUILDS - 1, since, min(baseline, candidate))
        return self._last(NOISE_BUILDS, 0, candidate), level

    def _last(self, most: int, start: int, end: int) -> Ints:
        builds = np.arange(max(start, end - most), end)
        return np.asarray(builds[self._finished[builds]])

    def _lines(
        self, root: Node, signs: dict[str, int], builds: Ints
    ) -> tuple[list[NodeInScenario], Floats, Floats, Floats, int]:
        """Return the lines, and for each line and build its score, its runs' variance and its least variance.

        The last number is how many of the lines, which come first, are not of one scenario alone.
        """
        counted = np.isfinite(self._scores[:, :, builds[1]])
        many = counted.sum(axis=1, keepdims=True)

        def overall(cells: Floats) -> Floats:
            return np.asarray(np.where(counted[:, :, None], cells, 0.0).sum(axis=1) / many)

        merits, within, least = (cells[:, :, builds] for cells in (self._merits, self._within, self._least))
        tested = [self._leaves[leaf.name] for leaf in root.leaves() if signs[leaf.name]]
        names = list(self._leaves)
        lines: list[NodeInScenario] = [(names[leaf], None) for leaf in tested]
        parts = [
            [overall(merits)[tested], (overall(within) / many)[tested], (overall(least) / many**2)[tested]]
        ]
        if not root.is_leaf:
            score = signs[root.name] * self._combined(root, overall(self._scores[:, :, builds]))[None]
            # One event in the coarsest leaf is no surprise in the root either.
            share = np.fmax.reduce(parts[0][2], axis=0, initial=0.0)[None] / max(len(tested), 1) ** 2
            lines, parts = [*lines, (root.name, None)], [*parts, [score, score * np.nan, share]]
        whole, is_tested = len(lines), np.isin(np.arange(len(names)), tested)[:, None]
        leaves, scenarios = np.nonzero(counted & (many > 1) & is_tested)
        lines += [
            (names[leaf], self.scored.design.scenarios[s]) for leaf, s in zip(leaves, scenarios, strict=True)
        ]
        parts.append([cells[leaves, scenarios] for cells in (merits, within, least)])
        values, noise, floor = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        return lines, values, noise, floor, whole

    def _combined(self, node: Node, leaves: Floats) -> Floats:
        if node.is_leaf:
            return np.asarray(leaves[self._leaves[node.name]])
        children = side_by_side(self._combined(child, leaves) for child in node.children)
        # A pool scatters much as the mean of its leaves does.
        return np.asarray(children.mean(axis=-1)) if node.aggregate == POOLED else aggregate(node, children)


def _is_level(apart: Floats, variance: Floats) -> Bools:
    return np.asarray(np.abs(apart) <= _SAME_LEVEL * np.sqrt(variance)[:, None])


def _mean(lines: Floats) -> Floats:
    """Average each line over the builds that have a value, which gives NaN where none has."""
    return np.asarray(np.nansum(lines, axis=1) / np.isfinite(lines).sum(axis=1))


def moderated(variances: Floats, freedoms: Floats) -> tuple[Floats, Floats]:
    """Draw each variance towards the others', as far as they look alike, and add to its degrees of freedom.

    This is Smyth's (2004) moderated t. Variances that differ by more than chance borrow next to nothing.
    """
    known = (variances > 0) & np.isfinite(variances) & (freedoms > 0)
    if known.sum() < _FEWEST_TO_MODERATE:
        return variances, freedoms
    half = freedoms[known] / 2
    logs = np.log(variances[known]) - scipy.special.digamma(half) + np.log(half)
    excess = max(logs.var(ddof=1) - scipy.special.zeta(2, half).mean(), 1e-6)
    # This inverts the trigamma function, which is close to 1/x + 1/(2x²).
    borrowed = min((1 + np.sqrt(1 + 2 * excess)) / excess, _MOST_BORROWED, freedoms[known].sum() / 2)
    typical = np.exp(logs.mean() + scipy.special.digamma(borrowed / 2) - np.log(borrowed / 2))
    steadier = (borrowed * typical + freedoms * variances) / (borrowed + freedoms)
    return np.where(known, steadier, variances), np.where(known, freedoms + borrowed, freedoms)
