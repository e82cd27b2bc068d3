"""Gates any of some builds against any other, on their evidence."""

from collections.abc import Sequence
from dataclasses import replace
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
from agentgauge.scoring.gates.options import BuildMarks, GateOptions, is_relative
from agentgauge.scoring.gates.regressions import falls_plainly, regression_checks
from agentgauge.scoring.gates.track import FEWEST_BUILDS, BuildScores, TrackRecord
from agentgauge.scoring.gates.trials import is_calm
from agentgauge.scoring.scores.directions import worths
from agentgauge.scoring.scores.scored import Scored, score_tree
from agentgauge.scoring.trees.tree import Tree
from agentgauge.wording import quoted

GateOutcome = Literal["passed", "failed", "cannot_tell"]


def outcome_of(checks: Sequence[Check]) -> GateOutcome:
    if deciding(checks):
        return "failed"
    return "cannot_tell" if any(check.needs for check in checks) else "passed"


def deciding(checks: Sequence[Check]) -> list[Check]:
    """Return the failed checks. While runs are still going a drop may come right, so only failed runs count then."""
    is_early = any(check.needs and check.kind == "failed_runs" for check in checks)
    return [
        check
        for check in checks
        if check.outcome == "failed" and (check.kind == "failed_runs" or not is_early)
    ]


class GateRunner:
    """Holds the evidence of some builds, oldest first, and knows each by its place among them."""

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

    def _record(self, scored: Scored, place: int, baseline: int) -> TrackRecord | None:
        is_long = place >= FEWEST_BUILDS
        return self.track.record(scored.root, worths(scored), place, baseline) if is_long else None

    def _against(self, scored: Scored, candidate: str, baseline: str) -> list[Check]:
        new, old = scored.place_of(candidate), scored.place_of(baseline)
        record = self._record(scored, self.builds.index(candidate), self.builds.index(baseline))
        if baseline in self.marks.left_out:
            needs = "Choose or pin another baseline, or count this one again."
            message = f"The baseline {quoted(baseline)} is left out."
            checks = [Check("score", scored.root.name, "skipped", message, needs=needs)]
        else:
            checks = [*coverage_checks(scored, new, old), *regression_checks(scored, new, old, record)]
        return list(map(_excused, checks)) if candidate in self.marks.accepted else checks

    def has_score(self, place: int) -> bool:
        scored, name = self._scored((self.builds[place],)), self.builds[place]
        return bool(np.isfinite(scored.scores[scored.root.name][scored.place_of(name)]))

    def passes(self, place: int, good: int) -> bool:
        """Say whether a build that is not accepted passes. It looks no further than the first sure fault."""
        candidate, baseline = self.builds[place], self.builds[good]
        scored = self._scored((baseline, candidate))
        new, old = scored.place_of(candidate), scored.place_of(baseline)
        if (record := self._record(scored, place, good)) and falls_plainly(scored, new, old, record):
            return False
        allowed = self.options.allow_failed_runs
        quick = [
            *score_checks(scored, new, self.options.fail_under),
            *unfinished_checks(scored, new, allowed),
            *coverage_checks(scored, new, old),
            *limit_checks(scored, new),
            failed_runs_check(scored, new, allowed),
        ]
        return outcome_of(quick) == "passed" and outcome_of(self.examine(candidate, baseline)[1]) == "passed"

    def passes_plainly(self, place: int, good: int) -> bool:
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
