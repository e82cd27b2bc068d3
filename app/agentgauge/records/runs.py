"""A run as a file or a demo program gives it, before it is stored or scored."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from agentgauge.records.journals import Journal
from agentgauge.records.series import Series

RunState = Literal["running", "finished", "crashed"]
# What the user settles for runs that an earlier file has too.
Overlap = Literal["replace", "keep_both"]
# A run's origin, variant, scenario, task, occasion and name.
Identity = tuple[str, str, str | None, str | None, str, str]
SILENT_AFTER_SECONDS = 300

_SEED_NAMES = frozenset({"seed", "randomseed", "rng", "rngseed"})
_LONGEST_MADE_NAME = 400


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    """One execution of a variant, or a part of one.

    A large file yields a run in successive parts, which share an `identity`. `origin` is the file's
    name, because a run's name is unique only within its file, variant, scenario and task. Even there,
    runs of one origin share a name, as a trained policy's evaluations do, and `occasion` tells them apart.
    `seed` is set only where the source calls it a seed: it is what pairs runs across variants. `duration`
    is the run's length in seconds, where the source states it.
    """

    variant: str
    name: str
    series: tuple[Series, ...] = ()
    journal: Journal | None = None
    parameters: Mapping[str, str] = field(default_factory=dict)
    seed: str | None = None
    scenario: str | None = None
    state: RunState = "finished"
    origin: str = ""
    task: str | None = None
    duration: float | None = None
    occasion: str = ""

    @property
    def identity(self) -> Identity:
        return (self.origin, self.variant, self.scenario, self.task, self.occasion, self.name)


def plain_name(name: str) -> str:
    """Return a column's or parameter's name as it is matched: in any case, ignoring spaces, `-` and `_`."""
    return "".join(name.casefold().replace("-", "").replace("_", "").split())


def is_seed(parameter: str) -> bool:
    return plain_name(parameter) in _SEED_NAMES


def seed_of(parameters: Mapping[str, str]) -> str | None:
    return next((value for name, value in parameters.items() if is_seed(name)), None)


def variant_name(parameters: Mapping[str, str]) -> str:
    """Name the variant that these parameters, less any seed, make: `q=0.5, n=20`.

    A very long name is cut, and ends in a digest of the whole so that it stays unique.
    """
    whole = ", ".join(f"{name}={value}" for name, value in parameters.items() if not is_seed(name))
    if len(whole) <= _LONGEST_MADE_NAME:
        return whole
    return f"{whole[: _LONGEST_MADE_NAME - 10]}… {hashlib.sha256(whole.encode(errors='replace')).hexdigest()[:8]}"
