"""Reads a table into runs, by its layout. One pass settles what each column holds; a second reads it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np

from agentgauge.errors import BadInput, Place, naming_options
from agentgauge.formats.base import InputFile, NothingToRead
from agentgauge.formats.cells import MISSING, Mark, Percent
from agentgauge.formats.dates import Dates, UnclearDate
from agentgauge.formats.points import Dictionary, PointBuffer
from agentgauge.formats.sizes import INEXACT_STEP
from agentgauge.formats.tables.divergence import Divergences
from agentgauge.formats.tables.duplicate_columns import check_one_table, told_apart
from agentgauge.formats.tables.footer import without_footer
from agentgauge.formats.tables.grouping import RowGrouper
from agentgauge.formats.tables.layout import TableLayout, check
from agentgauge.formats.tables.ordering import EPOCH_MILLISECONDS
from agentgauge.formats.tables.quantities import duration_in, time_in
from agentgauge.formats.tables.repeats import Repeats
from agentgauge.formats.tables.rows import RowBlock, Table
from agentgauge.formats.tables.values import ColumnKind, ColumnSurvey, without
from agentgauge.formats.tables.workbook import is_workbook
from agentgauge.records.arrays import Bools, Codes, Floats, Ints
from agentgauge.records.limits import LARGEST_STEP
from agentgauge.records.runs import Run
from agentgauge.records.series import Averaging, Metric
from agentgauge.wording import quoted

A = TypeVar("A", bound=np.ndarray)

# A metric's misfit is stored with it, and read later on pages and terminals alike.
_FOR_ANY_READER = {"--decimal": "“Decimal mark” on the import page, or with --decimal"}


@dataclass(frozen=True)
class _Cells:
    """One metric's cells in a block. `rows` says which of its rows they are, unless all."""

    metric: str
    column: int
    cells: Sequence[str]
    rows: Ints | None = None
    agent: str | None = None

    def line(self, block: RowBlock, cell: int) -> int:
        return block.lines[cell if self.rows is None else int(self.rows[cell])]


@dataclass
class _Findings:
    kinds: dict[str, ColumnKind] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    steps: ColumnKind = field(default_factory=ColumnKind)
    averaging: dict[str, Averaging] = field(default_factory=dict)
    has_repeats: bool = True
    may_diverge: dict[str, Metric] = field(default_factory=dict)


def read_measurements(file: InputFile, table: Table, layout: TableLayout) -> Iterator[Run]:
    check(file, layout)
    if layout.plain:
        check_one_table(file, table, layout)
    layout = told_apart(file, table, layout)
    table = replace(table, blocks=partial(_blocks, file, table, layout))
    findings = _survey(file, table, layout)
    points = PointBuffer(file, findings.averaging)
    grouping = RowGrouper(file, layout, points, has_repeats=findings.has_repeats)
    divergences = Divergences(findings.may_diverge, points)
    dates = _dates(file, table, layout)
    for block in table.blocks():
        runs = grouping.runs_of(block)
        _gather(file, block, layout, findings, runs, _times(file, block, layout, dates), points, divergences)
        if points.full:
            yield from points.parts()
    grouping.finish(
        [name for name, kind in findings.kinds.items() if kind.type == "category" and not kind.misfit]
    )
    has_steps = bool(layout.all("step"))
    divergences.mark(
        file, findings.metrics, steps=has_steps or layout.order == "elapsed", times=not has_steps
    )
    yield from points.parts()


def _blocks(file: InputFile, table: Table, layout: TableLayout) -> Iterator[RowBlock]:
    numeric = {*layout.all("metric"), *layout.all("value"), *layout.all("step")}
    for block in without_footer(file, table, layout):
        yield _as_shown(block.plain(keep=numeric)) if is_workbook(file) else block


def _as_shown(block: RowBlock) -> RowBlock:
    # A workbook's percentages are read as they are shown, so that it agrees with the CSV file saved from it.
    shown = [[cell.shown() if type(cell) is Percent else cell for cell in cells] for cells in block.columns]
    return RowBlock(block.lines, shown)


