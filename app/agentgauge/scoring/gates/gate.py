"""Runs a gate, which says whether a candidate build may pass and, if not, why."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from agentgauge.records.grouping import grouped
from agentgauge.records.samples import Evidence, Samples, Unit
from agentgauge.scoring.gates.checks import (
    Check,
    breaks_limits,
    failed_runs_check,
    limit_checks,
    score_checks,
)
from agentgauge.scoring.gates.coverage import coverage_checks, unfinished_checks
from agentgauge.scoring.gates.options import (
    BuildMarks,
    GateOptions,
    builds_needed,
    contenders,
    is_relative,
    wants_last_good,
)
from agentgauge.scoring.gates.regressions import regression_checks
from agentgauge.scoring.gates.track import FEWEST_BUILDS, BuildScores
from agentgauge.scoring.gates.trials import is_calm
from agentgauge.scoring.scores.directions import worths
from agentgauge.scoring.scores.readings import finite
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import caveats
from agentgauge.wording import count, listing, number, quoted

GateOutcome = Literal["passed", "failed", "cannot_tell"]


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


@np.errstate(all="ignore")
def run_gate(
    tree: Tree,
    evidence: Evidence,
    options: GateOptions,
    known_metrics: Collection[str] = (),
    marks: BuildMarks | None = None,
) -> Gate:
    """Gate the candidate. With a baseline, only those two builds decide which scenarios and optional nodes count."""
    marks = marks or BuildMarks()
    candidate, baseline = contenders(evidence.variants, options)
    builds = tuple(builds_needed(evidence.variants, tree, options))
    runner = _GateRunner(tree, replace(evidence, variants=builds), options, marks)
    if wants_last_good(builds, options):
        baseline = runner.last_good(builds.index(candidate))
    scored, checks = runner.examine(candidate, baseline)
    scores, outcome = scored.scores[scored.root.name], _outcome(checks)
    is_first = baseline is None and options.baseline is not None
    notes = [f"{quoted(candidate)} is the first build, so it has no baseline to meet."] if is_first else []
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
        warnings=(*notes, *map(str, caveats(scored, known_metrics))),
    )
    headline = _headline(gate, candidate in marks.accepted)
    if gate.passed and scored.dropped:
        headline += f" The optional {listing(scored.dropped, 3)} could not be tested."
    return replace(gate, headline=headline)


def _outcome(checks: Sequence[Check]) -> GateOutcome:
    if _deciding(checks):
        return "failed"
    return "cannot_tell" if any(check.needs for check in checks) else "passed"


def _deciding(checks: Sequence[Check]) -> list[Check]:
    """Return the failed checks. While runs are still going a drop may come right, so only failed runs count then."""
    is_early = any(check.needs and check.kind == "failed_runs" for check in checks)
    return [
        check
        for check in checks
        if check.outcome == "failed" and (check.kind == "failed_runs" or not is_early)
    ]


class _GateRunner:
    """Gates any of a line of builds against any other."""

    def __init__(self, tree: Tree, evidence: Evidence, options: GateOptions, marks: BuildMarks) -> None:
        self.tree, self.evidence, self.options, self.marks = tree, evidence, options, marks
        self.builds = evidence.variants

    @cached_property
    def everyone(self) -> Scored:
        return score_tree(self.tree, self.evidence, node=self.options.node)

    @cached_property
    def track(self) -> BuildScores:
        return BuildScores(self.everyone, self.marks.accepted)

    @cached_property
    def _samples(self) -> dict[str, list[Samples]]:
        return grouped(self.evidence.samples, lambda sample: sample.unit.variant)

    @cached_property
    def _runs(self) -> dict[str, list[Unit]]:
        return grouped(self.evidence.runs, lambda run: run.variant)

    def _scored(self, builds: tuple[str, ...]) -> Scored:
        if builds == self.builds or is_relative(self.tree, self.options):
            return self.everyone
        samples = [sample for build in builds for sample in self._samples.get(build, ())]
        runs = [run for build in builds for run in self._runs.get(build, ())]
        evidence = replace(self.evidence, variants=builds, samples=samples, runs=runs)
        return score_tree(self.tree, evidence, node=self.options.node)

    def examine(self, candidate: str, baseline: str | None) -> tuple[Scored, list[Check]]:
        options = self.options
        scored = self._scored((candidate,) if baseline is None else (baseline, candidate))
        new, against = scored.place_of(candidate), list[Check]()
        if baseline is not None:
            against = self._against(scored, candidate, baseline)
        own = score_checks(scored, new, options.fail_under)
        if own[0].outcome == "failed" and not is_relative(self.tree, options):
            # It may lack a score only for having no scenario in common with the baseline.
            has_own = score_checks(self._scored((candidate,)), 0, None)[0].outcome == "passed"
            own = [] if has_own and any(check.needs for check in against) else own
        return scored, [
            *own,
            *unfinished_checks(scored, new, options.allow_failed_runs),
            *against,
            *limit_checks(scored, new),
            failed_runs_check(scored, new, options.allow_failed_runs),
        ]

    def _against(self, scored: Scored, candidate: str, baseline: str) -> list[Check]:
        new, old, record = scored.place_of(candidate), scored.place_of(baseline), None
        if (place := self.builds.index(candidate)) >= FEWEST_BUILDS:
            record = self.track.record(scored.root, worths(scored), place, self.builds.index(baseline))
        if baseline in self.marks.left_out:
            needs = "Choose or pin another baseline, or count this one again."
            message = f"The baseline {quoted(baseline)} is left out."
            checks = [Check("score", scored.root.name, "skipped", message, needs=needs)]
        else:
            checks = [*coverage_checks(scored, new, old), *regression_checks(scored, new, old, record)]
        return list(map(_excused, checks)) if candidate in self.marks.accepted else checks

    def last_good(self, candidate: int) -> str | None:
        """Return the last build before this place that passes when all are gated in turn, or was accepted.

        Until one does, it is the first that has a score, so that a drop from it still shows.
        """
        accepted = [place for place in range(candidate) if self.builds[place] in self.marks.accepted]
        good = max(accepted, default=None)
        for place in range(0 if good is None else good + 1, candidate):
            if good is not None and self._passes_plainly(place, good):
                good = place
                continue
            scored, checks = self.examine(self.builds[place], None if good is None else self.builds[good])
            has_score = bool(
                np.isfinite(scored.scores[scored.root.name][scored.place_of(self.builds[place])])
            )
            if _outcome(checks) == "passed" or (good is None and has_score):
                good = place
        return self.builds[candidate - 1 if good is None else good] if candidate else None

    def _passes_plainly(self, place: int, good: int) -> bool:
        """Say whether the track record alone shows that a build passes. Most do, and this is many times quicker."""
        if place < FEWEST_BUILDS or not self._is_sound[place] or not self._is_like(place, good):
            return False
        record = self.track.record(self.everyone.root, self.track.signs, place, good)
        return bool(np.isfinite(record.gap).all()) and is_calm(record)

    @cached_property
    def _is_sound(self) -> np.ndarray:
        """By build, whether it passes every check that needs no baseline."""
        scored, design = self.everyone, self.everyone.design
        troubled = np.union1d(np.flatnonzero(design.lost | design.running), scored.failed)
        sound = (design.tally(troubled) == 0) & ~breaks_limits(scored) & (not scored.dropped)
        least = -np.inf if self.options.fail_under is None else self.options.fail_under
        return np.asarray(sound & (scored.scores[scored.root.name] >= least))

    def _is_like(self, first: int, second: int) -> bool:
        """Say whether two builds have the very same seeds and tasks, or no tasks and no seed in common."""
        design = self.everyone.design
        own, other = (np.arange(*np.searchsorted(design.variant, (b, b + 1))) for b in (first, second))
        places = np.unique(design.place(own)), np.unique(design.place(other))
        return np.array_equal(*places) or not (
            design.is_task[design.unit[other]].any() or np.isin(*places).any()
        )


def _excused(check: Check) -> Check:
    if check.outcome != "failed" and not check.needs:
        return check
    return replace(check, outcome="passed", needs=None, message=f"{check.message} That was accepted.")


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
    failed = _deciding(gate.checks)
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
