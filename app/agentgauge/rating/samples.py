"""Ratings as scoring sees them: the rater is the unit, and characters are its agents."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from agentgauge.rating.answers import Rating
from agentgauge.rating.rubric import Criterion, Rubric, key_from
from agentgauge.rating.scores import Values, by_variant, mean_values, subscale_shares, total, values_by_rater
from agentgauge.records.samples import Reduction, Samples, Unit
from agentgauge.records.series import Metric


def rating_metric(rubric: Rubric, key: str) -> Metric:
    """`key` is a criterion's, a subscale's, or `E`."""
    return Metric(f"rating.{rubric.key}.{key}", source="rating")


def rating_metrics(rubric: Rubric, ratings: Sequence[Rating]) -> dict[str, Metric]:
    """By key: E, the subscales and the criteria, including those since removed from the rubric."""
    criteria = (*rubric.scored, *retired_criteria(rubric, ratings))
    keys = ("E", *map(key_from, rubric.subscales), *(criterion.key for criterion in criteria))
    return {key: rating_metric(rubric, key) for key in keys}


def rating_samples(
    rubric: Rubric, ratings: Sequence[Rating], wanted: Collection[str] | None = None
) -> list[Samples]:
    """The samples of all `rating_metrics`, or of those whose names are `wanted`.

    Where a rater could not judge a criterion, that rater's E takes the other raters' mean for it. So the
    mean of the raters' E is exactly the variant's E, and nobody's remaining answers are thrown away.
    """
    criteria = [*rubric.scored, *retired_criteria(rubric, ratings)]
    totals = {key_from(name): subscale_shares(members) for name, members in rubric.subscales.items()}
    totals["E"] = {key: weight for key, weight in rubric.weights.items() if weight}
    metrics = rating_metrics(rubric, ratings)
    samples = []
    for variant, its_ratings in by_variant(ratings).items():
        raters = values_by_rater(criteria, its_ratings)
        overall = mean_values(mean_values(characters.values()) for characters in raters.values())
        for rater, characters in raters.items():
            unit = Unit(variant, "rater", rater.key, rater.name, pairing=f"rater:{rater.key}")
            for key, values in _rater_values(characters, totals, overall).items():
                if wanted is None or metrics[key].name in wanted:
                    samples.append(Samples(unit, metrics[key], Reduction.of(values)))
    return samples


def retired_criteria(rubric: Rubric, ratings: Iterable[Rating]) -> list[Criterion]:
    """The criteria that were given a level, but have no scale in this version of the rubric."""
    current = rubric.scales
    retired = {
        key: answer.criterion
        for rating in ratings
        for key, answer in rating.answers.items()
        if key not in current and answer.level is not None
    }
    return list(retired.values())


def _rater_values(
    characters: Mapping[str | None, Values], totals: Mapping[str, Mapping[str, float]], overall: Values
) -> dict[str, dict[str | None, float]]:
    """By metric key, then by character."""
    own = mean_values(characters.values())
    found = {key: {name: given[key] for name, given in characters.items() if key in given} for key in own}
    for key, weights in totals.items():
        if weights.keys() <= overall.keys() and not weights.keys().isdisjoint(own):
            found[key] = {name: total(weights, overall | own | given) for name, given in characters.items()}
    return found
