"""States a sweep's findings in plain sentences."""

from collections.abc import Sequence

import numpy as np

from agentgauge.anytime.analyses import comparison, gains
from agentgauge.anytime.analyses.gains import Better, Gain
from agentgauge.anytime.analyses.surface import Surface, by_size
from agentgauge.anytime.plan import HeatmapPlan
from agentgauge.anytime.world import MODE_TITLES, AnyMode
from agentgauge.wording import count, listing, percent

NOTHING_YET = "No heatmap is complete yet."

_CLAIMS: dict[Better, str] = {
    "talking": "talking further gains more than seeing further",
    "seeing": "seeing further gains more than talking further",
    "alike": "seeing further and talking further gain about the same",
    "neither": "neither seeing further nor talking further gains much",
    "unclear": "it takes more repeats to say whether seeing further or talking further gains more",
}
_DEPENDS = "whether seeing or talking further gains more depends on the size of the grid or the group"
_PLACES: dict[comparison.Outcome, str] = {
    "ahead": "ahead of",
    "level": "level with",
    "undecided": "not clearly apart from",
    "behind": "behind",
}


def title(panel: HeatmapPlan) -> str:
    """Return the mode, and as much of the side and the group as tells the plan's panels apart."""
    return MODE_TITLES[panel.mode] + size_note(panel)


def headline(surfaces: Sequence[Surface]) -> str:
    """Return the answer for all these heatmaps together."""
    ready = [surface for surface in surfaces if surface.complete]
    if not ready:
        return NOTHING_YET
    if ready[0].panel.mode == "policy":
        return f"{standing(ready[0], ready)} {due_to_talk(ready[0], ready)}".strip()
    compared = [each for each in ready if each.two_way]
    if not compared:
        # Scores of other sides and groups are no rivals, so the first of those speaks for itself.
        return finding(max(by_size(ready)[0], key=lambda surface: surface.score.max()))
    by_mode: dict[AnyMode, set[Better]] = {}
    for surface in compared:
        by_mode.setdefault(surface.panel.mode, set()).add(gains.overall(surface).better)
    modes: dict[str, list[str]] = {claim: [] for claim in (*_CLAIMS.values(), _DEPENDS)}
    for mode, found in by_mode.items():
        modes[_CLAIMS[found.pop()] if len(found) == 1 else _DEPENDS].append(MODE_TITLES[mode])
    claims = [claim for claim in modes if modes[claim]]
    if len(claims) == 1 and len(compared) == len(surfaces):
        return f"Here, {claims[0]}."
    return " ".join(f"With {listing(modes[claim])}, {claim}." for claim in claims)


def finding(surface: Surface) -> str:
    """Return the answer for one complete heatmap, with the sizes of the gains and where it does not hold."""
    panel, whole = surface.panel, gains.overall(surface)
    seeing = whole.seeing if panel.sees else None
    talking = whole.talking if panel.talks else None
    start = f"With {title(panel)},"
    if seeing is not None and talking is not None:
        return (
            f"{start} {_CLAIMS[whole.better]}. On average, one more cell of range changes the score by "
            f"{_signed(talking)} for the radio and {_signed(seeing)} for the sensor.{_exception(surface, whole)}"
        )
    row, column = divmod(int(surface.score.argmax()), surface.score.shape[1])
    se = surface.se[row, column]
    best = f"{surface.score[row, column]:z.3f}" + ("" if np.isnan(se) else f" (standard error {se:.4f})")
    for slope, verb, radius in (
        (seeing, "seeing", panel.observation[row]),
        (talking, "talking", panel.communication[column]),
    ):
        if slope is not None:
            return (
                f"{start} {verb} one cell further changes the score by {_signed(slope)} on average. "
                f"The best score is {best}, at range {radius}."
            )
    return f"{start} the score is {best}."


def standing(policy: Surface, surfaces: Sequence[Surface]) -> str:
    """Say where a complete heatmap of the policy stands among the built-in agents."""
    rows = [row for row in comparison.standings(policy, surfaces) if row.against != "unlinked"]
    places = [
        f"{words} {listing(titles)}"
        for outcome, words in _PLACES.items()
        if (titles := [MODE_TITLES[row.against] for row in rows if row.outcome == outcome])
    ]
    cells = f" on average over {policy.score.size:,} pairs of ranges" if policy.score.size > 1 else ""
    score = f"The policy{size_note(policy.panel)} scores {policy.score.mean():z.3f}{cells}"
    return f"{score}: {'; '.join(places)}." if places else f"{score}."


def due_to_talk(policy: Surface, surfaces: Sequence[Surface]) -> str:
    """Say how much of its score the policy owes to its links, or nothing until it has been played without them."""
    whole = comparison.overall_share(policy, surfaces)
    if whole is None:
        return ""
    cut = f"with its links cut it scores {whole.unlinked:z.3f}."
    if whole.outcome == "level":
        return "None of that is due to communication: it scores the same with its links cut."
    if whole.outcome == "undecided":
        return f"Communication makes no clear difference: {cut}"
    if whole.outcome == "behind":
        return f"Communication harms it: {cut}"
    if whole.share is None or whole.share > 1:
        return f"Communication adds {whole.gain:.3f}: {cut}"
    return f"Communication accounts for {percent(whole.share)} of that: {cut}"


def _exception(surface: Surface, whole: Gain) -> str:
    against = [
        region
        for region in gains.by_region(surface)
        if region.better in ("talking", "seeing") and region.better != whole.better
    ]
    if not against:
        return ""
    most = max(against, key=lambda region: abs(region.lead or 0))
    return (
        f" But at sensor ranges {most.observation_from} to {most.observation_to} and radio ranges "
        f"{most.communication_from} to {most.communication_to}, {most.better} further gains more."
    )


def size_note(panel: HeatmapPlan) -> str:
    """Return the side and the group in brackets, where the plan has several."""
    sizes = [f"side {panel.side}"] * (len(panel.plan.sides) > 1)
    sizes += [count(panel.agents, "agent")] * (len(panel.plan.agents) > 1)
    return f" ({', '.join(sizes)})" if sizes else ""


def _signed(gain: float) -> str:
    return f"{gain:+z.4f}".replace("-", "−")