def _survey(file: InputFile, table: Table, layout: TableLayout) -> _Findings:
    typed, step = table.separator is None, layout.one("step")
    surveys: dict[str, ColumnSurvey] = {}
    units: dict[str, str] = {}
    steps = ColumnSurvey("" if step is None else layout.header[step], typed)
    rows, repeats = 0, Repeats(layout) if layout.plain else None
    for block in table.blocks():
        if not rows:
            file.examples = _examples(layout, block)
        rows += len(block)
        if repeats:
            repeats.add(block)
        if step is not None:
            steps.add(block.columns[step], block.lines.__getitem__)
        for found in _metric_cells(file, block, layout):
            if found.metric not in surveys:
                surveys[found.metric] = ColumnSurvey(
                    layout.header[found.column], typed, is_rate=layout.episodes
                )
            surveys[found.metric].add(found.cells, partial(found.line, block))
            _note_unit(file, table, block, layout, found, units)
    if not rows:
        raise NothingToRead("there are column names, but no rows under them.", place=Place(file.name))
    marks = {mark for survey in (steps, *surveys.values()) if not survey.word for mark in survey.marks}
    findings = _Findings(steps=_kind_of_steps(file, table, steps, marks))
    averaged = repeats is not None and repeats.settle(file, table)
    findings.has_repeats = repeats is None or repeats.found
    for name, survey in surveys.items():
        kind = findings.kinds[name] = survey.kind(file, table.separator, marks)
        misfit = kind.misfit.sentence(_FOR_ANY_READER) if kind.misfit else None
        findings.metrics[name] = Metric(name, kind.type, kind.unit or units.get(name), misfit=misfit)
        if layout.order == "matches" or survey.is_rate or (layout.episodes and kind.type == "category"):
            findings.averaging[name] = "all"
        elif averaged:
            findings.averaging[name] = "ties"
        # An agent's values may end because it has died, and a rate's last episode is like any other.
        is_curve = layout.plain and not layout.all("agent") and findings.averaging.get(name) != "all"
        if is_curve and survey.has_blanks and kind.type == "number":
            findings.may_diverge[name] = findings.metrics[name]
    return findings


def _kind_of_steps(file: InputFile, table: Table, steps: ColumnSurvey, marks: Collection[Mark]) -> ColumnKind:
    kind = steps.kind(file, table.separator, marks)
    if stray := steps.word or steps.boolean:
        cause = f"{quoted(stray.text)} is not a step."
        hint = naming_options("Mend it, or choose another column with", "--step-by")
        raise file.refusal(cause, stray.line, steps.column, hint=hint)
    if kind.misfit:
        raise BadInput.of(kind.misfit)
    return kind


def _examples(layout: TableLayout, block: RowBlock) -> dict[str, list[str]]:
    distinct = (list(dict.fromkeys(filter(None, cells[:500])))[:4] for cells in block.columns)
    return {name: [cell[:40] for cell in cells] for name, cells in zip(layout.header, distinct, strict=True)}


def _note_unit(
    file: InputFile, table: Table, block: RowBlock, layout: TableLayout, found: _Cells, units: dict[str, str]
) -> None:
    column = layout.one("unit")
    if column is None or found.rows is None:
        if table.units and table.units[found.column]:
            units[found.metric] = table.units[found.column]
        return
    cells = block.columns[column]
    for row in found.rows.tolist():
        if cells[row] and units.setdefault(found.metric, cells[row]) != cells[row]:
            cause = (
                f"{quoted(found.metric)} is in {quoted(cells[row])} here, but in "
                f"{quoted(units[found.metric])} above. Convert them to one unit."
            )
            raise file.refusal(cause, block.lines[row], layout.header[column])


def _metric_cells(file: InputFile, block: RowBlock, layout: TableLayout) -> Iterator[_Cells]:
    for index in layout.all("metric"):
        metric, agent = layout.metric_and_agent(index)
        yield _Cells(metric, index, block.columns[index], agent=agent)
    name, value = layout.one("name"), layout.one("value")
    if name is None or value is None:
        return
    names: Dictionary[str] = Dictionary()
    groups = names.codes(block.columns[name])
    values = np.fromiter(block.columns[value], object, len(block))
    grouped = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    for metric, rows in zip(names, grouped, strict=True):
        cells = values[rows].tolist()
        if metric:
            yield _Cells(metric, value, cells, rows)
        elif any(cells):
            line = block.lines[rows[next(place for place, cell in enumerate(cells) if cell)]]
            raise file.refusal("the cell is empty, so this value has no metric.", line, layout.header[name])


