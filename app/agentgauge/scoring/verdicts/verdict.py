"""Puts together the verdict: which variant is better, why, and how sure that is."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from agentgauge.records.samples import Evidence
from agentgauge.scoring.design.sentence import design_sentence
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.results import Difference, Gap, Outcome, Verdict
from agentgauge.scoring.scores.directions import worth_of_root
from agentgauge.scoring.scores.readings import in_words
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.scores.shapley import split_gap
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import caveats, uncounted_scenarios, undecided_leaves
from agentgauge.scoring.verdicts.comparison import Race, duel, is_early, race
from agentgauge.scoring.verdicts.firmness import firmness
from agentgauge.scoring.verdicts.games import are_coming_in
from agentgauge.scoring.verdicts.headline import HeadlineFacts, headline
from agentgauge.scoring.verdicts.needed import ScarcestUnit, scarcest, units_needed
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
    """Return the verdict of the whole tree, of the sub-tree under `node`, or of `leaves` with their paths.

    Running runs count only with `running`. `known_metrics` are names to suggest for a mistyped one,
    where `evidence` holds only the tree's own. The same evidence always gives the same verdict.
    """
    return verdict_of(score_tree(tree, evidence, node=node, leaves=leaves, running=running), known_metrics)


@np.errstate(all="ignore")
def verdict_of(scored: Scored, known_metrics: Collection[str] = (), about: str | None = None) -> Verdict:
    """Return a scored tree's verdict. Its headline speaks of the leader, or of `about` if that is one of just two."""
    noise = Noise(scored)
    return verdict_of_race(noise, race(noise), known_metrics, about)


@np.errstate(all="ignore")
def verdict_of_race(noise: Noise, found: Race, known_metrics: Collection[str], about: str | None) -> Verdict:
    scored = noise.scored
    names, outcome = [scored.variants[variant] for variant in found.order], _outcome(found)
    scarce = scarcest(noise, found.order[:2])
    is_open = outcome == "too_close" and found.withheld in (None, "still_running")
    needed, fewest, most = units_needed(noise, found, scarce.have) if is_open else (None, None, None)
    attempts, diagnostics = scored.design.attempts, caveats(scored, known_metrics)
    verdict = Verdict(
        tree=scored.tree.name,
        root=scored.root.name,
        headline="",
        outcome=outcome,
        winner=names[0] if outcome == "winner" else None,
        provisional=any(scored.design.running[column.attempts].any() for column in scored.leaf_columns),
        runs_needed=needed,
        variants=variant_scores(noise, found),
        nodes=tuple(node_infos(scored, scored.root)),
        differences=found.differences,
        gap=split_gap(found.matchups[0].noise.scored, *names[:2]) if found.matchups else None,
        # Flip points tell who has the highest score, which is of no use where that is not who leads.
        firmness=firmness(scored) if found.order[:1] == scored.ranking[:1].tolist() else None,
        warnings=tuple(map(str, diagnostics)),
        diagnostics=diagnostics,
        design=design_sentence(
            [attempts[attempt] for attempt in np.union1d(scored.attempted, _awaited(scored)).tolist()],
            [attempts[attempt] for attempt in scored.failed.tolist()],
            [column.estimates.design for column in scored.leaf_columns if column.estimates],
        ),
        withheld=found.withheld,
        runs_needed_range=None if fewest is None else (fewest, most),
    )
    return replace(
        verdict, headline=headline(verdict, _headline_facts(scored, found, verdict, about, scarce))
    )


def _awaited(scored: Scored) -> np.ndarray:
    return np.flatnonzero(scored.design.running & is_early(scored))


def _headline_facts(
    scored: Scored, found: Race, verdict: Verdict, about: str | None, scarce: ScarcestUnit
) -> HeadlineFacts:
    between_two = len(found.order) == 2
    trailing = between_two and about == verdict.variants[1].name
    reason = ""
    if verdict.gap is not None:
        own, other = found.order[:2][:: -1 if trailing else 1]
        is_later_build = between_two and about == scored.variants[own] and own > other
        leaf = max(verdict.gap.parts, key=lambda part: worth_of_root(scored) * part.part).leaf
        reason = in_words(found.matchups[0].noise.scored, leaf, own, other, since=is_later_build)
    return HeadlineFacts(
        kind=scarce.kind,
        rivals=scored.ranked - 1,
        trailing=trailing,
        reason=reason,
        obstacle=found.obstacle,
        early=is_early(scored),
        coming="matches are still coming in" if are_coming_in(scored) else "runs are still going",
        narrowed=bool(found.matchups) and found.matchups[0].narrowed,
        varies=any(own.contrast.error > 0 for own in found.matchups),
        uncounted=uncounted_scenarios(scored),
        undecided=undecided_leaves(scored),
        dropped=[name for name, lacking in scored.dropped.items() if not lacking.all()],
    )


@np.errstate(all="ignore")
def compare(scored: Scored, first: str, second: str) -> tuple[Gap, Difference]:
    """Compare any two variants that have a score, by the same rules as the leader and its rivals."""
    own, difference = duel(Noise(scored), scored.place_of(first), scored.place_of(second))
    return split_gap(own.noise.scored, first, second), difference


def _outcome(found: Race) -> Outcome:
    if len(found.order) < 2:
        return "single" if found.order else "no_score"
    close = [difference for difference in found.differences if not difference.clear]
    if not close:
        return "winner"
    if not found.differences[0].gap and not found.matchups[0].narrowed:
        return "tie"
    unknown = found.withheld == "lone_unit" or all(difference.p is None for difference in close)
    return "noise_unknown" if unknown else "too_close"
