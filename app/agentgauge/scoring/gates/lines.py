"""A line of builds as the gate reads it: a few at a time, with what was found of them before."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from agentgauge.records.grouping import grouped
from agentgauge.records.samples import Evidence
from agentgauge.scoring.gates.options import BuildMarks


@dataclass(frozen=True, slots=True)
class StretchResult:
    """Holds what came of gating a stretch of builds in turn: the last `good` build, at its end or before it.

    It holds only while `key`, a digest of all that it rests on, is the same. `passed` has the outcome of each build
    that needed a close look, under a digest of its own, and so outlasts a change to the stretch's other builds.
    """

    key: str
    good: str | None
    passed: Mapping[str, bool]


@dataclass(frozen=True, slots=True)
class BuildLine:
    """Names builds, oldest first, and fetches the evidence of any of them.

    `known_metrics` names what a metric that some evidence lacks may have been meant as. A build's stamp changes
    whenever its evidence does. `kept` has the results of earlier replays with the same tree and options, by each
    stretch's first build, and `keep` is given each new one.
    """

    names: Sequence[str]
    marks: BuildMarks
    gather: Callable[[Sequence[str]], Evidence]
    known_metrics: Callable[[Evidence], Collection[str]]
    stamps: Mapping[str, str] = field(default_factory=dict)
    kept: Mapping[str, StretchResult] = field(default_factory=dict)
    keep: Callable[[str, StretchResult], None] = lambda first, result: None

    @classmethod
    def of(cls, evidence: Evidence, known_metrics: Collection[str], marks: BuildMarks) -> "BuildLine":
        """Make the line of builds whose evidence is all at hand."""
        samples = grouped(evidence.samples, lambda sample: sample.unit.variant)
        runs = grouped(evidence.runs, lambda run: run.variant)

        def gather(names: Sequence[str]) -> Evidence:
            return replace(
                evidence,
                variants=tuple(names),
                samples=[sample for name in names for sample in samples.get(name, ())],
                runs=[run for name in names for run in runs.get(name, ())],
            )

        return cls(evidence.variants, marks, gather, lambda _: known_metrics)
