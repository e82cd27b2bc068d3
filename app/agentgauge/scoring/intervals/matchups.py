"""Compares two variants on the seeds, tasks or raters that both have."""

from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.arrays import Bools, Ints
from agentgauge.scoring.intervals.contrasts import Contrast, contrast
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored

_FEWEST_TASKS = 5


@dataclass(frozen=True, slots=True, eq=False)
class Matchup:
    """Holds the first variant's score less the second's at the root, and the noise of the scores that it is between.

    Where it is `narrowed`, those are scores on the shared units alone, and differ from the variants' own.
    """

    noise: Noise
    contrast: Contrast
    narrowed: bool


def matchup(noise: Noise, first: int, second: int) -> Matchup:
    scored = on_shared_units(noise.scored, first, second)
    narrowed = scored is not noise.scored
    noise = Noise(scored) if narrowed else noise
    return Matchup(noise, contrast(noise, scored.root, first, second), narrowed)


def on_shared_units(scored: Scored, first: int, second: int) -> Scored:
    """Score the tree so that two variants that are nearly paired are wholly paired, or else return it as it is.

    Lacking a hard seed or task would otherwise lift a score, and bury a paired gap in the units' spread.
    """
    narrowed = {
        column.leaf.name: shared
        for column in scored.leaf_columns
        if (shared := _shared(_on_shared_items(column, first, second), first, second)) is not column
    }
    if not narrowed:
        return scored
    columns = [narrowed.get(column.leaf.name, column) for column in scored.leaf_columns]
    if not any(node.aggregate == "topsis" for node in scored.nodes):
        columns = [c.only(np.isin(c.design.variant[c.attempts], (first, second))) for c in columns]
    return scored.with_columns(columns)


def _on_shared_items(column: Column, first: int, second: int) -> Column:
    """Drop the rated items that only one of the two variants has, where they share most."""
    if column.kind != "rater":
        return column
    variants, items = column.design.variant[column.attempts], column.design.crossing[column.attempts]
    own, other = (np.unique(items[variants == variant]) for variant in (first, second))
    shared = np.intersect1d(own, other, assume_unique=True)
    if 2 * len(shared) <= max(min(len(own), len(other)), 2) or len(shared) == len(own) == len(other):
        return column
    return column.only(np.isin(items, shared) | ~np.isin(variants, (first, second)))


def _shared(column: Column, first: int, second: int) -> Column:
    design = column.design
    if column.across[first] or column.across[second]:
        both = column.across[first] and column.across[second]
        return column if both or min(column.spare[[first, second]]) < 0 else replace(column, all_across=True)
    own, other = column.places_of(first), column.places_of(second)
    if (len(own) == len(other) and (own == other).all()) or not len(own) or not len(other):
        return column
    shared = np.intersect1d(own, other, assume_unique=True)
    # One seed is as good as another, but whoever chose other tasks may well have chosen easier ones.
    are_tasks = np.count_nonzero(design.is_task[shared % len(design.labels)]) >= _FEWEST_TASKS
    if not (are_tasks or 2 * len(shared) > min(len(own), len(other))) or len(shared) <= len(column.scenarios):
        return column
    return column.only(
        ~_unshared(column, shared) | ~np.isin(design.variant[column.attempts], (first, second))
    )


def _unshared(column: Column, shared: Ints) -> Bools:
    """Return the attempts outside the shared places, but for the scenarios in which nothing is shared."""
    design, attempts = column.design, column.attempts
    has_shared = np.isin(design.scenario[attempts], shared // len(design.labels))
    return np.asarray(has_shared & ~np.isin(design.place(attempts), shared))
