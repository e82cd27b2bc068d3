"""Checks whether the root, a leaf, or a leaf in one scenario is worse than in the baseline beyond noise."""

import math
from dataclasses import replace

from agentgauge.scoring.gates.checks import Check
from agentgauge.scoring.gates.track import FEWEST_BUILDS, TrackRecord
from agentgauge.scoring.gates.trials import DropTest, sure_drop, trials
from agentgauge.scoring.intervals.matchups import on_shared_units
from agentgauge.scoring.scores.directions import worths
from agentgauge.scoring.scores.readings import finite, in_words, readings, told_apart
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.scores.shapley import leaf_parts
from agentgauge.scoring.scores.worst_runs import worst_drop
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import count

_MOST_SCENARIOS_TOLD = 5
_NEEDS_NOISE = (
    "Give each build two or more runs, or state in the tree's ignore_below how large a drop may pass. "
    f"From {FEWEST_BUILDS} builds on, their own scatter will do."
)


def regression_checks(scored: Scored, new: int, old: int, record: TrackRecord | None) -> list[Check]:
    """Check the root, each leaf, and each scenario in which a leaf fell though the whole leaf held."""
    signs, scored = worths(scored), on_shared_units(scored, new, old)
    root, found = scored.root, trials(scored, signs, new, old, record)
    nodes = {node.name: node for node in scored.nodes}
    checks = [
        _told(scored, _judged(scored, nodes[name], trial, new, old), signs, new, old)
        for (name, scenario), trial in found.items()
        if scenario is None
    ]
    if checks and checks[0].worst in [check.worst for check in checks[1:]]:
        checks[0] = replace(checks[0], worst=None)
    sunk = {check.node for check in checks if check.outcome == "failed"}
    parts = {line: trial for line, trial in found.items() if line[1] is not None and trial.p is not None}
    fallen = [line for line, trial in parts.items() if line[0] not in sunk and _falls(nodes[line[0]], trial)]
    for name, scenario in sorted(fallen, key=lambda line: parts[line].p or 0.0)[:_MOST_SCENARIOS_TOLD]:
        column = scored.columns[name]
        place = scored.design.scenarios.index(scenario)
        alone = replace(
            scored.with_columns([column.only(column.design.scenario[column.attempts] == place)]),
            root=nodes[name],
        )
        check = _told(alone, _judged(alone, nodes[name], parts[name, scenario], new, old), signs, new, old)
        checks.append(replace(check, scenario=scenario, message=f"In {scenario}, {check.message}"))
    if parts and not fallen and not sunk:
        many = count(len({scenario for _, scenario in parts}), "scenario")
        checks.append(
            Check("regression", root.name, "passed", f"None of {many} is worse beyond noise.", scenario="*")
        )
    return _with_doubts(root, checks)


def falls_plainly(scored: Scored, new: int, old: int, record: TrackRecord) -> bool:
    """Say whether a single test shows that `regression_checks` would fail, which is many times quicker."""
    found = sure_drop(on_shared_units(scored, new, old), worths(scored), new, old, record)
    return found is not None and _falls(scored.tree.find(found[0]), found[1])


def _falls(node: Node, trial: DropTest) -> bool:
    is_noise = trial.p is not None and trial.p > trial.alpha
    return not is_noise and -trial.gap > (node.ignore_below or 0.0) * (1 + 1e-9)


def _judged(scored: Scored, node: Node, trial: DropTest, new: int, old: int) -> Check:
    score, before = (finite(scored.scores[node.name][variant]) for variant in (new, old))
    check = Check("regression", node.name, "passed", "", score, before, p=trial.p)
    if score is None or before is None:
        return replace(check, outcome="skipped", message=f"{node.name} lacks a score to compare.")
    start = "{} scores {}, against {}".format(node.name, *told_apart(score, before))
    allowed = node.ignore_below or 0.0
    if trial.p is None and node.ignore_below is None:
        needs = _NEEDS_NOISE if trial.gap < 0 else None
        return replace(check, outcome="skipped", message=f"{start}: noise cannot be estimated.", needs=needs)
    if _falls(node, trial):
        cause = f"by more than the {allowed:g} that it allows" if trial.p is None else "beyond noise"
        past = ", and further past the end of its scale" if math.isclose(score, before) else ""
        return replace(check, outcome="failed", message=f"{start}: worse {cause}{past}.")
    if trial.p is not None and trial.gap >= 0:
        return replace(check, message=f"{start}: no worse beyond noise.")
    if trial.p is not None and trial.p > trial.alpha:
        return replace(check, message=f"{start}: within noise.")
    return replace(check, message=f"{start}: no worse than the {allowed:g} that it allows.")


def _with_doubts(root: Node, checks: list[Check]) -> list[Check]:
    """Leave the gate in doubt where a node without noise fell, or where nothing at all could be tested.

    An allowance at the root speaks for its leaves, and the leaves' own tests or allowances for the root.
    """
    scored = [check for check in checks if None not in (check.score, check.baseline_score)]
    if scored and all(check.outcome == "skipped" for check in scored):
        return [replace(check, needs=_NEEDS_NOISE if check is scored[0] else None) for check in checks]
    is_covered = root.ignore_below is not None
    return [
        replace(check, needs=None) if is_covered or check.node == root.name else check for check in checks
    ]


def _told(scored: Scored, check: Check, signs: dict[str, int], new: int, old: int) -> Check:
    """Add a leaf's raw values and, to a failed check, the leaf that costs most and where it is worst."""
    leaf, has_failed = check.node, check.outcome == "failed"
    if check.score is None or check.baseline_score is None or not (has_failed or leaf in scored.columns):
        return check
    if leaf not in scored.columns:
        parts = leaf_parts(scored, scored.root, new, old)
        leaf = min(parts, key=lambda found: signs[check.node] * found[1])[0].name
    column = scored.columns[leaf]
    check = replace(check, reading=in_words(scored, leaf, new, old, since=True))
    if leaf == check.node:
        now, before = readings(scored, column, (new, old))
        check = replace(check, raw=now.raw, baseline_raw=before.raw, unit=column.unit)
    return (
        replace(check, worst=worst_drop(scored, column, new, old, signs[leaf] or 1)) if has_failed else check
    )
