"""Writes a verdict's headline in a few plain sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentgauge.scoring.results import Verdict
from agentgauge.wording import count, listing, number

_TOO_MANY_RUNS = 10_000
_MOST_CHARACTERS = 120


@dataclass(frozen=True, slots=True)
class HeadlineFacts:
    """Holds what the headline needs besides the verdict.

    `kind` is the unit that more of would settle a close call. They speak of the leader or, if `trailing`, of
    its only rival; `reason` is that variant's main reading. `obstacle` is why a clear lead is no win. It is
    `early` while evidence is `coming`, and `narrowed` where the first two are compared on their shared units
    alone. `varies` is whether any noise was found, and `uncounted` are the scenarios that do not count.
    `undecided` leaves wait for a direction, and `dropped` nodes are optional ones that some variant lacks.
    `rivals` counts the other variants with a score, shown or not.
    """

    kind: str
    rivals: int
    trailing: bool
    reason: str
    obstacle: str
    early: bool
    coming: str
    narrowed: bool
    varies: bool
    uncounted: Sequence[str]
    undecided: Sequence[str]
    dropped: Sequence[str]


def headline(verdict: Verdict, facts: HeadlineFacts) -> str:
    sentences = [_finding(verdict, facts), _left_out(verdict, facts), _unscored(verdict)]
    return ("Provisional: " if verdict.provisional else "") + " ".join(filter(None, sentences))


def _finding(verdict: Verdict, facts: HeadlineFacts) -> str:
    if verdict.outcome == "no_score":
        return _no_score(verdict)
    leader = verdict.variants[0]
    if verdict.outcome == "single":
        span = " (likely {} to {})".format(*map(number, leader.interval)) if leader.interval else ""
        return f"{leader.name} scores {number(leader.score)}{span}, with nothing to compare it with yet."
    if verdict.outcome == "tie":
        tied = listing([leader.name, *(d.second for d in verdict.differences if not d.gap)], 4)
        return f"Too close to call: {tied} have the same score, {number(leader.score)}."
    if verdict.withheld not in (None, "still_running"):
        rivals = _all_rivals(verdict, facts, "{:,} other variants")
        return f"No winner: {leader.name} leads {rivals}, but {facts.obstacle}."
    return _too_close(verdict, facts) if verdict.outcome == "too_close" else _ahead(verdict, facts)


def _too_close(verdict: Verdict, facts: HeadlineFacts) -> str:
    leader = verdict.variants[0].name
    close = [difference.second for difference in verdict.differences if not difference.clear]
    beaten = [difference.second for difference in verdict.differences if difference.clear]
    # A rival that is not shown may belong to either kind.
    is_partial = facts.rivals > len(verdict.differences)
    near, far = (f"{least} " * is_partial + "{:,} other variants" for least in ("at least", "At least"))
    subject, verb, rivals = (
        (close[0], "trails", leader) if facts.trailing else (leader, "leads", _few(close, near))
    )
    settled = f" {_few(beaten, far)} {'are' if beaten[1:] else 'is'} clearly behind." if beaten else ""
    if not verdict.differences[0].gap:
        return f"Too close to call: {leader} and {verdict.differences[0].second} are level{_shared(facts)}."
    if facts.early:
        finding = f"{subject} {verb} so far, against {rivals}, but {facts.coming} and that could be noise."
    else:
        finding = f"Too close to call: {subject} {verb} {rivals}{_shared(facts)}, but that could be noise."
    return f"{finding} {_more(verdict, facts)}{settled}"


def _ahead(verdict: Verdict, facts: HeadlineFacts) -> str:
    others = [difference.second for difference in verdict.differences]
    subject, rivals = verdict.variants[0].name, _all_rivals(verdict, facts, "the other {:,} variants")
    if facts.trailing:
        subject, rivals = rivals, subject
    verb, plain = ("is worse", "is behind") if facts.trailing else ("is better", "is ahead of")
    if verdict.outcome == "noise_unknown":
        doubt = f"with only one {facts.kind} to go on there is no telling whether that is noise"
        finding = f"{plain} {rivals}, but {doubt}"
    elif facts.varies or any(variant.interval for variant in verdict.variants):
        finding = f"{verb} than {rivals}{_shared(facts)}, and that is unlikely to be noise"
    else:
        finding = f"{verb} than {rivals}{_shared(facts)}, with no variation seen between {facts.kind}s"
    whose = f" for {others[0]}" if others[1:] else ""
    mostly = "Mostly: " if verdict.nodes[1:] else ""
    return f"{subject} {finding}. {mostly}{facts.reason}{whose}."


def _shared(facts: HeadlineFacts) -> str:
    things = {"run": "seeds", "rater": "raters and items", "item": "raters and items"}
    return f" on the {things.get(facts.kind, f'{facts.kind}s')} that they share" if facts.narrowed else ""


def _all_rivals(verdict: Verdict, facts: HeadlineFacts, many: str) -> str:
    """Name or count the leader's rivals, shown or not."""
    shown = [difference.second for difference in verdict.differences]
    return many.format(facts.rivals) if facts.rivals > len(shown) else _few(shown, many)


