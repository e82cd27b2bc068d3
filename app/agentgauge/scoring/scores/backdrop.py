"""What a score and a test owe to the variants that are compared but not at hand."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from agentgauge.scoring.trees.scales import Bounds


@dataclass(frozen=True, slots=True)
class LeafBackdrop:
    """Describes one leaf over all the variants.

    `scenarios` are those that count, each with the lowest and highest score of any attempt in it. `ends` are the
    raw values between which a relative scale runs. It is `lacked` if some variant has other leaves but not this.
    """

    scenarios: Mapping[str | None, Bounds]
    ends: tuple[float, ...]
    lacked: bool


@dataclass(frozen=True, slots=True)
class Backdrop:
    """Lets a few variants be scored and tested just as they would be among all.

    `ranked` variants have a score, and `running` says whether any has a run that is going. `others` are the
    leader's p-values against those that are not at hand, or bounds on them. Where they are not given, those
    variants are taken to be clearly behind.
    """

    leaves: Mapping[str, LeafBackdrop]
    ranked: int
    running: bool
    others: tuple[float, ...] = ()

    @property
    def lacked(self) -> Set[str]:
        return {name for name, leaf in self.leaves.items() if leaf.lacked}
