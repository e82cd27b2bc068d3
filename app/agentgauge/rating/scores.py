"""From answers to a criterion's value, a subscale's, and E = Σ W·V."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from statistics import fmean

from agentgauge.rating.answers import Rater, Rating
from agentgauge.rating.rubric import Criterion, Rubric
from agentgauge.records.grouping import grouped

# By criterion key. A criterion that nobody could judge is absent.
Values = dict[str, float]


@dataclass(frozen=True, slots=True)
class RubricScore:
    """The values of the criteria, the subscales and E.

    `e` and its `place` in E's range are None while a criterion that has weight has no value. `bounds` are then the
    lowest and highest E that the `missing` criteria could still bring.
    """

    values: Values
    subscales: dict[str, float]
    e: float | None
    place: float | None
    bounds: tuple[float, float]
    missing: tuple[str, ...]

    @property
    def out_of_100(self) -> float | None:
        return None if self.place is None else 100.0 * self.place


def score(rubric: Rubric, values: Values) -> RubricScore:
    weights, scales = rubric.weights, rubric.scales
    missing = tuple(key for key, weight in weights.items() if weight and key not in values)
    lowest = total(weights, {key: scale.lowest for key, scale in scales.items()} | values)
    highest = total(weights, {key: scale.highest for key, scale in scales.items()} | values)
    subscales = {
        name: total(shares, values)
        for name, criteria in rubric.subscales.items()
        if (shares := subscale_shares(criteria)).keys() <= values.keys()
    }
    e = None if missing else lowest
    return RubricScore(
        values, subscales, e, None if e is None else rubric.place(e), (lowest, highest), missing
    )


def variant_score(rubric: Rubric, ratings: Iterable[Rating]) -> RubricScore:
    """Score a variant from its ratings.

    A criterion's value is the mean over raters of each rater's mean over characters.
    """
    raters = values_by_rater(rubric.scored, ratings)
    return score(rubric, mean_values(mean_values(characters.values()) for characters in raters.values()))


def values_by_rater(
    criteria: Sequence[Criterion], ratings: Iterable[Rating]
) -> dict[Rater, dict[str | None, Values]]:
    """Each rater's values for each character (None is the whole game), averaged over the runs and items rated."""
    given: dict[Rater, dict[str | None, list[Values]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        if values := rating.values(criteria):
            given[rating.rater][rating.character].append(values)
    return {
        rater: {character: mean_values(runs) for character, runs in characters.items()}
        for rater, characters in given.items()
    }


def mean_values(rows: Iterable[Values]) -> Values:
    """Each criterion's mean over the rows that have it."""
    columns = defaultdict(list)
    for row in rows:
        for key, value in row.items():
            columns[key].append(value)
    return {key: fmean(column) for key, column in columns.items()}


def total(weights: Mapping[str, float], values: Mapping[str, float]) -> float:
    # Rounded, so that 0.8 + 1.2 + 2 + 3 + 1.5 is 8.5 for whoever reads the JSON.
    return round(fsum(weight * values[key] for key, weight in weights.items() if weight), 12)


def subscale_shares(criteria: Sequence[Criterion]) -> dict[str, float]:
    """Each criterion's share in its subscale.

    A subscale is the weighted mean of its criteria, or their plain mean if E gives none of them weight.
    """
    whole = fsum(criterion.weight for criterion in criteria)
    if not whole:
        return {criterion.key: 1 / len(criteria) for criterion in criteria}
    return {criterion.key: criterion.weight / whole for criterion in criteria if criterion.weight}


def by_variant(ratings: Iterable[Rating]) -> dict[str, list[Rating]]:
    return grouped(ratings, lambda rating: rating.variant)
