"""Runs a gate, which says whether a candidate build may pass and, if not, why."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.samples import Evidence
from agentgauge.scoring.gates.checks import Check
from agentgauge.scoring.gates.coverage import awaited_games
from agentgauge.scoring.gates.lines import BuildLine
from agentgauge.scoring.gates.options import BuildMarks, GateOptions
from agentgauge.scoring.gates.replay import Replay
from agentgauge.scoring.gates.runner import GateOutcome, deciding, outcome_of
from agentgauge.scoring.scores.readings import finite
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import caveats
from agentgauge.wording import count, listing, number, quoted


@dataclass(frozen=True, slots=True)
class Gate:
    """Holds a gate's result. If it cannot tell, it has not `passed`, and the headline says what would settle it."""

    passed: bool
    outcome: GateOutcome
    headline: str
    tree: str
    node: str
    candidate: str
    baseline: str | None
    score: float | None
    baseline_score: float | None
    checks: tuple[Check, ...]
    warnings: tuple[str, ...]

    @property
    def is_acceptable(self) -> bool:
        """Whether it is held back only by its baseline, so that accepting it would let it pass."""
        blocking = [check for check in self.checks if check.outcome == "failed" or check.needs]
        return bool(blocking) and all(
            c.kind == "regression" or (c.kind == "score" and c.needs) for c in blocking
        )


def run_gate(
    tree: Tree,
    evidence: Evidence,
    options: GateOptions,
    known_metrics: Collection[str] = (),
    marks: BuildMarks | None = None,
) -> Gate:
    """Gate the candidate among builds whose evidence is all at hand."""
    return gate_of(Replay(tree, BuildLine.of(evidence, known_metrics, marks or BuildMarks()), options))


@np.errstate(all="ignore")
def gate_of(replay: Replay) -> Gate:
    """Gate the candidate. With a baseline, only those two builds decide which scenarios and optional nodes count."""
    tree, line, options, candidate = replay.tree, replay.line, replay.options, replay.candidate
    runner, baseline = replay.finish()
    scored, checks = runner.examine(candidate, baseline)
    checks += awaited_games(scored)
    scores, outcome = scored.scores[scored.root.name], outcome_of(checks)
    is_first = baseline is None and options.baseline is not None
    notes = [f"{quoted(candidate)} is the first build, so it has no baseline to meet."] if is_first else []
    if replay.is_relative and len(runner.builds) < len(line.names):
        notes.append(
            f"Relative scores are taken among {len(runner.builds):,} of the {len(line.names):,} builds: "
            "those near the candidate and its baseline."
        )
    gate = Gate(
        passed=outcome == "passed",
        outcome=outcome,
        headline="",
        tree=tree.name,
        node=scored.root.name,
        candidate=candidate,
        baseline=baseline,
        score=finite(scores[scored.place_of(candidate)]),
        baseline_score=None if baseline is None else finite(scores[scored.place_of(baseline)]),
        checks=tuple(checks),
        warnings=(*notes, *map(str, caveats(scored, line.known_metrics(runner.evidence)))),
    )
    headline = _headline(gate, candidate in line.marks.accepted)
    if gate.passed and scored.dropped:
        headline += f" The optional {listing(scored.dropped, 3)} could not be tested."
    return replace(gate, headline=headline)


def _headline(gate: Gate, is_accepted: bool) -> str:
    if gate.outcome == "failed":
        return _failure(gate)
    if gate.outcome == "cannot_tell":
        doubt = next(check for check in gate.checks if check.needs)
        whether = f"is worse than {gate.baseline}" if gate.baseline else "passes"
        return f"There is no telling whether {gate.candidate} {whether}. {doubt.message} {doubt.needs}"
    passes = f"{gate.candidate} passes the gate with {number(gate.score)}"
    if gate.baseline is None:
        return f"{passes}."
    if is_accepted:
        return f"{passes}: it was accepted, whatever it lost against {gate.baseline}."
    beyond = "noise" if any(check.p is not None for check in gate.checks) else "what the tree allows"
    return f"{passes}: nothing that matters is worse than in {gate.baseline} beyond {beyond}."


def _failure(gate: Gate) -> str:
    failed = deciding(gate.checks)
    if drops := [check for check in failed if check.kind == "regression"]:
        # The root comes first, and already tells of the leaf that costs it most.
        worst = drops[0] if drops[0].node == gate.node else min(drops, key=lambda check: check.p or 0.0)
        where = "" if worst.node == gate.node else f" in {worst.node}"
        where += f" in the scenario {worst.scenario}" if worst.scenario else ""
        sure = ", and that is unlikely to be noise" if worst.p is not None else " by more than is allowed"
        why = f" {'Mostly: ' if worst.node == gate.node else ''}{worst.reading}." if worst.reading else ""
        return f"{gate.candidate} is worse than {gate.baseline}{where}{sure}.{why}"
    more = f" {count(len(failed) - 1, 'more check fails', 'more checks fail')}." if failed[1:] else ""
    return f"{gate.candidate} fails the gate. {failed[0].message}{more}"
