"""Explains one build, in one scenario or in all: which leaves fell, and their worst runs and agents."""

from dataclasses import dataclass

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.samples import Evidence
from agentgauge.scoring.scores.directions import worths
from agentgauge.scoring.scores.readings import finite, in_words, told_apart
from agentgauge.scoring.scores.scenarios import in_scenario, scenarios_of
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.scores.shapley import split_gap
from agentgauge.scoring.scores.worst_runs import WorstRun, worst_units
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import caveats, names
from agentgauge.wording import nearest, number, quoted

_MOST_LEAVES = 20
_MOST_UNITS = 5


@dataclass(frozen=True, slots=True)
class LeafFinding:
    """Describes one leaf of a build. `part` is its share of the change since the reference. `worst` is worst first."""

    leaf: str
    metric: str
    score: float | None
    part: float | None
    reading: str
    worst: tuple[WorstRun, ...]


@dataclass(frozen=True, slots=True)
class Inspection:
    """Describes one build. `leaves` start with the one that costs most since `reference`, or else that scores least."""

    node: str
    variant: str
    scenario: str | None
    reference: str | None
    headline: str
    score: float | None
    reference_score: float | None
    leaves: tuple[LeafFinding, ...]
    warnings: tuple[str, ...]


@np.errstate(all="ignore")
def inspect(
    tree: Tree,
    evidence: Evidence,
    variant: str,
    reference: str | None,
    node: str | None,
    scenario: str | None,
) -> Inspection:
    scored = score_tree(tree, evidence, node=node)
    if scenario is not None:
        if scenario not in (known := scenarios_of(scored)):
            choices = f" It has {names(known, 60)}." if known else ""
            cause = f"{quoted(variant)} has no scenario {quoted(scenario)}."
            raise BadInput(cause, hint=nearest(scenario, known) + choices, field="scenario")
        scored = in_scenario(scored, scenario)
    root, new = scored.root.name, scored.place_of(variant)
    score = finite(scored.scores[root][new])
    before = None
    if reference is not None and score is not None:
        before = finite(scored.scores[root][scored.place_of(reference)])
    reference = None if before is None else reference
    leaves = _findings(scored, new, reference)
    where = f" in {scenario}" if scenario else ""
    if score is None:
        headline = f"{variant} has no score for {root}{where}."
    elif reference is None:
        headline = f"{root} scores {number(score)} for {variant}{where}."
    else:
        now, then = told_apart(score, before)
        headline = f"{root} scores {now} for {variant}{where}, against {then} for {reference}."
        if worths(scored)[root] * scored.gap(root, new, scored.place_of(reference)) < 0:
            headline += f" {'' if leaves[0].leaf == root else 'Mostly: '}{leaves[0].reading}."
    warnings = tuple(map(str, caveats(scored)))
    return Inspection(root, variant, scenario, reference, headline, score, before, leaves, warnings)


def _findings(scored: Scored, new: int, reference: str | None) -> tuple[LeafFinding, ...]:
    signs = worths(scored)
    old = None if reference is None else scored.place_of(reference)
    gap = () if reference is None else split_gap(scored, scored.variants[new], reference).parts
    parts = {part.leaf: part.part for part in gap}

    def rank(leaf: str) -> float:
        worth = signs[scored.root.name] * parts[leaf] if parts else signs[leaf] * scored.scores[leaf][new]
        return float(np.nan_to_num(worth, nan=np.inf))

    findings = []
    for column in sorted(scored.leaf_columns, key=lambda column: rank(column.leaf.name))[:_MOST_LEAVES]:
        leaf = column.leaf.name
        reading = in_words(scored, leaf, new, old, since=True)
        score = finite(scored.scores[leaf][new])
        worst = tuple(worst_units(scored, column, new, signs[leaf] or 1, _MOST_UNITS))
        shown = f"{leaf} has no value" if score is None else reading
        findings.append(LeafFinding(leaf, column.leaf.metric or "", score, parts.get(leaf), shown, worst))
    return tuple(findings)
