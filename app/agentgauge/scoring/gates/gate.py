"""A gate: whether a candidate build may pass, and if not, why."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.samples import Evidence
from agentgauge.scoring.gates.checks import Check, failed_runs_check, limit_checks, score_checks
from agentgauge.scoring.gates.regressions import regression_checks
from agentgauge.scoring.scores.readings import finite
from agentgauge.scoring.scores.scored import Scored, known_variant, score_tree
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import caveats, names, relative_nodes
from agentgauge.wording import count, number, quoted

PREVIOUS = "previous"


@dataclass(frozen=True, slots=True)
class GateOptions:
    """`baseline` is a variant's name, or `previous`. The candidate defaults to the newest other variant."""

    baseline: str | None = None
    candidate: str | None = None
    fail_under: float | None = None
    node: str | None = None
    allow_failed_runs: bool = False

    def __post_init__(self) -> None:
        if self.fail_under is not None and not math.isfinite(self.fail_under):
            raise BadInput("The score to fail under must be a finite number.", field="fail_under")


@dataclass(frozen=True, slots=True)
class Gate:
    passed: bool
    headline: str
    tree: str
    node: str
    candidate: str
    baseline: str | None
    score: float | None
    baseline_score: float | None
    checks: tuple[Check, ...]
    warnings: tuple[str, ...]


def contenders(variants: Sequence[str], options: GateOptions) -> tuple[str, str | None]:
    """The candidate and the baseline among `variants`, which are oldest first."""
    previous = options.baseline == PREVIOUS and PREVIOUS not in variants
    named = (
        None
        if previous or options.baseline is None
        else known_variant(options.baseline, variants, "baseline")
    )
    if options.candidate is not None:
        candidate = known_variant(options.candidate, variants, "candidate")
    elif others := [variant for variant in variants if variant != named]:
        candidate = others[-1]
    else:
        found = f"the baseline {quoted(named)} is the only variant" if named else "there are no variants"
        raise BadInput(f"There is no candidate to gate: {found}.", field="candidate")
    if candidate == named:
        raise BadInput(
            f"{quoted(named)} is both baseline and candidate. Name two variants.", field="baseline"
        )
    if previous and candidate == variants[0]:
        raise BadInput(
            f"No variant comes before {quoted(candidate)}, so it has no previous one to be gated against. "
            f"The variants are {names(variants, 60)}.",
            field="baseline",
        )
    return candidate, variants[variants.index(candidate) - 1] if previous else named


def needs_all_variants(tree: Tree, options: GateOptions) -> bool:
    """Whether the scores at the gate depend on variants besides the candidate and the baseline."""
    return bool(relative_nodes(tree.under(options.node).root))


@np.errstate(all="ignore")
def run_gate(
    tree: Tree, evidence: Evidence, options: GateOptions, known_metrics: Collection[str] = ()
) -> Gate:
    """With a baseline, only the two builds decide which scenarios and optional nodes count."""
    candidate, baseline = contenders(evidence.variants, options)
    if baseline is not None and not needs_all_variants(tree, options):
        evidence = replace(evidence, variants=(baseline, candidate))
    scored = score_tree(tree, evidence, node=options.node)
    new, old = scored.place_of(candidate), None if baseline is None else scored.place_of(baseline)
    regressions = [] if old is None else regression_checks(scored, new, old)
    checks = (
        *score_checks(scored, new, options.fail_under),
        *regressions,
        *limit_checks(scored, new),
        failed_runs_check(scored, new, options.allow_failed_runs),
    )
    scores = scored.scores[scored.root.name]
    gate = Gate(
        passed=all(check.outcome != "failed" for check in checks),
        headline="",
        tree=tree.name,
        node=scored.root.name,
        candidate=candidate,
        baseline=baseline,
        score=finite(scores[new]),
        baseline_score=None if old is None else finite(scores[old]),
        checks=checks,
        warnings=(*_untested(scored, regressions, baseline), *caveats(scored, known_metrics)),
    )
    return replace(gate, headline=_headline(gate))


def _untested(scored: Scored, regressions: Sequence[Check], baseline: str | None) -> list[str]:
    warnings = []
    if lacking := [c.node for c in regressions if c.baseline_score is None and c.node in scored.columns]:
        warnings.append(
            f"The baseline {quoted(baseline)} has no value for {names(lacking)}, so no drop can show there."
        )
    if blind := [c.node for c in regressions if c.p is None and None not in (c.score, c.baseline_score)]:
        warnings.append(
            f"Noise cannot be estimated for {names(blind)}: that takes two or more runs a build in some scenario. "
            "With one run, a drop fails the gate only where its node states an ignore_below."
        )
    return warnings


def _headline(gate: Gate) -> str:
    failed = [check for check in gate.checks if check.outcome == "failed"]
    if drops := [check for check in failed if check.kind == "regression"]:
        # The root comes first, and already tells of the leaf that costs it most.
        worst = drops[0] if drops[0].node == gate.node else min(drops, key=lambda check: check.p or 0.0)
        where = "" if worst.node == gate.node else f" in {worst.node}"
        sure = ", and that is unlikely to be noise" if worst.p is not None else " by more than is allowed"
        why = f" {'Mostly: ' if worst.node == gate.node else ''}{worst.reading}." if worst.reading else ""
        return f"{gate.candidate} is worse than {gate.baseline}{where}{sure}.{why}"
    if failed:
        more = f" {count(len(failed) - 1, 'more check fails', 'more checks fail')}." if failed[1:] else ""
        return f"{gate.candidate} fails the gate. {failed[0].message}{more}"
    passes = f"{gate.candidate} passes the gate with {number(gate.score)}"
    if gate.baseline is None:
        return f"{passes}."
    if not any(check.p is not None for check in gate.checks):
        if gate.baseline_score is None:
            return (
                f"{passes}, but {gate.baseline} has no score to hold it to. Choose a baseline that has one."
            )
        return f"{passes}, but there are too few runs to tell whether it is worse than {gate.baseline}."
    return f"{passes}: nothing that matters is worse than in {gate.baseline} beyond noise."
