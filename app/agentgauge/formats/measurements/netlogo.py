"""NetLogo's BehaviorSpace, versions 5 to 7: the table export, and the spreadsheet turned into one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from agentgauge.formats.base import Format, InputFile, Role, once_per_file
from agentgauge.formats.tables.delimited import Row
from agentgauge.formats.tables.layout import Settings, grid_layout, varying
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import (
    BLOCK_CELLS,
    RowBlock,
    Table,
    all_rows,
    first_rows,
    is_json_rows,
    table_under,
)
from agentgauge.records.runs import Run
from agentgauge.wording import quoted

RUN, STEP = "[run number]", "[step]"

_EVERY_STEP = "[all run data]"
_DATA = (_EVERY_STEP, "[final value]", "[initial & final values]")
_LENGTH = ("[steps]", "[total steps]")
_FAILURE = re.compile(r"<[\w.$]*(Exception|Error)\w*>")
_USE = "Export the experiment again with Table output (or Spreadsheet output), and add that file."


def recognises(file: InputFile) -> bool:
    if is_json_rows(file):
        return False
    cells = [cell.lower() for _, row in first_rows(file)[:20] for cell in row[:100]]
    return RUN in cells or any(cell.startswith("behaviorspace results") for cell in cells)


def read(file: InputFile) -> Iterator[Run]:
    table = _table(file)
    layout = grid_layout(file, table.header, _roles(table), varying(file, _settings))
    return read_measurements(file, table, layout)


def _roles(table: Table) -> list[Role]:
    # Parameters stand between the run's number and the step. One may come again as a metric.
    run, step = table.find(RUN) or 0, table.find(STEP) or 0
    roles: list[Role] = []
    for index, name in enumerate(table.header):
        if index in (run, step):
            roles.append("run" if index == run else "step")
        elif min(run, step) < index < max(run, step):
            roles.append("parameter" if name else "ignore")
        else:
            measured = [other for other, role in zip(table.header, roles, strict=False) if role == "metric"]
            roles.append("metric" if name and name not in measured else "ignore")
    return roles


def _settings(file: InputFile) -> Settings:
    table = _table(file)
    columns = [index for index, role in enumerate(_roles(table)) if role == "parameter"]
    found: dict[str, set[str]] = {table.header[index]: set() for index in columns}
    for block in table.blocks() if columns else ():
        for index in columns:
            found[table.header[index]].update(block.columns[index].distinct)
    return found


@once_per_file
def _table(file: InputFile) -> Table:
    rows = [[cell.lower() for cell in cells] for _, cells in first_rows(file)]
    index = next((index for index, cells in enumerate(rows) if RUN in cells), None)
    if index is None and any(
        cell.startswith("(mean)") or "stats version" in cell for cells in rows for cell in cells
    ):
        raise file.refusal(f"this is BehaviorSpace's stats export, which holds no runs. {_USE}")
    if index is None:
        raise file.refusal(f'there is no row with "{RUN}", so the export holds no runs. {_USE}')
    if "[reporter]" in rows[index]:
        raise file.refusal(f"this is BehaviorSpace's lists export, which holds no runs. {_USE}")
    table = table_under(file, index) if STEP in rows[index] else _Spreadsheet.of(file).as_table(file)
    return replace(
        table, blocks=lambda: (_without_failures(file, table, _unquoted(b)) for b in table.blocks())
    )


def _without_failures(file: InputFile, table: Table, block: RowBlock) -> RowBlock:
    # A reporter that fails, as the mean of no turtles does, has the error's name for its value.
    columns: list[Sequence[str]] = list(block.columns)
    for index, cells in enumerate(block.columns):
        failures = set(filter(_FAILURE.fullmatch, cells)) if cells.holds("<") else set()
        for failure in sorted(failures):
            cause = f"the reporter failed at some steps with {quoted(failure)}. Those have no value."
            file.warn("failed_reporter", cause, column=table.header[index])
        if failures:
            columns[index] = ["" if cell in failures else cell for cell in cells]
    return RowBlock(block.lines, columns)


def _unquoted(block: RowBlock) -> RowBlock:
    # NetLogo writes a string with its own quotes, inside those of the CSV file.
    columns = [
        [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in column]
        if column.holds('"')
        else column
        for column in block.columns
    ]
    return RowBlock(block.lines, columns)


@dataclass(frozen=True)
class _Spreadsheet:
    """The rows above the data. Each run has a column for each of `reporters`, after the labels' column.

    `about` is (runs, 1 + parameters): each run's number and settings.
    """

    parameters: Sequence[str]
    about: np.ndarray
    lengths: Sequence[str]
    reporters: Sequence[str]
    every_step: bool
    labels: int
    data_line: int

    @classmethod
    def of(cls, file: InputFile) -> "_Spreadsheet":
        above: list[list[str]] = []
        labels = 0
        for line, cells in all_rows(file):
            if not above and RUN in (lowered := [cell.lower() for cell in cells]):
                labels = lowered.index(RUN)
            elif not above or not any(cells[labels:]):
                continue
            above.append(cells[labels:])
            if cells[labels].lower() in _DATA:
                return cls._from_rows(file, above, labels, line)
        raise file.refusal("the experiment measured nothing, or the file is cut short. Add a reporter to it.")

    @classmethod
    def _from_rows(cls, file: InputFile, rows: list[list[str]], labels: int, line: int) -> "_Spreadsheet":
        numbers = [cell for cell in rows[0][1:] if cell]
        width = numbers.count(numbers[0]) if numbers else 0
        if not numbers or numbers != [number for number in dict.fromkeys(numbers) for _ in range(width)]:
            raise file.refusal(f'the row "{RUN}" does not give each run as many columns. {_USE}')

        def by_run(cells: list[str]) -> list[str]:
            return (cells[1:] + [""] * len(numbers))[: len(numbers) : width]

        settings = [cells for cells in rows[1:] if cells[0] and not cells[0].startswith("[")]
        lengths = next((cells for cells in rows if cells[0].lower() in _LENGTH), [""])
        return cls(
            parameters=[cells[0] for cells in settings],
            about=np.array([by_run(cells) for cells in (rows[0], *settings)], dtype=object).T,
            lengths=by_run(lengths),
            reporters=(rows[-1][1:] + [""] * width)[:width],
            every_step=rows[-1][0].lower() == _EVERY_STEP,
            labels=labels,
            data_line=line,
        )

    def as_table(self, file: InputFile) -> Table:
        header = (RUN, *self.parameters, STEP, *(name for name in self.reporters if name.lower() != STEP))
        separator = table_under(file, 0).separator
        return Table(header, [], lambda: self._blocks(file), separator=separator)

    def _blocks(self, file: InputFile) -> Iterator[RowBlock]:
        rows = ((line, cells) for line, cells in all_rows(file) if line > self.data_line and any(cells))
        done = 0
        while batch := list(islice(rows, BLOCK_CELLS // (len(self.about) * len(self.reporters)) + 2)):
            yield self._block(file, batch, done)
            done += len(batch)

    def _block(self, file: InputFile, batch: list[Row], done: int) -> RowBlock:
        start, size = self.labels + 1, len(self.about) * len(self.reporters)
        for line, cells in batch:
            if any(cells[:start]) or any(cells[start + size :]):
                raise file.refusal(
                    "this row does not line up with the runs above it. Remove or mend it.", line
                )
        padded = [(cells[start:] + [""] * size)[:size] for _, cells in batch]
        data = np.array(padded, dtype=object).reshape(len(batch), len(self.about), -1)
        # A run that stopped early has empty cells from there on.
        rows, runs = np.nonzero((data != "").any(axis=2))
        reported = data[rows, runs].T.tolist()
        names = [name.lower() for name in self.reporters]
        if STEP in names:
            steps = reported.pop(names.index(STEP))
        elif self.every_step:
            steps = (rows + done).astype(str).tolist()
        else:
            steps = [
                self.lengths[run] if row == len(batch) - 1 else "0"
                for row, run in zip(rows.tolist(), runs.tolist(), strict=True)
            ]
        lines = np.array([line for line, _ in batch])[rows].tolist()
        return RowBlock(lines, [*self.about[runs].T.tolist(), steps, *reported])


FORMAT = Format(
    "netlogo", "a NetLogo BehaviorSpace export", recognises, read, columns=lambda file: _table(file).header
)
