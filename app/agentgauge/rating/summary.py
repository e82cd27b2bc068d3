"""All that the Ratings page says: each variant's E, who leads, and where the judges differ."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from agentgauge.rating.agreement import Agreement, Item, agreement, disputes, shared_items
from agentgauge.rating.answers import Rating, same_choice
from agentgauge.rating.headline import headline
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.samples import rating_metric, rating_samples, retired_criteria
from agentgauge.rating.scores import RubricScore, by_variant, variant_score
from agentgauge.records.grouping import grouped
from agentgauge.records.samples import Evidence
from agentgauge.scoring.results import Interval, Verdict
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.scoring.verdicts.verdict import judge
from agentgauge.wording import count, listing, number, quoted

NOTES_SHOWN = 6


@dataclass(frozen=True, slots=True)
class RatedVariant:
    """One variant's ratings in sum.

    `interval` holds E with 95% confidence, taking the raters and the items for samples of all there might be.
    """

    name: str
    raters: int
    score: RubricScore
    interval: Interval | None
    characters: dict[str, RubricScore]
    agreement: Agreement


@dataclass(frozen=True, slots=True)
class Side:
    rater: str
    level: int | float | None
    label: str
    note: str
    lines: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Dispute:
    """A question on which the judges differ.

    `spread` is the mean gap between two judges, as a share of the scale. The best answer comes first.
    """

    variant: str
    character: str | None
    run: str | None
    item: str | None
    criterion: str
    title: str
    spread: float
    sides: tuple[Side, ...]


@dataclass(frozen=True, slots=True)
class Remark:
    rater: str
    variant: str
    title: str
    label: str
    note: str


@dataclass(frozen=True, slots=True)
class RatingSummary:
    """The results under one rubric. `variants` are those with ratings, oldest first. `disputes` has the widest first.

    `design` says what the comparison rests on, such as "2 variants × 6 raters × 10 items".
    """

    headline: str
    design: str
    variants: tuple[RatedVariant, ...]
    agreement: Agreement
    agreement_by_criterion: dict[str, Agreement]
    disputes: tuple[Dispute, ...]
    latest_notes: tuple[Remark, ...]
    warnings: tuple[str, ...]

    def featured(self, most: int) -> list[RatedVariant]:
        """The few to draw, oldest first: the one with the highest E, and the newest."""
        judged = [variant for variant in self.variants if variant.score.values]
        best = max(judged, key=lambda variant: variant.score.place or 0, default=None)
        newest = judged[-most:]
        return newest if best is None or best in newest else [best, *newest[1:]]


def summarise(
    rubric: Rubric, ratings: Sequence[Rating], order: Sequence[str], *, left_out: Collection[str] = ()
) -> RatingSummary:
    """Sum up the ratings under one rubric.

    `ratings` and the names in `order` are oldest first. Variants `left_out` are shown, but never lead.
    """
    groups, items = by_variant(ratings), shared_items(rubric, ratings)
    verdict = _verdict(rubric, ratings, [name for name in order if name in groups and name not in left_out])
    intervals = {variant.name: _clipped(variant.interval, rubric) for variant in verdict.variants}
    items_of = grouped(items, lambda item: item.ratings[0].variant)
    variants = {
        name: RatedVariant(
            name=name,
            raters=len({rating.rater for rating in groups[name]}),
            score=variant_score(rubric, groups[name]),
            interval=intervals.get(name),
            characters=_characters(rubric, groups[name]),
            agreement=agreement(items_of.get(name, [])),
        )
        for name in order
        if name in groups
    }
    scores = {name: variant.score for name, variant in variants.items()}
    one_run = [variant.name for variant in verdict.variants if _is_one_run(groups[variant.name])]
    return RatingSummary(
        headline=headline(rubric, verdict, scores, one_run),
        design=verdict.design,
        variants=tuple(variants.values()),
        agreement=agreement(items),
        agreement_by_criterion={
            key: agreement([item for item in items if item.criterion.key == key]) for key in rubric.scales
        },
        disputes=tuple(map(_dispute, disputes(items))),
        latest_notes=tuple(islice(_remarks(ratings), NOTES_SHOWN)),
        warnings=tuple(_warnings(rubric, ratings, list(variants.values()))),
    )


def _verdict(rubric: Rubric, ratings: Sequence[Rating], variants: Sequence[str]) -> Verdict:
    # The trees' own engine compares E, so that this page and a verdict never contradict each other.
    metric, compared = rating_metric(rubric, "E").name, set(variants)
    samples = rating_samples(rubric, [rating for rating in ratings if rating.variant in compared], {metric})
    return judge(Tree(rubric.name, Node("E", metric=metric)), Evidence(tuple(variants), samples))


def _is_one_run(ratings: Sequence[Rating]) -> bool:
    first = ratings[0]
    same = all((rating.run, rating.item) == (first.run, first.item) for rating in ratings)
    return same and first.run is not None and not first.player


def _clipped(interval: Interval | None, rubric: Rubric) -> Interval | None:
    lowest, highest = rubric.e_range
    return interval and (max(interval[0], lowest), min(interval[1], highest))


def _characters(rubric: Rubric, ratings: Sequence[Rating]) -> dict[str, RubricScore]:
    groups = grouped(ratings, lambda rating: rating.character)
    names = sorted(name for name in groups if name is not None)
    return {name: variant_score(rubric, groups[name]) for name in names}


def _dispute(item: Item) -> Dispute:
    first, key = item.ratings[0], item.criterion.key
    answers = ((rating.rater.name, rating.answers[key]) for rating in item.ratings)
    sides = tuple(Side(rater, a.level, a.label, a.note, a.lines) for rater, a in answers)
    return Dispute(
        first.variant, first.character, first.run, first.item, key, item.criterion.title, item.spread, sides
    )


def _remarks(ratings: Sequence[Rating]) -> Iterator[Remark]:
    for rating in reversed(ratings):
        for answer in rating.answers.values():
            if answer.note:
                yield Remark(
                    rating.rater.name, rating.variant, answer.criterion.title, answer.label, answer.note
                )


def _warnings(rubric: Rubric, ratings: Sequence[Rating], variants: Sequence[RatedVariant]) -> Iterator[str]:
    for variant in variants:
        if variant.score.missing:
            titles = listing((quoted(rubric.criterion(key).title, 50) for key in variant.score.missing), 4)
            low, high = map(number, variant.score.bounds)
            yield f"{variant.name} has no E, since nobody has judged {titles}. It lies from {low} to {high}."
    scales = rubric.scales
    rescaled = [
        key
        for rating in ratings
        for key, answer in rating.answers.items()
        if answer.level is not None and (asked := answer.criterion.scale) and key in scales
        if asked != scales[key]
        if asked.levels != scales[key].levels or same_choice(answer.level, asked, scales[key]) != answer.level
    ]
    if rescaled:
        titles = listing((quoted(rubric.criterion(key).title, 50) for key in dict.fromkeys(rescaled)), 4)
        yield f"Carried over from another scale, by label or by place: {count(len(rescaled), 'answer')} to {titles}."
    if retired := retired_criteria(rubric, ratings):
        titles = listing((quoted(criterion.title, 50) for criterion in retired), 4)
        yield f"This version of the rubric does not score {titles}. Those answers are kept, outside E."
