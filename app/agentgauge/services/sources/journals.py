"""Journal figures as samples, from the figures that are cached for each journal."""

from collections.abc import Collection, Iterable, Iterator

from agentgauge.journal.figures import Figures
from agentgauge.journal.samples import figure_samples, is_journal_metric, metrics_of
from agentgauge.records.samples import Samples
from agentgauge.records.series import Metric
from agentgauge.services.journals.cache import FIGURES, derived
from agentgauge.services.sources import Scope
from agentgauge.store.database import Database


def metrics(db: Database, scope: Scope) -> Iterable[Metric]:
    return dict.fromkeys(metric for _, figures in _figures(db, scope) for metric in metrics_of(figures))


def samples(db: Database, scope: Scope, wanted: Collection[str]) -> Iterable[Samples]:
    names = [name for name in wanted if is_journal_metric(name)]
    for run_id, figures in _figures(db, scope) if names else ():
        yield from figure_samples(scope.runs[run_id], figures, names)


def _figures(db: Database, scope: Scope) -> Iterator[tuple[int, Figures]]:
    found = derived(db, scope.project_id, scope.runs, [FIGURES])
    return ((run_id, found[run_id][FIGURES]) for run_id in sorted(found))
