"""Works out the noise of a linear node exactly, as resampling its units would after endless draws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.design.design import UNCROSSED, Design
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.segments import Segments

# What an entry of a spread stands for. The variance is that of the units, plus any by which that of the
# crossing units exceeds that of the residuals, which both of the others hold (Cornfield and Tukey, 1956).
UNIT, CROSSING, RESIDUAL = range(3)
_ROLES = 3
# Leaves that cancel each other leave rounding behind, which is not variation.
_CANCELLED = 1e-20
_FEWEST_RESIDUAL_FREEDOM = 3
_CENTRINGS = 8


@dataclass(frozen=True, slots=True, eq=False)
class Spread:
    """Holds each source's part in a variant's variance, by variant and then by source.

    A *source* is a unit's number × 3 + its role. `deviation` is summed over the leaves and scenarios before
    it is squared, so all that one unit did stays correlated. `unseen` is variance that the units cannot show.
    `own` sums the separate variances, and `thin` the same over their degrees of freedom + 2: their ratio
    says how well the variance is known.
    """

    variants: Ints
    sources: Ints
    deviation: Floats
    unseen: Floats
    own: Floats
    thin: Floats

    @property
    def roles(self) -> Ints:
        return self.sources % _ROLES

    def take(self, part: slice | np.ndarray) -> "Spread":
        fields = (self.variants, self.sources, self.deviation, self.unseen, self.own, self.thin)
        return Spread(*(field[part] for field in fields))  # type: ignore[arg-type]

    def of_variant(self, variant: int) -> "Spread":
        return self.take(slice(*np.searchsorted(self.variants, (variant, variant + 1))))

    def less(self, other: "Spread") -> "Spread":
        """Return the spread of one variant's score less another's. What a shared unit did to both cancels."""
        sides = [replace(side, variants=np.zeros_like(side.variants)) for side in (self, other)]
        return added(sides, np.array([1.0, -1.0]))

    def pooled(self, strata: Ints, owners: Ints, width: int) -> tuple[Floats, Floats]:
        """Return the variance and its degrees of freedom for each of `width` owners, from each entry's labels.

        The degrees of freedom are Σ(n − 1) over the strata, and fewer where one stratum holds most of the
        variance (Welch, 1947): three raters beside a hundred runs are still only three raters.
        """
        _, firsts, labels = np.unique(strata * width + owners, return_index=True, return_inverse=True)
        squares, is_residual = self.deviation**2 + self.unseen, self.roles == RESIDUAL
        gross, residual, own, thin = (
            np.bincount(labels, part).astype(np.float64)
            for part in (squares * ~is_residual, squares * is_residual, self.own, self.thin)
        )
        gross = np.where(gross <= _CANCELLED * own, 0.0, gross)
        inverse = np.where(own > 0, thin / own, 0.5)
        owner = owners[firsts]
        total = np.bincount(owner, np.maximum(gross - residual, 0.0), width).astype(np.float64)
        welch = 1 / np.bincount(owner, (gross / total[owner]) ** 2 * inverse, width) - 2
        return total, np.fmax(np.fmin(welch, np.bincount(owner, 1 / inverse - 2, width)), 1.0)


def source_of(units: Ints, role: int = UNIT) -> Ints:
    return units * _ROLES + role


def unit_and_role(sources: Ints) -> tuple[Ints, Ints]:
    return np.divmod(sources, _ROLES)


def added(spreads: Sequence[Spread], factors: Floats) -> Spread:
    """Return the spread of a weighted sum."""

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(spread, name) for spread in spreads])

    width = int(joined("sources").max(initial=0)) + 1
    keys, labels = np.unique(joined("variants") * width + joined("sources"), return_inverse=True)
    each = np.repeat(factors, [len(spread.sources) for spread in spreads])

    def summed(name: str, power: int) -> Floats:
        return np.bincount(labels, joined(name) * each**power).astype(np.float64)

    parts = summed("deviation", 1), summed("unseen", 2), summed("own", 2), summed("thin", 2)
    return Spread(keys // width, keys % width, *parts)


def leaf_spread(column: Column) -> tuple[Spread, Ints]:
    """Return the spread of a leaf's mean, and (2, links): pairs of sources that were centred together."""
    design, across = column.design, column.across
    parts = [_within_cells(column)]
    if across.any():
        parts = [_without(parts[0], ~across[parts[0][0].variants]), _across_scenarios(column)]
    if (design.crossing[column.attempts] != UNCROSSED).any():
        parts += _crossed(column)
    links = np.concatenate([np.stack([spread.sources, anchors]) for spread, anchors in parts], axis=1)
    return added([spread for spread, _ in parts], np.ones(len(parts))), links


# Entries, each with a source that it was centred with.
_Part = tuple[Spread, Ints]


def _without(part: _Part, kept: np.ndarray) -> _Part:
    return part[0].take(kept), part[1][kept]


