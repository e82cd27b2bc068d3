"""Journal figures as samples, from the figures that are cached for each journal."""

from collections.abc import Collection, Iterable

from agentgauge.features.journals.runs import journals_of
from agentgauge.features.runs.samples import SampleScope
from agentgauge.journal.samples import JournalMetrics, is_journal_metric, needs_lengths
from agentgauge.records.samples import Samples
from agentgauge.records.series import Metric
from agentgauge.store.database import Database


def metrics(db: Database, scope: SampleScope) -> Iterable[Metric]:
    return journals_of(db, scope.project_id, scope.runs, with_lengths=True).metrics()


def samples(db: Database, scope: SampleScope, wanted: Collection[str]) -> Iterable[Samples]:
    if not any(map(is_journal_metric, wanted)):
        return ()
    logged = journals_of(db, scope.project_id, scope.runs, with_lengths=needs_lengths(wanted))
    return JournalMetrics(logged.runs, is_part=scope.is_part).samples(wanted)
