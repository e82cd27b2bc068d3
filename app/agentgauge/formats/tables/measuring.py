"""Reads a table into runs, by its layout. One pass settles what each column holds; a second reads it.

The first pass saves what it has parsed, so the second seldom needs the file.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np

from agentgauge.errors import BadInput, Place, naming_options
from agentgauge.formats.ahead import ahead
from agentgauge.formats.base import InputFile, NothingToRead
from agentgauge.formats.cells import MISSING, Mark, Percent
from agentgauge.formats.dates import Dates, UnclearDate
from agentgauge.formats.points import PointBuffer, narrow
from agentgauge.formats.sizes import INEXACT_STEP
from agentgauge.formats.tables.columns import Column, Numbers
from agentgauge.formats.tables.divergence import Divergences
from agentgauge.formats.tables.duplicate_columns import check_one_table, told_apart
from agentgauge.formats.tables.footer import without_footer
from agentgauge.formats.tables.grouping import RowGrouper
from agentgauge.formats.tables.layout import TableLayout, check
from agentgauge.formats.tables.ordering import EPOCH_MILLISECONDS
from agentgauge.formats.tables.parsed import SavedBlocks, parse_ahead
from agentgauge.formats.tables.quantities import duration_in, time_in
from agentgauge.formats.tables.repeats import Repeats
from agentgauge.formats.tables.rows import RowBlock, Table
from agentgauge.formats.tables.values import ColumnKind, ColumnSurvey
from agentgauge.formats.tables.workbook import is_workbook
from agentgauge.records.arrays import Codes, Floats, Ints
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
    rows: Ints | None = None
    agent: str | None = None

    def of(self, block: RowBlock) -> Column:
        cells = block.columns[self.column]
        return cells if self.rows is None else cells.take(self.rows)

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
    # Whether some cells that were saved as numbers turned out to mean something else.
    needs_text: bool = False


def read_measurements(file: InputFile, table: Table, layout: TableLayout) -> Iterator[Run]:
    check(file, layout)
    if layout.plain:
        check_one_table(file, table, layout)
    layout = told_apart(file, table, layout)
    table = replace(table, blocks=partial(_blocks, file, table, layout))
    with SavedBlocks(file, layout) as saved:
        findings = _survey(file, table, layout, saved)
        if table.separator and saved.blocks > 1:
            from agentgauge.formats.tables.arrow import release_memory

            release_memory()
        points = PointBuffer(file, findings.averaging)
        grouping = RowGrouper(file, layout, points, has_repeats=findings.has_repeats)
        divergences = Divergences(findings.may_diverge, points)
        dates = _dates(file, table, layout)
        for block, numbers in ((block, {}) for block in table.blocks()) if findings.needs_text else saved:
            runs, times = grouping.runs_of(block), _times(file, block, layout, dates)
            _gather(file, block, numbers, layout, findings, runs, times, points, divergences)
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
    if table.separator:
        blocks = ahead(partial(parse_ahead, layout), table.blocks())
        table = replace(table, blocks=lambda: blocks)
    for block in without_footer(file, table, layout):
        yield _as_shown(block.plain(keep=numeric)) if is_workbook(file) else block


def _as_shown(block: RowBlock) -> RowBlock:
    # A workbook's percentages are read as they are shown, so that it agrees with the CSV file saved from it.
    shown = [[cell.shown() if type(cell) is Percent else cell for cell in cells] for cells in block.columns]
    return RowBlock(block.lines, shown)


def _survey(file: InputFile, table: Table, layout: TableLayout, saved: SavedBlocks) -> _Findings:
    typed, step = table.separator is None, layout.one("step")
    surveys: dict[str, ColumnSurvey] = {}
    units: dict[str, str] = {}
    steps = ColumnSurvey("" if step is None else layout.header[step], typed)
    rows, repeats = 0, Repeats(layout) if layout.plain else None
    as_numbers: set[str] = set()
    for block in table.blocks():
        if not rows:
            file.examples = _examples(layout, block)
        rows += len(block)
        numeric = saved.add(block)
        if repeats:
            repeats.add(block)
        if step is not None:
            steps.add(block.columns[step], block.lines.__getitem__)
        _check_named(file, block, layout)
        for found in _metric_cells(block, layout):
            as_numbers.update([found.metric] if found.column in numeric else ())
            if found.metric not in surveys:
                surveys[found.metric] = ColumnSurvey(
                    layout.header[found.column], typed, is_rate=layout.episodes
                )
            surveys[found.metric].add(found.of(block), partial(found.line, block))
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
    kinds = [findings.kinds[name] for name in as_numbers]
    kinds += [findings.steps] if step in saved.numeric else []
    findings.needs_text = any((kind.type, kind.mark) != ("number", ".") for kind in kinds)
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
    cells = block.columns[column].take(found.rows)
    for unit in filter(None, cells.distinct):
        if units.setdefault(found.metric, unit) != unit:
            cause = (
                f"{quoted(found.metric)} is in {quoted(unit)} here, but in "
                f"{quoted(units[found.metric])} above. Convert them to one unit."
            )
            raise file.refusal(cause, found.line(block, cells.index(unit)), layout.header[column])


def _check_named(file: InputFile, block: RowBlock, layout: TableLayout) -> None:
    name, value = layout.one("name"), layout.one("value")
    if name is not None and value is not None and "" in block.columns[name].distinct:
        for line, metric, cell in zip(block.lines, block.columns[name], block.columns[value], strict=True):
            if cell and not metric:
                raise file.refusal(
                    "the cell is empty, so this value has no metric.", line, layout.header[name]
                )


def _metric_cells(block: RowBlock, layout: TableLayout) -> Iterator[_Cells]:
    for index in layout.all("metric"):
        metric, agent = layout.metric_and_agent(index)
        yield _Cells(metric, index, agent=agent)
    name, value = layout.one("name"), layout.one("value")
    if name is None or value is None:
        return
    groups, names = block.columns[name].coded()
    order = np.argsort(narrow(groups, len(names)), kind="stable")
    for metric, rows in zip(names, np.split(order, np.cumsum(np.bincount(groups))[:-1]), strict=True):
        if metric:
            yield _Cells(metric, value, rows)


def _gather(
    file: InputFile,
    block: RowBlock,
    numbers: Mapping[int, Numbers],
    layout: TableLayout,
    findings: _Findings,
    runs: Codes,
    times: Floats | None,
    points: PointBuffer,
    divergences: Divergences,
) -> None:
    steps = _steps(file, block, numbers, layout, findings.steps)
    places = None if layout.by_row else times if steps is None else steps
    agent = layout.one("agent")
    agents = None if agent is None else _recoded(block.columns[agent], points.agent_codes)
    once = _first_of_each_step(runs, steps) if layout.shared else None
    for found in _metric_cells(block, layout):
        who = agents
        if found.column in layout.shared and once is not None:
            found, who = replace(found, rows=once), None
        elif found.agent is not None:
            who = points.agent_codes([found.agent]).repeat(len(block))
        rows = found.rows
        if found.column in numbers:
            values, filled = numbers[found.column].take(rows)
        else:
            values, filled = _values(found.of(block), findings.kinds[found.metric], points)
        if places is not None and divergences.watches(found.metric):
            own = slice(None) if rows is None else rows
            divergences.add(found.metric, runs[own], places[own], filled)
        if filled is not None:
            values, rows = values[filled], np.flatnonzero(filled) if rows is None else rows[filled]
        own_runs = runs if rows is None else runs.take(rows)
        metric = findings.metrics[found.metric]
        # The time itself gets no steps: cut at a time that all runs reached, it would be the same in all.
        axis = times if layout.order == "elapsed" and found.column != layout.clock else steps
        points.add(metric, own_runs, values, _at(axis, rows), _at(times, rows), _at(who, rows))


def _at(column: A | None, rows: Ints | None) -> A | None:
    return column if column is None or rows is None else column.take(rows)  # type: ignore[return-value]


def _recoded(cells: Column, codes_of: Callable[[list[str]], Codes]) -> Codes:
    codes, distinct = cells.coded()
    return codes_of(list(map(str, distinct))).take(codes)


def _values(cells: Column, kind: ColumnKind, points: PointBuffer) -> Numbers:
    if kind.type != "category":
        return kind.numbers(cells)
    filled, mask = cells.without(MISSING)
    return Numbers.spread(_recoded(filled, points.categories.codes).astype(np.float64), mask)


def _steps(
    file: InputFile, block: RowBlock, numbers: Mapping[int, Numbers], layout: TableLayout, kind: ColumnKind
) -> Floats | None:
    if (column := layout.one("step")) is None:
        return None
    steps = (numbers.get(column) or kind.numbers(block.columns[column])).values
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
    if not dates.time_format and (bare := cells.numbers()) and bare.filled is None:
        times = bare.values
    if times is None:
        if layout.order != "elapsed" and (dates.is_time_of_day or any(map(duration_in, cells[:1]))):
            # A time of day falls back at midnight, so it cannot order the points.
            return None
        try:
            # A time that cannot be read is left out, and arrival orders its point.
            seconds = [time_in(cell, dates) for cell in cells.distinct]
        except UnclearDate as doubt:
            cause = f"its times were left out, and its rows taken in their order: {doubt.diagnostic.cause}"
            file.warn("times_left_out", cause, hint=doubt.diagnostic.hint)
            return None
        times = np.array(seconds, np.float64).take(cells.coded()[0])
        if dates.time_format and any(cells.distinct) and np.isnan(times).all():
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
