"""Where samples come from. Each module here has the two functions of `Source`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from agentgauge.records.samples import Samples, Unit
from agentgauge.records.series import Metric
from agentgauge.services.access import Caller
from agentgauge.store.database import Database


@dataclass(frozen=True, slots=True)
class Scope:
    """The variants' names and the runs that count, by id. Access has been checked already.

    Where a run's journal and its measurements came apart, both ids have the unit of the measurements.
    """

    caller: Caller
    project_id: int
    variants: Mapping[int, str]
    runs: Mapping[int, Unit]


class Source(Protocol):
    def metrics(self, db: Database, scope: Scope) -> Iterable[Metric]:
        """What a tree could name."""

    def samples(self, db: Database, scope: Scope, wanted: Collection[str]) -> Iterable[Samples]:
        """The samples of the metrics with these names."""
