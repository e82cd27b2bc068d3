"""The Ratings page's first sentences. How sure a lead is comes from the verdict alone."""

import math
from collections.abc import Mapping, Sequence

from agentgauge.rating.rubric import Rubric
from agentgauge.rating.scores import RubricScore
from agentgauge.scoring.results import Verdict
from agentgauge.wording import listing, number, percent, quoted


def headline(
    rubric: Rubric, verdict: Verdict, scores: Mapping[str, RubricScore], one_run: Sequence[str] = ()
) -> str:
    """Say which variant leads, and how surely.

    `verdict` compares E, and `scores` has each rated variant's. Of those in `one_run`, a single run was rated.
    """
    if not scores:
        return "Nobody has rated a variant yet."
    if verdict.outcome == "no_score":
        return "No variant has an E to compare yet."
    # The verdict's own words say what stands in the way, and whether more raters or more items would settle it.
    if verdict.outcome == "too_close" or verdict.withheld:
        return verdict.headline
    sentences = [_finding(rubric, verdict, scores)]
    if verdict.winner is not None and one_run:
        sentences.append(f"It holds only for the one rated run of {listing(one_run, 3)}: others may differ.")
    if lacking := [variant.name for variant in verdict.variants if variant.score is None]:
        sentences.append(f"{listing(lacking, 3)} {'have' if lacking[1:] else 'has'} no E yet.")
    return " ".join(sentences)


def _finding(rubric: Rubric, verdict: Verdict, scores: Mapping[str, RubricScore]) -> str:
    leader = verdict.variants[0].name
    own = scores[leader]
    e = f"E = {number(own.e)}, {percent(own.place)} of the way from worst to best"
    if verdict.outcome == "single":
        return f"{leader} has {e}.{_weakest(rubric, own)}"
    second, gap = verdict.variants[1].name, verdict.differences[0].gap
    if verdict.outcome == "tie":
        return f"{leader} and {second} are rated alike: {e}."
    other, certainty = scores[second], _certainty(verdict)
    both = f"E = {number(own.e)} ({percent(own.place)}) against {number(other.e)}"
    if math.isclose(gap, (own.e or 0) - (other.e or 0), abs_tol=1e-9):
        why = f"mostly through {_widest(rubric, own, other)}"
        return f"{leader} is rated highest, with {both} for {second}, {why}. {certainty}"
    # Scoring has set aside the raters who saw only one of the two, since they may be harsher or kinder.
    lead = f"Where both were rated, {leader} is {number(gap)} above {second}."
    return f"{lead} {certainty} Over all ratings, it has {both}."


def _certainty(verdict: Verdict) -> str:
    if verdict.winner is not None:
        return "That is unlikely to be noise."
    unknown = [difference.second for difference in verdict.differences if not difference.clear]
    what = "that" if verdict.variants[1].name in unknown else f"its lead over {listing(unknown, 3)}"
    return f"It takes more than one rater to tell whether {what} is noise."


def _weakest(rubric: Rubric, score: RubricScore) -> str:
    scales = rubric.scales
    places = {key: scales[key].place(value) for key, value in score.values.items()}
    worst = min(places.values())
    weakest = [quoted(rubric.criterion(key).title, 50) for key, place in places.items() if place == worst]
    return f" It is weakest in {listing(weakest)}." if len(weakest) < min(3, len(places)) else ""


def _widest(rubric: Rubric, first: RubricScore, second: RubricScore) -> str:
    weighted = [criterion for criterion in rubric.scored if criterion.weight]
    widest = max(weighted, key=lambda c: c.weight * (first.values[c.key] - second.values[c.key]))
    return quoted(widest.title, 50)