def _few(names: list[str], many: str) -> str:
    """List the names if they are few and short, or else give their number."""
    is_brief = len(names) == 1 or (len(names) < 4 and sum(map(len, names)) <= _MOST_CHARACTERS)
    return listing(names) if is_brief else many.format(len(names))


def _no_score(verdict: Verdict) -> str:
    if not verdict.variants:
        return "There is nothing to score yet."
    if verdict.nodes[1:] and not any(node.weight for node in verdict.nodes[1:]):
        waiting = listing([node.name for node in verdict.nodes[1:]], 4)
        return f"No variant has a score yet, since no metric has a weight. Which way is better for {waiting}?"
    closest = min(verdict.variants, key=lambda variant: len(variant.missing))
    if not closest.missing:
        return "No variant has a score: the tree's arithmetic gives none for these values."
    return f"No variant has a score yet. {closest.name} lacks {listing(closest.missing, 4)}."


def _more(verdict: Verdict, facts: HeadlineFacts) -> str:
    fewest, most = verdict.runs_needed_range or (None, None)
    if fewest is None or fewest > _TOO_MANY_RUNS:
        return f"A lead this small would take over {count(_TOO_MANY_RUNS, facts.kind)} each to confirm."
    if most is None or most > _TOO_MANY_RUNS:
        return f"Telling them apart would take {fewest:,} to over {count(_TOO_MANY_RUNS, facts.kind)} each."
    span = (
        f"about {count(most, facts.kind)}" if fewest == most else f"{fewest:,} to {count(most, facts.kind)}"
    )
    return f"Telling them apart should take {span} each."


def _left_out(verdict: Verdict, facts: HeadlineFacts) -> str:
    spoken_of = verdict.variants[0].name if verdict.withheld == "failed_runs" else None
    parts = [
        f"{count(runs, f'{fate} run')} of {variant.name}"
        for variant in verdict.variants
        for fate, runs in (
            ("diverged", variant.diverged),
            ("crashed", variant.crashed),
            ("blank", variant.blank),
        )
        if runs and variant.name != spoken_of
    ]
    if names := facts.uncounted:
        some = f"the scenario {names[0]}" if len(names) == 1 else f"{len(names):,} scenarios"
        parts.append(f"{some}, which not all variants have")
    if facts.dropped:
        parts.append(f"{listing(facts.dropped, 2)}, which not all variants have")
    left_out = f"This leaves out {listing(parts, 4)}." if parts else ""
    if facts.undecided and verdict.outcome != "no_score":
        verb = "do" if facts.undecided[1:] else "does"
        left_out += f" {listing(facts.undecided, 3)} {verb} not count until you say which way is better."
    return left_out.strip()


def _unscored(verdict: Verdict) -> str:
    waiting = [variant for variant in verdict.variants if variant.score is None]
    if not waiting or verdict.outcome == "no_score":
        return ""
    if not waiting[1:] and waiting[0].lacks_scenarios:
        return f"{waiting[0].name} has no score, as it has no result in {listing(waiting[0].lacks_scenarios, 3)}."
    return f"{listing((variant.name for variant in waiting), 3)} {'have' if waiting[1:] else 'has'} no score yet."
