"""A gate's checks against the baseline: is the root, or any leaf, worse beyond noise?"""

import math
from dataclasses import replace

import numpy as np

from agentgauge.scoring.gates.checks import Check
from agentgauge.scoring.intervals.contrasts import Contrast
from agentgauge.scoring.intervals.contrasts import contrast as contrast_of
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.results import GapPart
from agentgauge.scoring.scores.culprits import worst_drop
from agentgauge.scoring.scores.directions import worths
from agentgauge.scoring.scores.readings import finite, in_words, readings, told_apart
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.tree import Node
from agentgauge.scoring.verdicts.comparison import holm
from agentgauge.scoring.verdicts.gaps import split_gap


def regression_checks(scored: Scored, candidate: int, baseline: int) -> list[Check]:
    """The root's check, then each leaf's. One-sided tests, which share 5% by Holm's method."""
    root, signs = scored.root, worths(scored)
    nodes = [node for node in scored.nodes if node is root or (node.is_leaf and signs[node.name])]
    noise = Noise(scored, compared=[node.name for node in nodes])
    contrasts = {node.name: contrast_of(noise, node, candidate, baseline) for node in nodes}
    contrasts = {name: replace(c, gap=signs[name] * c.gap) for name, c in contrasts.items()}
    parts: tuple[GapPart, ...] = ()
    if not math.isnan(contrasts[root.name].gap):
        parts = split_gap(scored, scored.variants[candidate], scored.variants[baseline]).parts
    if contrasts[root.name].measurable:
        # A leaf with one unit may have fallen by chance, and must not sink the root as if it had no noise.
        blind = sum(
            min(signs[root.name] * p.part, 0.0)
            for p in parts
            if p.leaf in contrasts and not contrasts[p.leaf].measurable
        )
        contrasts[root.name] = replace(contrasts[root.name], gap=contrasts[root.name].gap - blind)
    tested = {name: contrast.p_below() for name, contrast in contrasts.items() if contrast.measurable}
    adjusted = dict(zip(tested, holm(np.array(list(tested.values()))).tolist(), strict=True))
    checks = []
    for node in nodes:
        check = _judged(scored, node, contrasts[node.name], adjusted.get(node.name), candidate, baseline)
        costliest = (
            min(parts, key=lambda p: signs[root.name] * p.part).leaf if parts and node is root else node.name
        )
        if node.is_leaf or check.outcome == "failed":
            check = _with_leaf(scored, check, costliest, signs[costliest], candidate, baseline)
        checks.append(check)
    if checks[0].worst in [check.worst for check in checks[1:]]:
        checks[0] = replace(checks[0], worst=None)
    return checks


def _judged(scored: Scored, node: Node, contrast: Contrast, p: float | None, new: int, old: int) -> Check:
    score, before = (finite(scored.scores[node.name][variant]) for variant in (new, old))
    check = Check("regression", node.name, "passed", "", score, before, p=p)
    if score is None or before is None:
        return replace(check, outcome="skipped", message=f"{node.name} lacks a score to compare.")
    start = "{} scores {}, against {}".format(node.name, *told_apart(score, before))
    allowed = node.ignore_below or 0.0
    if contrast.gap >= 0 and p is not None:
        return replace(check, message=f"{start}: no worse beyond noise.")
    if p is None and node.ignore_below is None:
        return replace(check, outcome="skipped", message=f"{start}: noise cannot be estimated.")
    if p is not None and p > ALPHA:
        return replace(check, message=f"{start}: within noise.")
    if -contrast.gap <= allowed * (1 + 1e-9):
        return replace(check, message=f"{start}: no worse than the {allowed:g} that it allows.")
    cause = f"by more than the {allowed:g} that it allows" if p is None else "beyond noise"
    return replace(check, outcome="failed", message=f"{start}: worse {cause}.")


def _with_leaf(scored: Scored, check: Check, leaf: str, sign: int, new: int, old: int) -> Check:
    """Add the leaf's raw values and, to a failed check, where it is worst."""
    if check.score is None or check.baseline_score is None:
        return check
    column = scored.columns[leaf]
    now, before = readings(scored, column, (new, old))
    check = replace(check, reading=in_words(scored, leaf, new, old, since=True))
    if leaf == check.node:
        check = replace(check, raw=now.raw, baseline_raw=before.raw, unit=column.unit)
    if check.outcome == "failed":
        check = replace(check, worst=worst_drop(scored, column, new, old, sign or 1))
    return check
