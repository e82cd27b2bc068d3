"""Defines a gate's options, and picks the builds that they mean."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from agentgauge.errors import BadInput
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import names, relative_nodes
from agentgauge.wording import quoted

PREVIOUS = "previous"
LAST_GOOD = "last-good"


@dataclass(frozen=True, slots=True)
class GateOptions:
    """Says what a gate is to compare and require.

    `baseline` is a variant's name, `previous` or `last-good`. The candidate defaults to the newest other one.
    """

    baseline: str | None = None
    candidate: str | None = None
    fail_under: float | None = None
    node: str | None = None
    allow_failed_runs: bool = False

    def __post_init__(self) -> None:
        if self.fail_under is not None and not math.isfinite(self.fail_under):
            raise BadInput("The score to fail under must be a finite number.", field="fail_under")


@dataclass(frozen=True, slots=True)
class BuildMarks:
    """Names the builds whose drops the team has `accepted`, and those that it has `left_out`."""

    accepted: Collection[str] = ()
    left_out: Collection[str] = ()


def wants_last_good(variants: Sequence[str], options: GateOptions) -> bool:
    return options.baseline == LAST_GOOD and LAST_GOOD not in variants


def contenders(variants: Sequence[str], options: GateOptions) -> tuple[str, str | None]:
    """Pick the candidate and the baseline among `variants`, which are oldest first.

    There is no baseline for a project's first build, nor yet where it is to be the last good one.
    """
    previous = options.baseline == PREVIOUS and PREVIOUS not in variants
    named = options.baseline if not previous and not wants_last_good(variants, options) else None
    if named is not None:
        known_variant(named, variants, "baseline")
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
    if previous and candidate == variants[0] and variants[1:]:
        raise BadInput(
            f"No variant comes before {quoted(candidate)}, so it has no previous one to be gated against. "
            f"The variants are {names(variants, 60)}.",
            field="baseline",
        )
    return candidate, variants[variants.index(candidate) - 1] if previous and variants[1:] else named


def is_relative(tree: Tree, options: GateOptions) -> bool:
    """Say whether the scores at the gate depend on variants besides the candidate and the baseline."""
    return bool(relative_nodes(tree.under(options.node).root))
