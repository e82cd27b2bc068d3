"""The variance that is hidden when an answer that was not given is filled in with a mean of the others."""

from dataclasses import dataclass

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.scoring.intervals.student import t_95

# A criterion that few judged is taken to have had up to this many more answers, spread evenly over its scale.
_PRIOR_ANSWERS = 2


@dataclass(frozen=True, slots=True, eq=False)
class Forms:
    """A variant's forms, with a row for each attempt and character.

    `given` is (rows, criteria), and NaN where there is no answer. `totals` are the rows' weighted sums once
    that is filled in, and `shares` their shares in the variant's mean. `raters` and `items` number the rows
    from 0, and `characters` does so for each rater and character together.
    """

    given: Floats
    totals: Floats
    shares: Floats
    raters: Ints
    characters: Ints
    items: Ints


def hidden_variance(forms: Forms, weights: Floats, levels: Floats) -> float:
    """By how much the variance of the variant's mean exceeds what its filled-in totals show.

    This is the clustered variance of a sum of means that each have their own count. An answer's deviation is
    weighted by its share among the answers to its own criterion, and summed within its rater or its item,
    which keeps the covariances between criteria. `levels` has the number of levels of each criterion's scale.
    """
    judged = ~np.isnan(forms.given)
    if judged.all():
        return 0.0
    shares, given = _answer_shares(forms, judged), np.nan_to_num(forms.given)
    deviations = shares * (given - (shares * given).sum(axis=0))
    shown = forms.shares * (forms.totals - forms.shares @ forms.totals)
    raters, items = int(forms.raters.max()) + 1, int(forms.items.max()) + 1

    of_raters = _between_raters(
        _sums(forms.raters, deviations), _sums(forms.raters, judged) > 0, weights, levels
    )
    of_raters -= (_sums(forms.raters, shown) ** 2).sum() * raters / max(raters - 1, 1)
    of_items = _between_items(forms, deviations @ weights) - _between_items(forms, shown)
    # Scoring gives hidden variance the raters' degrees of freedom, so it is widened where items are fewer.
    of_items *= max(float(t_95(max(items - 1, 1)) / t_95(max(raters - 1, 1))), 1.0) ** 2
    return float(max(of_raters, 0.0) + max(of_items, 0.0))


def _answer_shares(forms: Forms, judged: Bools) -> Floats:
    """Each answer's share in its criterion's value, which is a mean over items, characters and raters in turn."""
    items = _sums(forms.characters, judged)
    rater_of_character = np.zeros(len(items), np.int64)
    rater_of_character[forms.characters] = forms.raters
    characters = _sums(rater_of_character, items > 0)
    raters = (characters > 0).sum(axis=0)
    return np.asarray(judged / np.maximum(items[forms.characters] * characters[forms.raters] * raters, 1))


def _between_raters(deviations: Floats, judged: Bools, weights: Floats, levels: Floats) -> float:
    """The variance that the raters bring. `deviations` and `judged` are (raters, criteria).

    Two or three judges often agree by chance. So a criterion's variance is drawn up towards that of evenly
    spread answers, and the more so the more raters skipped it.
    """
    judges = judged.sum(axis=0)
    deviations = deviations * np.sqrt(judges / np.maximum(judges - 1, 1))
    seen, even = judges * (deviations**2).sum(axis=0), (levels**2 - 1) / 12
    prior = _PRIOR_ANSWERS * (1 - judges / len(judged))
    added = np.maximum(even - seen, 0.0) * prior / np.maximum(judges - 1 + prior, 1e-9)
    by_chance = judged @ (weights * np.sqrt(added) / judges)
    return float(((deviations @ weights) ** 2).sum() + (by_chance**2).sum())


def _between_items(forms: Forms, deviations: Floats) -> float:
    """What the items add to the raters' variance, which is the covariance of different raters on one item."""
    items = int(forms.items.max()) + 1
    cells = np.unique(forms.raters * items + forms.items, return_inverse=True)[1]
    shared = (_sums(forms.items, deviations) ** 2).sum() - (_sums(cells, deviations) ** 2).sum()
    return max(float(shared), 0.0) * items / (items - 1) if items > 1 else 0.0


def _sums(labels: Ints, values: np.ndarray) -> Floats:
    sums = np.zeros((labels.max() + 1, *values.shape[1:]))
    np.add.at(sums, labels, values)
    return sums