def _gather(
    file: InputFile,
    block: RowBlock,
    layout: TableLayout,
    findings: _Findings,
    runs: Codes,
    times: Floats | None,
    points: PointBuffer,
    divergences: Divergences,
) -> None:
    steps = _steps(file, block, layout, findings.steps)
    places = None if layout.by_row else times if steps is None else steps
    agent = layout.one("agent")
    agents = None if agent is None else points.agent_codes(block.columns[agent])
    once = _first_of_each_step(runs, steps) if layout.shared else None
    for found in _metric_cells(file, block, layout):
        rows, cells, who = found.rows, found.cells, agents
        if found.column in layout.shared and once is not None:
            rows, cells, who = once, [cells[row] for row in once.tolist()], None
        elif found.agent is not None:
            who = points.agent_codes([found.agent] * len(block))
        values, filled = _values(cells, findings.kinds[found.metric], points)
        if places is not None and divergences.watches(found.metric):
            own = slice(None) if rows is None else rows
            divergences.add(found.metric, runs[own], places[own], filled)
        if filled is not None:
            rows = np.flatnonzero(filled) if rows is None else rows[filled]
        own_runs = runs if rows is None else runs[rows]
        metric = findings.metrics[found.metric]
        # The time itself gets no steps: cut at a time that all runs reached, it would be the same in all.
        axis = times if layout.order == "elapsed" and found.column != layout.clock else steps
        points.add(metric, own_runs, values, _at(axis, rows), _at(times, rows), _at(who, rows))


def _at(column: A | None, rows: Ints | None) -> A | None:
    return column if column is None or rows is None else column.take(rows)  # type: ignore[return-value]


def _values(cells: Sequence[str], kind: ColumnKind, points: PointBuffer) -> tuple[Floats, Bools | None]:
    if kind.type != "category":
        return kind.numbers(cells)
    filled, mask = without(cells, MISSING)
    return points.categories.codes(list(map(str, filled))).astype(np.float64), mask


def _steps(file: InputFile, block: RowBlock, layout: TableLayout, kind: ColumnKind) -> Floats | None:
    if (column := layout.one("step")) is None:
        return None
    steps, filled = kind.numbers(block.columns[column])
    if filled is not None:
        given, steps = steps, np.full(len(block), np.nan)
        steps[filled] = given
    if (inexact := np.abs(steps) >= LARGEST_STEP).any():
        at = int(inexact.argmax())
        cause = "a step cannot be infinite." if np.isinf(steps[at]) else INEXACT_STEP
        raise file.refusal(cause, block.lines[at], layout.header[column])
    return steps


def _dates(file: InputFile, table: Table, layout: TableLayout) -> Dates:
    def column() -> Iterator[tuple[None, str]]:
        for block in table.blocks():
            yield from ((None, cell) for cell in block.columns[layout.clock or 0])

    return Dates(file.options.time_format, column, may_guess=False)


def _times(file: InputFile, block: RowBlock, layout: TableLayout, dates: Dates) -> Floats | None:
    if layout.clock is None:
        return None
    cells = block.columns[layout.clock]
    times = None
    if not dates.time_format:
        with suppress(ValueError):
            times = np.fromiter(map(float, cells), np.float64, len(cells))
    if times is None:
        if layout.order != "elapsed" and (dates.is_time_of_day or any(map(duration_in, cells[:1]))):
            # A time of day falls back at midnight, so it cannot order the points.
            return None
        try:
            # A time that cannot be read is left out, and arrival orders its point.
            seconds = {cell: time_in(cell, dates) for cell in dict.fromkeys(cells)}
        except UnclearDate as doubt:
            cause = f"its times were left out, and its rows taken in their order: {doubt.diagnostic.cause}"
            file.warn("times_left_out", cause, hint=doubt.diagnostic.hint)
            return None
        times = np.array([seconds[cell] for cell in cells], np.float64)
        if dates.time_format and any(cells) and np.isnan(times).all():
            # The format may be meant for a log that is read beside this table.
            file.warn(
                "guessed_times",
                f"its times do not fit the time format {quoted(dates.time_format)}, and were read without it.",
            )
            return _times(
                file, block, layout, Dates(column=lambda: ((None, cell) for cell in cells), may_guess=False)
            )
    return np.where(np.isinf(times), np.nan, np.where(times > EPOCH_MILLISECONDS, times / 1000, times))


def _first_of_each_step(runs: Codes, steps: Floats | None) -> Ints:
    places = 0 if steps is None else np.unique(steps, return_inverse=True)[1]
    return np.sort(np.unique(runs.astype(np.int64) << 32 | places, return_index=True)[1])
