"""Holds a lead in Elo or win rate to the rules of the ranking that it comes from."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from agentgauge.records.estimates import Doubt
from agentgauge.scoring.intervals.contrasts import Contrast, contrast
from agentgauge.scoring.intervals.matchups import Matchup
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.student import t_beyond
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.directions import worth_of_root, worths
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.scores.shapley import leaf_parts
from agentgauge.scoring.verdicts.hurdles import HurdleResult
from agentgauge.wording import listing


def are_coming_in(scored: Scored) -> bool:
    """Say whether matches that the tree reads are still coming in."""
    source = scored.evidence.matches
    return source is not None and any(
        source.is_early(column.leaf.metric or "") for column in scored.leaf_columns if column.estimates
    )


def doubted_matches(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader without the part of its lead that the matches themselves put in doubt.

    Where one set of matches is all that counts, its ranking must name the same winner.
    """
    signs = worths(scored) if matchups and scored.evidence.matches else {}
    counting = [column for column in scored.leaf_columns if signs.get(column.leaf.name)]
    played = [column for column in counting if column.estimates]
    sets = {(it.league, it.scenarios) for column in played if (it := column.estimates)}
    alone, sign = len(played) == len(counting) and len(sets) == 1, worth_of_root(scored)
    found: dict[int, dict[str, Doubt]] = defaultdict(dict)
    for column in played:
        for rival, doubt in _doubts(scored, column, leader, alone).items():
            found[rival][column.leaf.name] = doubt
    contrasts: dict[int, Contrast] = {}
    doubts: dict[int, Doubt] = {}
    for rival in (rival for rival in matchups if rival in found):
        own, doubts[rival] = matchups[rival].contrast.turned(sign), next(iter(found[rival].values()))
        if alone:
            gap = min(own.gap, t_beyond(doubts[rival].p, own.freedom) * own.error)
        else:
            parts = leaf_parts(matchups[rival].noise.scored, scored.root, leader, rival)
            gap = own.gap - sum(max(sign * part, 0) for leaf, part, _ in parts if leaf.name in found[rival])
        contrasts[rival] = replace(own, gap=gap)
    told = next((doubt for doubt in doubts.values() if doubt.reason), Doubt(1.0))
    return HurdleResult(told.reason, contrasts, lambda rival: doubts.get(rival, told).words or told.words)


def same_games(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader with its errors in matches and in runs added in full, if its runs may be those very games.

    They may be where either variant has as many runs as games.
    """
    played = [column for column in scored.leaf_columns if column.estimates]
    measured = [column for column in scored.leaf_columns if column.kind == "run"]
    contrasts = {}
    for rival, own in matchups.items() if played else ():
        pair = [leader, rival]
        if any((games.used[pair] == runs.used[pair]).any() for games in played for runs in measured):
            whole = own.contrast.turned(worth_of_root(scored))
            part = min(_error_from(played, own.noise, leader, rival), whole.error)
            contrasts[rival] = replace(whole, error=part + math.sqrt(whole.error**2 - part**2))
    return HurdleResult(None, contrasts, lambda _: "")


def _error_from(columns: list[Column], noise: Noise, first: int, second: int) -> float:
    """Return how much error these leaves bring to the root's gap, if they err together."""
    gaps = {column.leaf.name: contrast(noise, column.leaf, first, second) for column in columns}
    parts = leaf_parts(noise.scored, noise.scored.root, first, second)
    return sum(
        abs(part / own.gap) * own.error
        for leaf, part, _ in parts
        if (own := gaps.get(leaf.name)) and own.gap and own.measurable
    )


def _doubts(scored: Scored, column: Column, leader: int, alone: bool) -> dict[int, Doubt]:
    source, estimates, leaf, names = scored.evidence.matches, column.estimates, column.leaf, scored.variants
    assert source is not None and estimates is not None
    others = {names[place]: place for place in scored.ranking.tolist() if place != leader}
    if apart := sorted(estimates.apart if scored.backdrop else estimates.apart.intersection(names)):
        words = f"no chain of games connects them with {listing(apart, 4)}"
        return dict.fromkeys(others.values(), Doubt(1.0, "matches", words))
    # A tree may want a weak player, such as an easy opponent, and the ranking has no rules for that.
    rivals = [n for n in others if estimates.players[n].value <= estimates.players[names[leader]].value]
    if not rivals:
        return {}
    found = source.doubts(leaf.metric or "", leaf.scenario, names[leader], rivals, alone=alone)
    return {others[name]: doubt for name, doubt in found.items()}
