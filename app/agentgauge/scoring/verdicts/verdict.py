"""The verdict: which variant is better, why, and how sure that is."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from agentgauge.records.samples import Evidence
from agentgauge.scoring.intervals.noise import Contrast, Noise
from agentgauge.scoring.results import (
    Difference,
    Outcome,
    Verdict,
)
from agentgauge.scoring.scores.directions import worth_of_root
from agentgauge.scoring.scores.readings import in_words
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import caveats
from agentgauge.scoring.verdicts.comparison import differences, runs_needed
from agentgauge.scoring.verdicts.firmness import firmness
from agentgauge.scoring.verdicts.gaps import split_gap
from agentgauge.scoring.verdicts.headline import Telling, headline
from agentgauge.scoring.verdicts.standings import node_infos, variant_scores


def judge(
    tree: Tree,
    evidence: Evidence,
    *,
    node: str | None = None,
    leaves: Collection[str] | None = None,
    running: bool = False,
    known_metrics: Collection[str] = (),
) -> Verdict:
    """The verdict of the whole tree, of the sub-tree under `node`, or of `leaves` with their paths.

    Running runs count only with `running`. `known_metrics` are names to suggest for a mistyped one,
    where `evidence` holds only the tree's own. The same evidence always gives the same verdict.
    """
    return verdict_of(score_tree(tree, evidence, node=node, leaves=leaves, running=running), known_metrics)


@np.errstate(all="ignore")
def verdict_of(scored: Scored, known_metrics: Collection[str] = (), about: str | None = None) -> Verdict:
    """Between two variants, the headline speaks of `about`, even if it trails. Else it speaks of the leader."""
    noise, ranking = Noise(scored), scored.ranking.tolist()
    names = [scored.variants[variant] for variant in ranking]
    contrasts = [noise.contrast(scored.root.name, ranking[0], rival) for rival in ranking[1:]]
    compared = differences(names, contrasts) if contrasts else ()
    outcome = _outcome(len(ranking), compared)
    kind, have = _evidence_behind(noise)
    verdict = Verdict(
        tree=scored.tree.name,
        root=scored.root.name,
        headline="",
        outcome=outcome,
        winner=names[0] if outcome == "winner" else None,
        provisional=_rests_on_running(scored),
        runs_needed=_runs_needed(contrasts, compared, have) if outcome == "too_close" else None,
        variants=variant_scores(noise),
        nodes=tuple(node_infos(scored, scored.root)),
        differences=compared,
        gap=split_gap(scored, *names[:2]) if contrasts else None,
        firmness=firmness(scored),
        warnings=caveats(scored, known_metrics),
    )
    return replace(verdict, headline=headline(verdict, _telling(scored, verdict, about, kind, have)))


def _telling(scored: Scored, verdict: Verdict, about: str | None, kind: str, have: int) -> Telling:
    between_two = len(scored.ranking) == 2
    trailing = between_two and about == verdict.variants[1].name
    reason = ""
    if verdict.gap is not None:
        own, other = scored.ranking[:2].tolist()[:: -1 if trailing else 1]
        is_later_build = between_two and about == scored.variants[own] and own > other
        leaf = max(verdict.gap.parts, key=lambda part: part.part).leaf
        reason = in_words(scored, leaf, own, other, since=is_later_build)
    return Telling(kind, have, trailing, reason, worth_of_root(scored) < 0, _lone_kind(scored, verdict))


def _lone_kind(scored: Scored, verdict: Verdict) -> str | None:
    """The kind of unit, if the winner's lead is clear only with leaves that have one unit and so show no noise."""
    if verdict.winner is None or verdict.gap is None or (interval := verdict.differences[0].interval) is None:
        return None
    pair = scored.ranking[:2]
    lone = [part for part in verdict.gap.parts if 0 in scored.spare_units(scored.columns[part.leaf])[pair]]
    if lone and sum(part.part for part in lone) >= interval[0]:
        return scored.columns[max(lone, key=lambda part: part.part).leaf].kind
    return None


def compare(scored: Scored, first: str, second: str) -> Difference | None:
    """Any two variants' difference, taken alone. None where either has no score."""
    contrast = Noise(scored).contrast(scored.root.name, scored.place_of(first), scored.place_of(second))
    return None if math.isnan(contrast.gap) else differences((first, second), [contrast])[0]


def _outcome(scored: int, compared: Sequence[Difference]) -> Outcome:
    if scored < 2:
        return "single" if scored else "no_score"
    close = [difference for difference in compared if not difference.clear]
    if not close:
        return "winner"
    if not compared[0].gap:
        return "tie"
    return "noise_unknown" if all(difference.p is None for difference in close) else "too_close"


def _runs_needed(contrasts: Sequence[Contrast], compared: Sequence[Difference], have: int) -> int | None:
    """Enough to part the leader from its closest rival, and, allowing for their number, from the next."""
    close = [c for c, d in zip(contrasts, compared, strict=True) if c.measurable and not d.clear]
    close.sort(key=Contrast.p_either_way, reverse=True)
    totals = [runs_needed(contrast, have, place) for place, contrast in enumerate(close, start=1)]
    return None if None in totals else max(filter(None, totals))


def _evidence_behind(noise: Noise) -> tuple[str, int]:
    """The kind of unit that brings most of the two leaders' noise, and how many of them each has."""
    scored = noise.scored
    variance: Counter[str] = Counter()
    sizes: dict[str, float] = {}
    leaders = scored.ranking[:2].tolist()
    for variant in leaders:
        spread = noise.of_variant(scored.root.name, variant)
        for unit, own in zip(spread.units.tolist(), spread.own.tolist(), strict=True):
            kind = scored.roster.units[unit].kind
            variance[kind] += own
            sizes[kind] = sizes.get(kind, 0) + 1 / len(leaders)
    noisiest = max(variance, key=variance.__getitem__, default="run")
    return noisiest, math.ceil(sizes.get(noisiest, 0))


def _rests_on_running(scored: Scored) -> bool:
    running = np.array([unit.state == "running" for unit in scored.roster.units], dtype=np.bool_)
    return any(running[column.units].any() for column in scored.leaf_columns)
