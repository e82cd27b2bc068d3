"""How far judges agree, and where they do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from agentgauge.rating.answers import Rating
from agentgauge.rating.rubric import Criterion, Rubric

# Krippendorff's own advice: rely on data from 0.8, and draw tentative conclusions from 0.667.
RELIABLE, TENTATIVE = 0.8, 0.667

Reading = Literal["not measurable", "unanimous", "reliable", "tentative", "low"]


@dataclass(frozen=True, slots=True)
class Item:
    """One question on one thing, as two or more judges answered it.

    `places` are their values on a scale from 0 to 1, in the order of `ratings`, best first.
    """

    criterion: Criterion
    ratings: tuple[Rating, ...]
    places: tuple[float, ...]

    @property
    def spread(self) -> float:
        """The mean gap between two of the judges, as a share of the scale."""
        n = len(self.places)
        return sum((n - 1 - 2 * rank) * place for rank, place in enumerate(self.places)) / _pairs(n)


@dataclass(frozen=True, slots=True)
class Agreement:
    """How far the judges agree.

    `alpha` is Krippendorff's ordinal α. `same` is the share of pairs of answers that are equal.
    """

    reading: Reading
    alpha: float | None
    same: float | None
    items: int


def shared_items(rubric: Rubric, ratings: Iterable[Rating]) -> list[Item]:
    """Every question that several judges answered on the same variant, character, run and item."""
    criteria, scales = rubric.scored, rubric.scales
    given: dict[tuple[object, str], list[tuple[float, Rating]]] = defaultdict(list)
    for rating in ratings:
        if not rating.player:
            for key, value in rating.values(criteria).items():
                place = round(scales[key].place(value), 9)
                given[rating.subject, key].append((place, rating))
    items = []
    for (_, key), answers in given.items():
        if len(answers) > 1:
            places, judged = zip(*sorted(answers, key=lambda answer: -answer[0]), strict=True)
            items.append(Item(rubric.criterion(key), judged, places))
    return items


def agreement(items: Sequence[Item]) -> Agreement:
    if not items:
        return Agreement("not measurable", None, None, 0)
    equal = sum(_pairs(n) for item in items for n in Counter(item.places).values())
    same = equal / sum(_pairs(len(item.places)) for item in items)
    # On a single item, observed and expected disagreement are the same thing, and α is always 0.
    alpha = ordinal_alpha(item.places for item in items) if len(items) > 1 else None
    return Agreement(_reading(alpha, same), alpha, same, len(items))


def disputes(items: Iterable[Item]) -> list[Item]:
    """The items on which judges differ: the widest gaps first, and among equals the weightier criterion."""
    split = [item for item in items if item.places[0] != item.places[-1]]
    return sorted(split, key=lambda item: (-round(item.spread, 9), -item.criterion.weight))


def _reading(alpha: float | None, same: float) -> Reading:
    if same == 1:
        return "unanimous"
    if alpha is None:
        return "not measurable"
    return "reliable" if alpha >= RELIABLE else "tentative" if alpha >= TENTATIVE else "low"


def _pairs(n: int) -> int:
    return n * (n - 1) // 2


def ordinal_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """Compute Krippendorff's ordinal α: one less the observed disagreement over that expected by chance.

    `units` holds, for each thing rated, the values that its raters gave. None where α has no value: nothing was
    rated twice, or all values are the same.
    """
    pairable = [unit for unit in units if len(unit) > 1]
    values = [value for unit in pairable for value in unit]
    _, codes, totals = np.unique(values, return_inverse=True, return_counts=True)
    if len(totals) < 2:
        return None
    sizes = np.array([len(unit) for unit in pairable])
    owners = np.repeat(np.arange(len(pairable)), sizes)
    # Two levels lie as far apart as the number of answers between their mid-ranks.
    ranks = (np.cumsum(totals) - totals / 2)[codes]
    # The mean squared distance between two of a set's values is twice its variance, so no pair need be formed.
    squares = np.bincount(owners, np.square(ranks - (np.bincount(owners, ranks) / sizes)[owners]))
    observed = (squares / (sizes - 1)) @ sizes / len(ranks)
    return float(1 - observed / ranks.var(ddof=1))
