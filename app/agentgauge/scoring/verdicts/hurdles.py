"""Defines the hurdles: harder tests that a lead must also pass to be a win, since a clear gap can mislead."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.samples import Evidence
from agentgauge.scoring.design.design import UNCROSSED
from agentgauge.scoring.intervals.contrasts import Contrast
from agentgauge.scoring.intervals.matchups import Matchup, matchup
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.results import Withheld
from agentgauge.scoring.scores.backdrop import Backdrop
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.directions import worth_of_root, worths
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.scores.shapley import leaf_parts
from agentgauge.scoring.trees.tree import Tree
from agentgauge.wording import count


@dataclass(frozen=True, slots=True)
class HurdleResult:
    """Holds the leader's contrasts with some rivals under one hurdle. Their gaps are above 0 where it leads.

    `words` say what stands in the way, given the name of the first rival that it is no longer clear of. There is
    no `reason` where that is only noise.
    """

    reason: Withheld | None
    contrasts: Mapping[int, Contrast]
    words: Callable[[int], str]


def scored_again(scored: Scored, evidence: Evidence) -> Scored:
    """Score the same part of the tree on other evidence."""
    running = bool((scored.design.counted & scored.design.running).any())
    return score_tree(Tree(scored.tree.name, scored.root), evidence, running=running)


def lone_units(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader without the part of its lead that rests on a single unit, whose noise is unknown."""
    contrasts, kinds, sign = {}, {}, worth_of_root(scored)
    blind = [c for c in scored.leaf_columns if matchups and _lone(c, c.present.tolist())]
    for rival, own in matchups.items() if blind else ():
        columns = own.noise.scored.columns
        lone = {
            (leaf.name, kind): sign * part
            for leaf, part, _ in leaf_parts(own.noise.scored, scored.root, leader, rival)
            if sign * part > 0 and (kind := _lone(columns[leaf.name], [leader, rival]))
        }
        if lone:
            contrasts[rival] = replace(own.contrast, gap=sign * own.contrast.gap - sum(lone.values()))
            kinds[rival] = max(lone, key=lone.__getitem__)[1]
    return HurdleResult(
        "lone_unit",
        contrasts,
        lambda rival: f"with only one {kinds[rival]} to go on there is no telling whether that is noise",
    )


def _lone(column: Column, variants: list[int]) -> str | None:
    """Return the kind of unit of which one of these variants has only one. Many raters of one run saw one run."""
    if not column.shows_noise[variants].all():
        return column.unit_word
    design = column.design
    for variant in variants if column.kind == "rater" else ():
        items = np.unique(design.crossing[column.attempts[design.variant[column.attempts] == variant]])
        if len(items) == 1 and items[0] != UNCROSSED:
            return "rated run or item"
    return None


def failed_runs(scored: Scored, leader: int, matchups: Mapping[int, Matchup]) -> HurdleResult:
    """Retest the leader with its failed runs at the worst value seen. Its rivals keep the benefit of the doubt."""
    design = scored.design
    failed = int(design.tally(scored.failed)[leader])
    contrasts = contrasts_at_worst(scored, leader, matchups) if failed else {}
    total = count(int(design.tally(scored.attempted)[leader]), "run")
    words = (
        f"{failed:,} of its {total} failed, and it does not win with {'those' if failed > 1 else 'that'} "
        "at the worst value seen"
    )
    return HurdleResult("failed_runs", contrasts, lambda _: words)


def contrasts_at_worst(scored: Scored, leader: int, rivals: Iterable[int]) -> dict[int, Contrast]:
    noise = Noise(failed_at_worst(scored, leader))
    return {rival: matchup(noise, leader, rival).contrast.turned(worth_of_root(scored)) for rival in rivals}


def failed_at_worst(scored: Scored, variant: int) -> Scored:
    """Score the tree with a variant's failed runs at the worst value seen in their scenario."""
    signs = worths(scored)
    return scored.with_columns(
        _at_worst(column, variant, signs[column.leaf.name], scored.backdrop) for column in scored.leaf_columns
    )


def _at_worst(column: Column, variant: int, sign: int, backdrop: Backdrop | None) -> Column:
    design, whole = column.design, column.in_full()
    failed = column.failed[design.variant[column.failed] == variant]
    failed = failed[np.isin(design.scenario[failed], column.scenarios)]
    if not len(failed) or not sign:
        return column
    order = np.lexsort((sign * whole.scores, design.scenario[whole.attempts]))
    worst = order[np.searchsorted(design.scenario[whole.attempts[order]], design.scenario[failed])]
    attempts = np.concatenate([column.attempts, failed])
    rising = np.argsort(attempts)
    raw = np.concatenate([column.raw, whole.raw[worst]])
    filled = whole.scores[worst]
    if backdrop:
        seen = backdrop.leaves[column.leaf.name].scenarios
        filled = np.array([seen[design.scenarios[at]][sign < 0] for at in design.scenario[failed].tolist()])
    scores = np.concatenate([column.scores, filled])
    return replace(column, attempts=attempts[rising], raw=raw[rising], scores=scores[rising])
