"""Says in plain words which ranges to buy."""

from collections.abc import Sequence

from agentgauge.anytime.analyses import answers, cheapest
from agentgauge.anytime.analyses.cheapest import RangeChoice
from agentgauge.anytime.analyses.surface import Surface, by_size
from agentgauge.anytime.plan import HeatmapPlan
from agentgauge.anytime.world import MODE_TITLES, POLICY_MODES
from agentgauge.wording import count, number

COLUMNS = ("Mode", "Sensor range", "Radio range", "Cost", "Score", "95% interval")


def opening(surfaces: Sequence[Surface]) -> str:
    """Return what a sweep says first: with a target, the cheapest ranges for its first side and group."""
    if surfaces[0].panel.plan.target_score is None:
        return answers.headline(surfaces)
    return sentence(by_size(surfaces)[0])


def sentence(surfaces: Sequence[Surface]) -> str:
    """Name the cheapest ranges for the heatmaps of one side and group, and how sure that is. A policy comes first."""
    ready = contenders(surfaces)
    if not ready:
        return answers.NOTHING_YET
    own = _own(ready)
    built_in = [each for each in ready if each not in own]
    if not own:
        return _verdict(built_in) + _without_oracle(built_in)
    return f"{_verdict(own)} {_rivals(built_in)}" if built_in else _verdict(own)


def best(surfaces: Sequence[Surface]) -> tuple[Surface, RangeChoice] | None:
    """Return the choice that `sentence` names, if any."""
    ready = contenders(surfaces)
    return next(iter(cheapest.ranked(_own(ready) or ready)), None)


def rows(surfaces: Sequence[Surface]) -> list[tuple[object, ...]]:
    """Return rows under COLUMNS: each mode's cheapest ranges, cheapest first, and then the modes that have none."""
    ready = contenders(surfaces)
    found = {
        surface: (
            str(choice.observation) if surface.panel.sees else "none",
            str(choice.communication) if surface.panel.talks else "none",
            number(choice.cost, 4),
            f"{choice.score:z.3f}",
            _interval(choice),
        )
        for surface, choice in cheapest.ranked(ready)
    }
    for surface in sorted(ready, key=lambda each: -each.score.max()):
        found.setdefault(surface, ("–", "–", "–", f"{surface.score.max():z.3f} at best", "–"))
    return [
        (_way(surface.panel).capitalize() + answers.size_note(surface.panel), *row)
        for surface, row in found.items()
    ]


def contenders(surfaces: Sequence[Surface]) -> list[Surface]:
    """Return the complete heatmaps that have ranges to buy. The oracle and random moves are only yardsticks."""
    ready = [each for each in surfaces if each.complete]
    return [each for each in ready if each.panel.sees] or ready


def _own(surfaces: Sequence[Surface]) -> list[Surface]:
    return [each for each in surfaces if each.panel.mode in POLICY_MODES]


def _verdict(surfaces: Sequence[Surface]) -> str:
    if (found := best(surfaces)) is None:
        return _out_of_reach(surfaces)
    surface, choice = found
    panel, doubts = surface.panel, cheapest.open_questions(surfaces, choice.cost)
    way, whose = ("with the policy is", " for it") if _own([surface]) else (f"is {_way(panel)}, with", "")
    rest = (
        f"though with more repeats {count(doubts, 'cheaper choice')} may prove enough"
        if doubts
        else "and nothing cheaper that was tried is enough"
    )
    return (
        f"The cheapest way {_task(panel)} {way} {_ranges(panel, choice)}, at a cost of {number(choice.cost, 4)}: "
        f"that scores {choice.score:z.3f} (95% interval {_interval(choice)}), {rest}{whose}."
    )


def _out_of_reach(surfaces: Sequence[Surface]) -> str:
    highest = max(surfaces, key=lambda each: each.score.max())
    panel, doubts = highest.panel, cheapest.open_questions(surfaces)
    whose, how = (" with the policy", "") if panel.mode in POLICY_MODES else ("", f", with {_way(panel)}")
    remedy = (
        f"With more repeats {count(doubts, 'choice')} may prove enough."
        if doubts
        else "Try a lower target, other ranges or another size of group."
    )
    return (
        f"There is no sure way {_task(panel)}{whose} at these ranges: "
        f"the best score is {highest.score.max():z.3f}{how}. {remedy}"
    )


def _rivals(built_in: Sequence[Surface]) -> str:
    if (found := best(built_in)) is None:
        return "No built-in way is sure to reach it at these ranges."
    surface, choice = found
    return (
        f"At these ranges the cheapest built-in way, {_way(surface.panel)}, costs {number(choice.cost, 4)}."
    )


def _without_oracle(surfaces: Sequence[Surface]) -> str:
    """Name the next best way where a leader that knows everything wins, since nobody can build one."""
    found, real = best(surfaces), [each for each in surfaces if not _follows_oracle(each.panel)]
    if found is None or found[0] in real or not real:
        return ""
    if (next_best := best(real)) is None:
        return " Without such a leader, no way is sure to reach it at these ranges."
    surface, choice = next_best
    return (
        f" Without such a leader it is {_way(surface.panel)}, with {_ranges(surface.panel, choice)}, "
        f"at a cost of {number(choice.cost, 4)}."
    )


def _follows_oracle(panel: HeatmapPlan) -> bool:
    return panel.mode == "imitation" and panel.plan.leader == "oracle"


def _task(panel: HeatmapPlan) -> str:
    grid = f" on a grid of side {panel.side}" if len(panel.plan.sides) > 1 else ""
    return f"for {count(panel.agents, 'agent')}{grid} to score {cheapest.target_in(panel.plan):g}"


def _way(panel: HeatmapPlan) -> str:
    """Name a mode. Imitators owe their score to a leader that no sensor could match, which a buyer must be told."""
    return "imitation of an all-knowing leader" if _follows_oracle(panel) else MODE_TITLES[panel.mode]


def _ranges(panel: HeatmapPlan, choice: RangeChoice) -> str:
    sensor = f"sensor range {choice.observation}" if panel.sees else "no sensor"
    return f"{sensor} and {f'radio range {choice.communication}' if panel.talks else 'no radio'}"


def _interval(choice: RangeChoice) -> str:
    return f"{choice.lower_bound:z.3f} to {choice.upper_bound:z.3f}"
