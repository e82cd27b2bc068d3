"""Every point of a metric, as a long table that can be imported again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from agentgauge.access.roles import Caller
from agentgauge.errors import NotFound
from agentgauge.features.metrics.selection import MetricSelection, SelectedSeries, chosen_series
from agentgauge.features.samples.windows import roster_of
from agentgauge.records.series import NO_AGENT, Series
from agentgauge.scoring.series.order import in_order
from agentgauge.store import series as stored_series
from agentgauge.store.database import Database, batches
from agentgauge.wording import quoted

COLUMNS = ("variant", "run", "seed", "scenario", "metric", "unit", "agent", "step", "time", "value")

_ROWS_AT_ONCE = 50_000
_BUILDS_AT_ONCE = 100


def rows(
    db: Database, caller: Caller, *, project_id: int, selection: MetricSelection
) -> Iterator[Sequence[object]]:
    """List every point as a row. It refuses at once; then it holds one long series or a few short ones at a time,
    and no transaction while the reader is slow.
    """

    def listed(part: MetricSelection) -> list[SelectedSeries]:
        with db.read() as session:
            return chosen_series(session, caller, project_id, part)

    parts = [selection]
    if selection.run_id is None and not selection.variants:
        builds = batches(roster_of(db, project_id).counted, _BUILDS_AT_ONCE)
        parts = [replace(selection, builds=tuple(some)) for some in builds] or parts
    chosen = filter(None, map(listed, parts))
    if (first := next(chosen, None)) is None:
        raise NotFound(f"No run here has measured {quoted(selection.metric)}.", field="metric")
    return (row for some in chain([first], chosen) for row in _rows(db, some))


def _loaded(db: Database, chosen: Sequence[SelectedSeries]) -> Iterator[tuple[SelectedSeries, Series]]:
    groups: list[list[SelectedSeries]] = []
    points = _ROWS_AT_ONCE
    for each in chosen:
        if (points := points + each.points) > _ROWS_AT_ONCE or not groups:
            groups.append([])
            points = each.points
        groups[-1].append(each)
    for group in groups:
        with db.read() as session:
            found = dict(stored_series.load(session, [each.series_id for each in group]))
        yield from ((each, in_order(found.pop(each.series_id))) for each in group if each.series_id in found)


def _rows(db: Database, chosen: Sequence[SelectedSeries]) -> Iterator[Sequence[object]]:
    named: set[tuple[str | None, ...]] = set()
    seeds = Counter(run[:2] for run in {(c.unit.variant, c.unit.pairing, c.unit.name) for c in chosen})
    for each, series in _loaded(db, chosen):
        unit = each.unit
        # Two runs of one name would be read back as one, but for their scenario or a seed that crosses names.
        place = (unit.variant, unit.scenario, unit.pairing if seeds[unit.variant, unit.pairing] > 1 else None)
        name = f"{unit.name} ({unit.key})" if (*place, unit.name) in named else unit.name
        named.add((*place, name))
        labels = (unit.variant, name, unit.pairing, unit.scenario, each.metric.name, each.metric.unit)
        for start in range(0, len(series), _ROWS_AT_ONCE):
            part = series.take(slice(start, start + _ROWS_AT_ONCE))
            yield from zip(*map(repeat, labels), *_columns(part), strict=False)


def _columns(series: Series) -> list[Sequence[object]]:
    blank: Sequence[object] = [None] * len(series)
    agents, values = blank, series.values.tolist()
    if series.agent_codes is not None:
        agents = [None if code == NO_AGENT else series.agents[code] for code in series.agent_codes.tolist()]
    if series.metric.type == "category":
        values = [series.categories[int(code)] for code in values]
    elif series.metric.type == "boolean":
        values = list(map(bool, values))
    steps, times = (blank if column is None else _cells(column) for column in (series.steps, series.times))
    return [agents, steps, times, values]


def _cells(column: np.ndarray) -> list[float | None]:
    return [int(cell) if cell.is_integer() else (cell if cell == cell else None) for cell in column.tolist()]
