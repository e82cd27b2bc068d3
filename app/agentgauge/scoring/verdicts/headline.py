"""A verdict in a few plain sentences."""

from dataclasses import dataclass

from agentgauge.scoring.results import Verdict
from agentgauge.wording import count, listing, number

_TOO_MANY_RUNS = 10_000
# Nobody will run this many times what they have, so it is no longer advice.
_OUT_OF_REACH = 10
_MOST_CHARACTERS = 120


@dataclass(frozen=True, slots=True)
class Telling:
    """What the sentences need besides the verdict.

    `kind` is what more of would settle a close call (run, rater or repeat), and `have` how many there are.
    They speak of the leader or, if `trailing`, of its only rival; `reason` is that variant's main reading.
    `is_cost` is set where the whole tree takes a higher score here to be worse. `lone` is the kind of unit
    of which a single one, whose noise is unknown, makes the lead clear.
    """

    kind: str
    have: int
    trailing: bool
    reason: str
    is_cost: bool
    lone: str | None


def headline(verdict: Verdict, telling: Telling) -> str:
    sentences = [_finding(verdict, telling), _left_out(verdict), _unscored(verdict)]
    return ("Provisional: " if verdict.provisional else "") + " ".join(filter(None, sentences))


def _finding(verdict: Verdict, telling: Telling) -> str:
    if verdict.outcome == "no_score":
        return _no_score(verdict)
    leader = verdict.variants[0]
    if verdict.outcome == "single":
        span = " (likely {} to {})".format(*map(number, leader.interval)) if leader.interval else ""
        return f"{leader.name} scores {number(leader.score)}{span}, with nothing to compare it with yet."
    if verdict.outcome == "tie":
        tied = listing([leader.name, *(d.second for d in verdict.differences if not d.gap)], 4)
        return f"Too close to call: {tied} have the same score, {number(leader.score)}."
    return _too_close(verdict, telling) if verdict.outcome == "too_close" else _ahead(verdict, telling)


def _too_close(verdict: Verdict, telling: Telling) -> str:
    leader = verdict.variants[0].name
    close = [difference.second for difference in verdict.differences if not difference.clear]
    beaten = [difference.second for difference in verdict.differences if difference.clear]
    lead = f"{close[0]} trails {leader}" if telling.trailing else f"{leader} leads {_few(close)}"
    settled = f" {_few(beaten)} {'are' if beaten[1:] else 'is'} clearly behind." if beaten else ""
    return f"Too close to call: {lead}, but that could be noise. {_more(verdict, telling)}{settled}"


def _ahead(verdict: Verdict, telling: Telling) -> str:
    others = [difference.second for difference in verdict.differences]
    subject, rivals = verdict.variants[0].name, _few(others, "the other {:,} variants")
    if telling.trailing:
        subject, rivals = rivals, subject
    judged, plain = ("is worse", "scores lower") if telling.trailing else ("is better", "scores higher")
    lone = telling.kind if verdict.outcome == "noise_unknown" else telling.lone
    if lone:
        doubt = f"but with only one {lone} to go on there is no telling whether that is noise"
    elif any(variant.interval for variant in verdict.variants):
        doubt = "and that is unlikely to be noise"
    else:
        doubt = f"with no variation seen between {telling.kind}s"
    verb = plain if telling.is_cost or lone else judged
    whose = f" for {others[0]}" if others[1:] else ""
    mostly = "Mostly: " if verdict.nodes[1:] else ""
    return f"{subject} {verb} than {rivals}, {doubt}. {mostly}{telling.reason}{whose}."


def _few(names: list[str], many: str = "{:,} other variants") -> str:
    """Their names where those are few and short, else their number."""
    is_brief = len(names) == 1 or (len(names) < 4 and sum(map(len, names)) <= _MOST_CHARACTERS)
    return listing(names) if is_brief else many.format(len(names))


def _no_score(verdict: Verdict) -> str:
    if not verdict.variants:
        return "There is nothing to score yet."
    closest = min(verdict.variants, key=lambda variant: len(variant.missing))
    if not closest.missing:
        return "No variant has a score: the tree's arithmetic gives none for these values."
    return f"No variant has a score yet. {closest.name} lacks {listing(closest.missing, 4)}."


def _more(verdict: Verdict, telling: Telling) -> str:
    needed, kind = verdict.runs_needed, telling.kind
    if needed is None or needed > _TOO_MANY_RUNS:
        return f"A lead this small would take over {count(_TOO_MANY_RUNS, kind)} each to confirm."
    if needed > _OUT_OF_REACH * telling.have:
        return f"A lead this small would take about {count(needed, kind)} each to confirm."
    return f"Look again once each has {count(needed, kind)}."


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
