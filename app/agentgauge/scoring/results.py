"""Defines what a verdict says, in plain values with None where there is none.

A saved verdict is this as JSON, and is read back for ever. So a field is never removed, and a new one needs a
default.
"""

from dataclasses import dataclass
from typing import Literal

from agentgauge.errors import Diagnostic

Status = Literal["EMPTY", "PARTIALLY_BOUND", "BOUND", "AGGREGATED"]
IntervalKind = Literal["exact", "approximate", "fixed", "no_variation"]
Outcome = Literal["winner", "too_close", "noise_unknown", "tie", "single", "no_score"]
Withheld = Literal[
    "failed_runs", "missing_results", "longer_runs", "lone_unit", "still_running", "older_builds", "matches"
]
Interval = tuple[float, float]


@dataclass(frozen=True, slots=True)
class NodeInfo:
    """Describes a node as it was scored. A leaf has a `metric`, and a composite an `aggregate`.

    `bounds` are what the scales allow. `unit` is the raw value's; `kind` is run, rater, repeat or game.
    """

    name: str
    parent: str | None
    depth: int
    weight: float
    description: str | None = None
    aggregate: str | None = None
    metric: str | None = None
    unit: str | None = None
    kind: str | None = None
    bounds: Interval | None = None


@dataclass(frozen=True, slots=True)
class NodeScore:
    """Holds one variant's score at one node. With no score, `possible` is the range that it could still take.

    A leaf also has its mean `raw` value (for categories, the commonest as `text`), and how many attempts it
    `used` of the `total` that would count had none failed.
    """

    score: float | None
    interval: Interval | None = None
    interval_kind: IntervalKind | None = None
    possible: Interval | None = None
    raw: float | None = None
    text: str | None = None
    used: int | None = None
    total: int | None = None


@dataclass(frozen=True, slots=True)
class VariantScore:
    """Holds one variant's score and its `rank`, which starts at 1 and is shared by equal scores.

    Of its `total` attempts it `used` all but those that `diverged`, `crashed` (or went silent) or are `blank`. It
    has no score where it `lacks_scenarios` that count, or failed throughout them.
    """

    name: str
    status: Status
    rank: int | None
    score: float | None
    interval: Interval | None
    interval_kind: IntervalKind | None
    possible: Interval | None
    chance_best: float | None
    missing: tuple[str, ...]
    diverged: int
    crashed: int
    nodes: dict[str, NodeScore]
    blank: int = 0
    used: int | None = None
    total: int | None = None
    lacks_scenarios: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Difference:
    """Holds the score of `first` less that of `second`, on their shared seeds, tasks or raters if nearly all are.

    `p` allows for the number of comparisons and for all that can withhold a win; `clear` is `p` ≤ 5%.
    """

    first: str
    second: str
    gap: float
    interval: Interval | None
    p: float | None
    clear: bool
    paired: bool


@dataclass(frozen=True, slots=True)
class GapPart:
    """Holds a leaf's `part` of a gap, in the root's score, with both variants' raw values."""

    leaf: str
    part: float
    first_raw: float | None
    second_raw: float | None
    unit: str | None
    sentence: str


@dataclass(frozen=True, slots=True)
class Gap:
    """Splits `first` less `second` over the leaves, largest first. Unless it is `exact`, the orders were sampled."""

    first: str
    second: str
    gap: float
    exact: bool
    parts: tuple[GapPart, ...]


@dataclass(frozen=True, slots=True)
class Flip:
    """Gives the weight past which `winner` leads instead."""

    weight: float
    winner: str


@dataclass(frozen=True, slots=True)
class LeadRange:
    """Gives the weights over which one variant leads. An end is None where the lead holds however far it goes."""

    start: float | None
    end: float | None
    leader: str


@dataclass(frozen=True, slots=True)
class WeightRange:
    """Holds the nearest flips below and above a node's weight, or None where no change that way flips the lead.

    `stretches` say who leads along the whole axis, lowest weights first. Early saved verdicts have none.
    """

    node: str
    weight: float
    lower: Flip | None
    higher: Flip | None
    stretches: tuple[LeadRange, ...] = ()

    @property
    def flips(self) -> list[Flip]:
        """The flips on both sides, the nearer first."""
        return sorted(
            filter(None, (self.lower, self.higher)), key=lambda flip: abs(flip.weight - self.weight)
        )


@dataclass(frozen=True, slots=True)
class Firmness:
    """Says whether other weights would give another winner.

    `weights` has the most fragile first, and `wins` each variant's share of wins as all weights wobble. `dominated`
    names, for each variant that is beaten on every leaf, the best variant that does so. `untried` counts the
    weights of a very large tree that were not searched for flips.
    """

    weights: tuple[WeightRange, ...]
    wins: dict[str, float]
    dominated: dict[str, str]
    untried: int = 0


@dataclass(frozen=True, slots=True)
class Verdict:
    """Says which variant is better, why, and how sure that is.

    `variants` are best first, then those without a score; `nodes` have parents first. `differences` set the leader
    against each other variant, and `gap` explains its lead over the second. `runs_needed` is the total for each
    variant at which a lead that is too close to call should show, and `runs_needed_range` its likely range, with
    None for no upper end. `design` is the experiment in a sentence. `withheld` says why a lead that is clear as
    measured is no win. `diagnostics` are the `warnings` as records.
    """

    tree: str
    root: str
    headline: str
    outcome: Outcome
    winner: str | None
    provisional: bool
    runs_needed: int | None
    variants: tuple[VariantScore, ...]
    nodes: tuple[NodeInfo, ...]
    differences: tuple[Difference, ...]
    gap: Gap | None
    firmness: Firmness | None
    warnings: tuple[str, ...]
    version: int = 1
    design: str = ""
    withheld: Withheld | None = None
    runs_needed_range: tuple[int, int | None] | None = None
    diagnostics: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True, slots=True)
class Coverage:
    """Says that a verdict ranks only the `shown` of a project's `builds`.

    It `weighs_all` if its scores, its winner or the lack of one are those of all builds together. Otherwise it
    speaks of the shown alone, and names no winner but of an older window. It is `pending` while
    older builds are still being summed up or tested. `older` and `newer` are the values of
    `before` for the neighbouring windows, and `can_show_all` says whether `all_variants` would list every build.
    """

    builds: int
    shown: int
    weighs_all: bool
    pending: bool
    can_show_all: bool
    older: str | None
    newer: str | None
