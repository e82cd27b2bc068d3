"""Many builds' summaries side by side, and the scores of any part of their tree."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.design.design import ScenarioRule, usual_scenarios
from agentgauge.scoring.scores.backdrop import Backdrop, LeafBackdrop
from agentgauge.scoring.scores.scored import chosen_root, lacking_of
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.reducers import over_runs
from agentgauge.scoring.summaries.summary import FIELDS, Detail, Gist, Place, definition
from agentgauge.scoring.trees.aggregators import POOLED, aggregate, side_by_side
from agentgauge.scoring.trees.pruning import without_lacking
from agentgauge.scoring.trees.scales import Relative
from agentgauge.scoring.trees.tree import Node, Tree

# Loads the details of the variants at these places.
Details = Callable[[Sequence[int]], Sequence[Detail]]

_SCORES_AT_ONCE = 500_000


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    """Holds one leaf as (variants, scenarios) arrays, which are NaN or false where there is no value.

    `variance` is that of the mean of the `units`. `low` and `high` are the attempts' extreme scores, and
    `last_step` is where their series usually end. A relative leaf has raw values, negated if lower is better.
    """

    score: Floats
    variance: Floats
    units: Floats
    low: Floats
    high: Floats
    last_step: Floats
    tried: Bools
    diverged: Bools


@dataclass(frozen=True, slots=True, eq=False)
class Alike:
    """Holds the variants at `rows`, which have values in the same `places`, as (variants, leaves, places)."""

    rows: Ints
    places: tuple[Place, ...]
    scores: Floats


@dataclass(frozen=True, eq=False)
class Panorama:
    """Holds the gists of `variants` for these definitions of `leaves`."""

    variants: tuple[str, ...]
    leaves: tuple[Node, ...]
    gists: Sequence[Gist]
    details: Details

    @cached_property
    def scenarios(self) -> tuple[str | None, ...]:
        names = {name for own in {gist.scenarios for gist in self.gists} for name in own}
        return tuple(sorted(names, key=lambda name: name or ""))

    @cached_property
    def columns(self) -> dict[str | None, int]:
        return {name: column for column, name in enumerate(self.scenarios)}

    @cached_property
    def _rows(self) -> dict[Node, int]:
        return {leaf: row for row, leaf in enumerate(self.leaves)}

    def row_of(self, leaf: Node) -> int:
        return self._rows[definition(leaf)]

    @cached_property
    def _blocks(self) -> list[tuple[Ints, Floats]]:
        """The variants with the same scenarios: where they go, and their (variants, FIELDS, leaves, scenarios)."""
        rows = defaultdict(list)
        for row, gist in enumerate(self.gists):
            rows[gist.scenarios].append(row)
        return [
            (
                np.add.outer(np.array(own) * len(self.scenarios), [self.columns[it] for it in names]).ravel(),
                np.frombuffer(b"".join(self.gists[row].cells for row in own)).reshape(
                    len(own), len(FIELDS), len(self.leaves), len(names)
                ),
            )
            for names, own in rows.items()
            if names
        ]

    def cells(self, leaf: Node) -> Cells:
        score, variance, units, low, high, last_step, tried, diverged = (
            self.field(leaf, name) for name in FIELDS
        )
        return Cells(score, variance, units, low, high, last_step, tried == 1, diverged == 1)

    def field(self, leaf: Node, name: str) -> Floats:
        """Return one of a leaf's `FIELDS`, as (variants, scenarios)."""
        values = np.full(len(self.variants) * len(self.scenarios), np.nan)
        row, field = self.row_of(leaf), FIELDS.index(name)
        for where, block in self._blocks:
            values[where] = block[:, field, row].ravel()
        return values.reshape(len(self.variants), len(self.scenarios))

    def alike(self, rows: Collection[int]) -> Iterator[Alike]:
        """Load these variants' details, a bounded number at a time."""
        by_layout = defaultdict(list)
        for row in rows:
            by_layout[self.gists[row].layout].append(row)
        waiting, size = [row for own in by_layout.values() for row in own], 1
        while waiting:
            some, waiting = waiting[:size], waiting[size:]
            loaded = defaultdict(list)
            for row, detail in zip(some, self.details(some), strict=True):
                loaded[self.gists[row].layout, detail.places].append((row, detail))
            widest = 0
            for own in loaded.values():
                scores = np.frombuffer(b"".join(detail.scores for _, detail in own))
                places = own[0][1].named_places
                widest = max(widest, len(places) * len(self.leaves))
                shape = len(own), len(self.leaves), len(places)
                yield Alike(np.array([row for row, _ in own]), places, scores.reshape(shape))
            size = min(max(_SCORES_AT_ONCE // (widest + 1), 1), 4 * size)


@dataclass(frozen=True, slots=True, eq=False)
class LeafStanding:
    """Holds a leaf's `counted` scenarios, and what turns a summary's value into a score: `× slope + offset`."""

    row: int
    counted: Bools
    slope: float
    offset: float


@dataclass(frozen=True, eq=False)
class Standing:
    """Holds every variant's score at each node under `root`, as `score_tree` would give it on all their evidence."""

    panorama: Panorama
    root: Node
    leaves: Mapping[str, LeafStanding]
    scores: Mapping[str, Floats]
    backdrop: Backdrop

    def shifted(self, rows: Ints, shifts: Mapping[str, Floats]) -> Floats:
        """Return these variants' scores at the root, were their leaves' scores higher by `shifts`."""

        def score(node: Node) -> Floats:
            if node.is_leaf or node.aggregate == POOLED:
                moved = np.mean([shifts[leaf.name] for leaf in node.leaves()], axis=0)
                return np.asarray(self.scores[node.name][rows] + moved)
            return aggregate(node, side_by_side(map(score, node.children)))

        return score(self.root)


@np.errstate(all="ignore")
def standing_of(
    panorama: Panorama,
    tree: Tree,
    *,
    node: str | None = None,
    leaves: Collection[str] | None = None,
    scenario_rule: ScenarioRule = usual_scenarios,
) -> Standing:
    """Score the whole tree, the sub-tree under `node`, or only `leaves` with their paths to its root."""
    root = chosen_root(tree, node, leaves)
    scores, standings, extremes, ends, has = {}, {}, {}, {}, {}
    for leaf in root.leaves():
        cells, name = panorama.cells(leaf), leaf.name
        known = ~np.isnan(cells.score)
        counted = np.asarray(
            scenario_rule(known, cells.tried) if panorama.scenarios[1:] else known.any(axis=0)
        )
        complete = np.asarray(known[:, counted].all(axis=1) & counted.any())
        slope, offset, ends[name] = _scale(leaf, cells, np.outer(complete, counted))
        means = cells.score[:, counted].sum(axis=1) / counted.sum()
        scores[name] = np.where(complete & np.isfinite(means), means * slope + offset, np.nan)
        standings[name] = LeafStanding(panorama.row_of(leaf), counted, slope, offset)
        has[name] = complete | cells.diverged.any(axis=1)
        seen = np.array([np.fmin.reduce(cells.low), np.fmax.reduce(cells.high)]) * slope + offset
        seen = seen.clip(0, 1) if isinstance(leaf.scale, Relative) else seen
        extremes[name] = {panorama.scenarios[s]: (seen[0, s], seen[1, s]) for s in np.flatnonzero(counted)}
    lacking = lacking_of(has)
    root, _ = without_lacking(root, lacking)
    for above in (each for each in reversed(list(root.walk())) if each.children):
        if above.aggregate == POOLED:
            scores[above.name] = _pooled(panorama, above, standings, scores)
        else:
            scores[above.name] = aggregate(above, side_by_side(scores[c.name] for c in above.children))
    backdrop = Backdrop(
        {name: LeafBackdrop(extremes[name], ends[name], bool(lacking[name].any())) for name in standings},
        ranked=int(np.isfinite(scores[root.name]).sum()),
        running=any(gist.running for gist in panorama.gists),
    )
    return Standing(panorama, root, standings, scores, backdrop)


def _scale(leaf: Node, cells: Cells, compared: Bools) -> tuple[float, float, tuple[float, ...]]:
    """Return the slope and offset that finish a leaf's scores, and the raw ends of a relative scale."""
    if not isinstance(leaf.scale, Relative) or not compared.any():
        return 1.0, 0.0, ()
    low, high = float(cells.low[compared].min()), float(cells.high[compared].max())
    ends = (low, high) if leaf.scale.relative == "higher" else (-high, -low)
    return (0.0, 0.5, ends) if low == high else (1 / (high - low), -low / (high - low), ends)


def _pooled(
    panorama: Panorama, node: Node, standings: Mapping[str, LeafStanding], scores: Mapping[str, Floats]
) -> Floats:
    leaves = [standings[leaf.name] for leaf in node.leaves()]
    complete = np.isfinite([scores[leaf.name] for leaf in node.leaves()]).all(axis=0)
    means = np.full(len(panorama.variants), np.nan)
    for alike in panorama.alike(np.flatnonzero(complete).tolist()):
        columns = [panorama.columns[scenario] for scenario, _ in alike.places]
        parts = [alike.scores[:, it.row, it.counted[columns]] * it.slope + it.offset for it in leaves]
        pool = np.sort(np.concatenate(parts, axis=1), axis=1)
        owners, values = np.nonzero(~np.isnan(pool))[0], pool[~np.isnan(pool)]
        iqm = over_runs("iqm", Segments.of(owners), values, np.ones((len(values), 1)))
        means[alike.rows[np.unique(owners)]] = iqm[:, 0]
    return means
