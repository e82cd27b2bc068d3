"""A verdict in a few plain sentences."""

from agentgauge.scoring.results import Verdict
from agentgauge.wording import count, listing, number

_TOO_MANY_RUNS = 10_000


def headline(verdict: Verdict, kind: str) -> str:
    """`kind` is what more of would settle a close call: run, rater or repeat."""
    sentences = [_finding(verdict, kind), _left_out(verdict), _unscored(verdict)]
    return ("Provisional: " if verdict.provisional else "") + " ".join(filter(None, sentences))


def _finding(verdict: Verdict, kind: str) -> str:
    if verdict.outcome == "no_score":
        return _no_score(verdict)
    leader = verdict.variants[0]
    if verdict.outcome == "single":
        span = " (likely {} to {})".format(*map(number, leader.interval)) if leader.interval else ""
        return f"{leader.name} scores {number(leader.score)}{span}, with nothing to compare it with yet."
    others = [difference.second for difference in verdict.differences]
    close = [difference for difference in verdict.differences if not difference.clear]
    if verdict.outcome == "tie":
        tied = listing([leader.name, *(d.second for d in close if not d.gap)], 4)
        return f"Too close to call: {tied} have the same score, {number(leader.score)}."
    if verdict.outcome == "too_close":
        rivals = listing((difference.second for difference in close), 3 if len(close) <= 3 else 2)
        return f"Too close to call: {leader.name} leads {rivals}, but that could be noise. {_more(verdict, kind)}"
    beaten = listing(others) if len(others) < 4 else f"the other {len(others):,} variants"
    if verdict.outcome == "noise_unknown":
        doubt = f"but with only one {kind} to go on there is no telling whether that is noise"
        return f"{leader.name} scores higher than {beaten}, {doubt}.{_mostly(verdict)}"
    varied = any(variant.interval for variant in verdict.variants)
    certainty = "and that is unlikely to be noise" if varied else f"with no variation seen between {kind}s"
    return f"{leader.name} is better than {beaten}, {certainty}.{_mostly(verdict)}"


def _no_score(verdict: Verdict) -> str:
    if not verdict.variants:
        return "There is nothing to score yet."
    closest = min(verdict.variants, key=lambda variant: len(variant.missing))
    if not closest.missing:
        return "No variant has a score: the tree's arithmetic gives none for these values."
    return f"No variant has a score yet. {closest.name} lacks {listing(closest.missing, 4)}."


def _mostly(verdict: Verdict) -> str:
    if verdict.gap is None:
        return ""
    largest = max(verdict.gap.parts, key=lambda part: part.part)
    whose = f" for {verdict.gap.second}" if len(verdict.differences) > 1 else ""
    return f" Mostly: {largest.sentence}{whose}."


def _more(verdict: Verdict, kind: str) -> str:
    if verdict.runs_needed is None or verdict.runs_needed > _TOO_MANY_RUNS:
        return f"A lead this small would take over {count(_TOO_MANY_RUNS, kind)} each to confirm."
    return f"Look again once each has {count(verdict.runs_needed, kind)}."


def _left_out(verdict: Verdict) -> str:
    failures = [
        f"{count(runs, f'{fate} run')} of {variant.name}"
        for variant in verdict.variants
        for fate, runs in (("diverged", variant.diverged), ("crashed", variant.crashed))
        if runs
    ]
    return f"This leaves out {listing(failures, 4)}." if failures else ""


def _unscored(verdict: Verdict) -> str:
    waiting = [variant.name for variant in verdict.variants if variant.score is None]
    if not waiting or verdict.outcome == "no_score":
        return ""
    return f"{listing(waiting, 3)} {'has' if len(waiting) == 1 else 'have'} no score yet."
