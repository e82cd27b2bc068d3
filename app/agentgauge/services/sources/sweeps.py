"""Attached sweep cells as samples."""

from collections.abc import Collection, Iterable

from agentgauge.records.samples import Samples
from agentgauge.records.series import Metric
from agentgauge.services.sources import Scope
from agentgauge.store.database import Database


def metrics(db: Database, scope: Scope) -> Iterable[Metric]:
    return []


def samples(db: Database, scope: Scope, wanted: Collection[str]) -> Iterable[Samples]:
    return []