def _entries(
    variants: Ints, sources: Ints, deviation: Floats, n: Ints, unseen: Floats | float = 0.0
) -> Spread:
    """Make a spread's entries. `n` is how many were centred together with each."""
    own = deviation**2 + unseen
    return Spread(variants, sources, deviation, np.zeros(len(own)) + unseen, own, own / (n + 1))


def _within_cells(column: Column) -> _Part:
    cells, scenarios = column.cells, len(column.scenarios)
    n, sources = cells.spread(cells.sizes), source_of(column.units)
    centred = column.group_scores - cells.spread(cells.mean(column.group_scores))
    deviation = centred / (scenarios * np.sqrt(n * np.maximum(n - 1, 1)))
    variants = column.design.variant[column.firsts]
    unseen = _filled_in(column) / (scenarios * n) ** 2
    if (cells.sizes == 1).any():
        # A scenario's only run is taken to vary as the variant's other scenarios do.
        usual = np.bincount(variants, centred**2, len(column.spare)) / np.maximum(column.spare, 1)
        unseen += np.where(n == 1, usual[variants], 0.0) / scenarios**2
    return _entries(variants, sources, deviation, n, unseen), cells.spread(sources[cells.starts])


def _filled_in(column: Column) -> Floats:
    """By group, return the variance of its score that was hidden by filling in part of a value from others."""
    measured = column.binding.measured
    if column.kind != "rater" or not any(sample.unseen for sample in measured.samples):
        return np.zeros(len(column.firsts))
    unseen = np.array([sample.unseen for sample in measured.samples])
    own = unseen[np.searchsorted(measured.attempts, column.attempts)]
    return np.asarray(steepness(column) ** 2 * column.groups.sum(own) / column.groups.sizes**2)


def steepness(column: Column) -> float:
    """Return how much score one point of the raw value is worth, over the values seen."""
    raws = float(np.ptp(column.raw)) if len(column.raw) else 0.0
    return float(np.ptp(column.scores)) / raws if raws else 1.0


def _across_scenarios(column: Column) -> _Part:
    design, many = column.design, len(column.scenarios)
    firsts = column.firsts[column.cells.starts]
    variants, sources = design.variant[firsts], source_of(design.scenario_unit(design.scenario[firsts]))
    own = Segments.of(variants)
    deviation = (column.cell_scores - own.spread(own.mean(column.cell_scores))) / np.sqrt(many * (many - 1))
    part = _entries(variants, sources, deviation, own.spread(own.sizes)), own.spread(sources[own.starts])
    return _without(part, column.across[variants])


def _crossed(column: Column) -> list[_Part]:
    """Return the crossing units' entries and the residuals', for the variants that have several crossing units."""
    design, groups, cells = column.design, column.groups, column.cells
    variants, crossing = design.variant[column.attempts], design.crossing[column.attempts]
    meetings = design.meetings[column.attempts]
    weights = groups.spread(1 / (len(column.scenarios) * cells.spread(cells.sizes) * groups.sizes))
    centred = column.scores - groups.spread(cells.spread(cells.mean(column.group_scores)))
    levels, n_levels = _numbered(design, variants, crossing)
    n_meetings = _numbered(design, variants, meetings)[1]
    freedom = n_meetings - design.tally(column.firsts)[variants] - n_levels + 1
    # Where one kind of unit lies within the other there are no residuals apart from the finer kind's own
    # deviations, and taking those leaves the larger of the two variances.
    crosses = freedom >= _FEWEST_RESIDUAL_FREEDOM
    residuals = np.where(crosses, _residuals(centred, groups, levels), centred)
    residuals *= np.sqrt(n_meetings / np.where(crosses, freedom, np.maximum(n_meetings - 1, 1)))
    deviation = weights * centred * np.sqrt(n_levels / np.maximum(n_levels - 1, 1))
    sources, own = source_of(crossing, CROSSING), Segments.of(variants)
    anchors, blank = own.spread(sources[own.starts]), np.zeros(len(sources))
    parts = (
        _entries(variants, sources, deviation, n_levels),
        Spread(variants, source_of(meetings, RESIDUAL), weights * residuals, blank, blank, blank),
    )
    return [_without((part, anchors), n_levels > 1) for part in parts]


def _numbered(design: Design, variants: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """For each element, return a number for its variant and label together, and how many labels its variant has."""
    width = int(labels.max()) + 1
    distinct, numbers = np.unique(variants * width + labels, return_inverse=True)
    return numbers, np.bincount(distinct // width, minlength=len(design.variants))[variants]


def _residuals(values: Floats, groups: Segments, levels: Ints) -> Floats:
    """Return what is left once each group's and each level's mean is taken out, in turns where they cross unevenly."""
    sizes = np.bincount(levels)
    for _ in range(_CENTRINGS):
        values = values - groups.spread(groups.sum(values) / groups.sizes)
        values = values - (np.bincount(levels, values) / sizes)[levels]
    return values
