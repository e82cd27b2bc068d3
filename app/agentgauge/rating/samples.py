"""Ratings as scoring sees them: an attempt is one rater's answers on one item, and characters are its agents."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

import numpy as np

from agentgauge.rating.answers import Rater, Rating
from agentgauge.rating.filling import Forms, hidden_variance
from agentgauge.rating.rubric import Criterion, Rubric, Scale, key_from
from agentgauge.rating.scores import Values, by_variant, mean_values, subscale_shares, total, values_by_rater
from agentgauge.records.arrays import Ints
from agentgauge.records.samples import Reduction, Samples, Unit
from agentgauge.records.series import Metric


def rating_metric(rubric: Rubric, key: str) -> Metric:
    """Name a rating's metric. `key` is a criterion's, a subscale's, or `E`."""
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

    An answer that was not given is filled in with the rater's own mean for it, or else the other raters'.
    So the mean over a rater's items and then over raters is exactly the variant's E, and nobody's remaining
    answers are thrown away. The variance that this hides goes with the samples as `unseen`, and so does that
    of answers carried over from another scale.
    """
    criteria = [*rubric.scored, *retired_criteria(rubric, ratings)]
    scales = {criterion.key: criterion.scale for criterion in criteria if criterion.scale}
    errors = rescaling_errors(scales, ratings)
    sums = {criterion.key: {criterion.key: 1.0} for criterion in criteria}
    sums |= {key_from(name): subscale_shares(members) for name, members in rubric.subscales.items()}
    sums["E"] = {key: weight for key, weight in rubric.weights.items() if weight}
    metrics = {k: m for k, m in rating_metrics(rubric, ratings).items() if wanted is None or m.name in wanted}
    samples = []
    for variant, its_ratings in by_variant(ratings).items():
        panel = _Panel.of(criteria, its_ratings)
        for key, metric in metrics.items():
            if sums[key].keys() <= panel.overall.keys():
                samples += _samples(panel, metric, sums[key], scales, errors[variant])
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


def _attempt(rating: Rating) -> Unit:
    """The attempt that a rating belongs to.

    A run is an item as well, which two variants share only where their runs played the same task or seed. A
    player's run is theirs alone, so it is no item: another player's "session 1" was another session.
    """
    rater = rating.rater
    own_run = repr((rating.variant, rating.run)) if rating.run and not rating.player else None
    subject = [part for part in (rating.item, rating.run) if part]
    return Unit(
        rating.variant,
        "rater",
        repr((rater.key, rating.item, rating.run)) if subject else rater.key,
        " · ".join([rater.name, *subject]),
        pairing=f"rater:{rater.key}",
        task=rating.item or rating.played or own_run,
    )


# By attempt and character.
_Grid = dict[tuple[Unit, str | None], Values]


@dataclass(frozen=True, slots=True)
class _Panel:
    """One variant's answers by rater. `usual` has what fills a gap in a rater's answers on a character."""

    grids: Mapping[Rater, _Grid]
    usual: Mapping[tuple[Rater, str | None], Values]
    overall: Values

    @classmethod
    def of(cls, criteria: Sequence[Criterion], ratings: Sequence[Rating]) -> "_Panel":
        grids: dict[Rater, _Grid] = defaultdict(dict)
        for rating in ratings:
            grids[rating.rater][_attempt(rating), rating.character] = rating.values(criteria)
        means = values_by_rater(criteria, ratings)
        own = {rater: mean_values(characters.values()) for rater, characters in means.items()}
        overall = mean_values(own.values())
        usual = {
            (rater, character): overall | own[rater] | values
            for rater, characters in means.items()
            for character, values in characters.items()
        }
        return cls(grids, usual, overall)


def _samples(
    panel: _Panel,
    metric: Metric,
    weights: Mapping[str, float],
    scales: Mapping[str, Scale],
    errors: Mapping[str, float],
) -> list[Samples]:
    """One variant's samples of a weighted sum of criteria. `errors` are the variant's `rescaling_errors`."""
    values: dict[Unit, dict[str | None, float]] = defaultdict(dict)
    rows = []
    for rater, grid in panel.grids.items():
        answered = {place: given for place, given in grid.items() if any(key in given for key in weights)}
        for (attempt, character), given in _evened(answered).items():
            usual = panel.usual[rater, character]
            values[attempt][character] = total(weights, {key: given.get(key, usual[key]) for key in weights})
            rows.append((attempt, character, [given.get(key, np.nan) for key in weights]))
    attempts = Counter(attempt.pairing for attempt in values)
    shares = {attempt: 1 / (len(attempts) * attempts[attempt.pairing]) for attempt in values}
    forms = Forms(
        given=np.array([given for _, _, given in rows]),
        totals=np.array([values[attempt][character] for attempt, character, _ in rows]),
        shares=np.array([shares[attempt] / len(values[attempt]) for attempt, _, _ in rows]),
        raters=_numbered(attempt.pairing for attempt, _, _ in rows),
        characters=_numbered((attempt.pairing, character) for attempt, character, _ in rows),
        items=_numbered(attempt.task for attempt, _, _ in rows),
    )
    levels = np.array([len(scales[key].levels) for key in weights])
    hidden = hidden_variance(forms, np.array([*weights.values()]), levels)
    hidden += sum(weight * errors.get(key, 0.0) for key, weight in weights.items()) ** 2
    # Scoring sums share² × unseen, and the shares sum to 1.
    return [Samples(each, metric, Reduction.of(values[each]), hidden / shares[each]) for each in values]


def _evened(grid: _Grid) -> _Grid:
    """A rater's grid, completed with blanks unless it already gives each character an equal say.

    Scoring averages over characters and then over attempts, and E the other way round. This makes them agree.
    """
    by_attempt, by_character = Counter(a for a, _ in grid), Counter(c for _, c in grid)
    if all(len(by_attempt) * by_attempt[a] == len(by_character) * by_character[c] for a, c in grid):
        return grid
    return {place: grid.get(place, {}) for place in product(by_attempt, by_character)}


def _numbered(labels: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.int64)


def rescaling_errors(scales: Mapping[str, Scale], ratings: Sequence[Rating]) -> dict[str, dict[str, float]]:
    """By variant and criterion, the standard error that carried-over answers add to the criterion's value.

    A change of scale may shift every answer the same way, so more raters do not average it out. The shift is
    taken to be within half a step of the coarser scale, which counts as two standard errors. A criterion
    that was only ever answered on one scale shifts all variants alike, and has no such error.
    """
    asked: dict[str, dict[str, list[range]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        for key, answer in rating.answers.items():
            if key in scales and answer.level is not None and answer.criterion.scale:
                asked[key][rating.variant].append(answer.criterion.scale.levels)
    errors: dict[str, dict[str, float]] = {rating.variant: {} for rating in ratings}
    for key, variants in asked.items():
        if len({len(levels) for given in variants.values() for levels in given}) > 1:
            for variant, given in variants.items():
                errors[variant][key] = fmean(_error(len(then), len(scales[key].levels)) for then in given)
    return errors


def _error(levels_then: int, levels_now: int) -> float:
    step = (levels_now - 1) / (min(levels_then, levels_now) - 1)
    return 0.0 if levels_then == levels_now else step / 4
