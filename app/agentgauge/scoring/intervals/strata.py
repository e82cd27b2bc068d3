"""The sets within which units are resampled, and which sets are paired across variants."""

import zlib
from dataclasses import dataclass

import numpy as np

from agentgauge.records.arrays import Ints
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.segments import Segments


@dataclass(frozen=True, slots=True, eq=False)
class Strata:
    """A stratum is the units of one variant and scenario that are linked by the leaves they share.

    Strata of different variants form one `group` when they have the very same seeds or raters; the
    units that are then paired have the same `slot`. `stratum`, `group` and `slot` follow the roster,
    and are -1 for a unit that counts for no leaf. `sizes` and `seeds` follow the groups.
    """

    stratum: Ints
    group: Ints
    slot: Ints
    sizes: Ints
    seeds: list[int]


def stratify(scored: Scored) -> Strata:
    roster = scored.roster
    labels, first_leaf = _linked(scored)
    used = np.flatnonzero(first_leaf >= 0)
    used = used[np.argsort(labels[used], kind="stable")]
    strata = Segments.of(labels[used])
    groups: dict[tuple[object, ...], int] = {}
    group_of = []
    for start, size in zip(strata.starts.tolist(), strata.sizes.tolist(), strict=True):
        members = used[start : start + size]
        units = [roster.units[number] for number in members.tolist()]
        pairings = tuple(unit.pairing for unit in units)
        whose = pairings if None not in pairings and len(set(pairings)) == size else units[0].variant
        key = (size, units[0].kind, units[0].scenario, int(first_leaf[members].min()), whose)
        group_of.append(groups.setdefault(key, len(groups)))
    stratum, group, slot = np.full((3, len(labels)), -1, np.int64)
    stratum[used] = strata.spread(np.arange(len(group_of)))
    group[used] = strata.spread(np.array(group_of, dtype=np.int64))
    sizes = np.array([key[0] for key in groups], dtype=np.int64)
    slot[used] = (np.cumsum(sizes) - sizes)[group[used]] + strata.ranks()
    # Seeded by what a group is, so that other variants coming or going do not move its interval.
    return Strata(stratum, group, slot, sizes, [zlib.crc32(ascii(key).encode()) for key in groups])


def _linked(scored: Scored) -> tuple[Ints, Ints]:
    """Each unit's lowest-numbered fellow, through any chain of shared leaves; and its first leaf."""
    labels = np.arange(len(scored.roster.units))
    first_leaf = np.full(len(labels), -1)
    for place, column in reversed(list(enumerate(scored.leaf_columns))):
        first_leaf[column.units] = place
    settled = False
    while not settled:
        before = labels.copy()
        for column in scored.leaf_columns:
            labels[column.units] = column.cells.spread(column.cells.min(labels[column.units]))
        labels = labels[labels]
        settled = np.array_equal(before, labels)
    return labels, first_leaf
