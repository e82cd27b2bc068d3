"""A plain table of measurements, wide or long: CSV, TSV, xlsx, JSON Lines or a JSON list."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agentgauge.formats.base import Format, InputFile, Role
from agentgauge.formats.cells import Mark, is_value, parse_number
from agentgauge.formats.tables.layout import Layout, chosen_roles, is_index, usual_roles
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.rows import Block, Table, required_table, table_of
from agentgauge.records.runs import Run
from agentgauge.wording import quoted

_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|(sum|mean|average|avg|summe|gesamt|итого):?", re.IGNORECASE)


def recognises(file: InputFile) -> bool:
    """Prose with commas also splits into rows, so something must show that this is a table."""
    table = table_of(file)
    if table is None:
        return False
    chosen = chosen_roles(file, table.header)
    has_roles = any(role not in ("metric", "ignore") for role in usual_roles(table, chosen))
    has_values = any(is_value(cell) for cells in table.sample for cell in cells)
    if len(table.header) == 1:
        return has_values and 2 * sum(is_value(cells[0]) for cells in table.sample) > len(table.sample)
    if table.separator is None or has_roles:
        return has_roles or has_values
    return has_values and table.even and table.passed_over is None


def read(file: InputFile) -> Iterator[Run]:
    table = required_table(file)
    layout = Layout(table.header, _roles(table, chosen_roles(file, table.header)))
    _warn_of_nameless(file, table)
    if table.passed_over:
        file.warn("this row stands above the column names, so it was left out.", table.passed_over)
    return read_measurements(
        file, replace(table, blocks=lambda: _without_footer(file, table, layout)), layout
    )


def _roles(table: Table, chosen: dict[int, Role]) -> list[Role]:
    """A variant, run or step column with nothing in it, as programs write for "none", is not there."""
    roles = usual_roles(table, chosen)
    blank = {
        index
        for index, role in enumerate(roles)
        if role in ("variant", "run", "step", "agent")
        and index not in chosen
        and not any(cells[index] for cells in table.sample)
        and not any(any(block.columns[index]) for block in table.blocks())
    }
    if not blank or not table.sample:
        return roles
    header = tuple("" if index in blank else name for index, name in enumerate(table.header))
    return _roles(replace(table, header=header), chosen)


def _warn_of_nameless(file: InputFile, table: Table) -> None:
    for index, name in enumerate(table.header):
        cells = [row[index] for row in table.sample if row[index]] if is_index(name) else []
        if not all(map(str.isdigit, cells)):
            cause = f"column {index + 1} has no name, so it was left out. It starts with {quoted(cells[0])}."
            file.warn(cause)


def _without_footer(file: InputFile, table: Table, layout: Layout) -> Iterator[Block]:
    """Leave out a note under the table, and a last row that sums up the others."""
    last, whole = None, True
    for block in table.blocks():
        if last:
            yield last
            whole = False
        last = block
    if last and _ends_in_note(last):
        file.warn(
            f"{quoted(last.columns[0][-1])} stands apart as a note, so it was left out.", last.lines[-1]
        )
        last = _less_last_row(last)
    if last and (label := _totals_label(last, layout, whole=whole)):
        file.warn(f"the row {quoted(label)} sums up the others, so it was left out.", last.lines[-1])
        last = _less_last_row(last)
    if last:
        yield last


def _less_last_row(block: Block) -> Block:
    return Block(block.lines[:-1], [column[:-1] for column in block.columns])


def _ends_in_note(block: Block) -> bool:
    first, *others = (column[-1] for column in block.columns)
    apart = len(block) > 1 and block.lines[-1] - block.lines[-2] > 1
    return apart and " " in first and not any(others) and first not in block.columns[0][:-1]


def _totals_label(block: Block, layout: Layout, *, whole: bool) -> str | None:
    """A variant or a metric may be named `mean` or `total`, so the name alone does not decide."""
    last = [column[-1] for column in block.columns]
    index = next((index for index, cell in enumerate(last) if cell), 0)
    above = block.columns[index][:-1]
    if not _TOTAL.fullmatch(last[index]) or last[index] in above or layout.roles[index] == "name":
        return None
    lacks_keys = any(
        not last[key] for key in (*layout.all("variant"), *layout.all("run"), *layout.all("name"))
    )
    among_numbers = bool(above) and all(map(is_value, filter(None, above)))
    if lacks_keys or among_numbers or (not whole and "total" in last[index].lower()):
        return last[index]
    measured = [block.columns[key] for key in (*layout.all("metric"), *layout.all("value"))]
    return last[index] if any(map(_sums_up, measured)) else None


def _sums_up(column: Sequence[str]) -> bool:
    mark: Mark = "," if any(cell.rfind(",") > cell.rfind(".") for cell in column) else "."
    *above, last = (parse_number(cell, mark) for cell in column)
    numbers = [number for number in above if number is not None]
    if last is None or len(set(numbers)) < 2:
        return False
    return any(math.isclose(last, sum(numbers) / by, rel_tol=1e-3) for by in (1, len(numbers)))


FORMAT = Format("table", "a table", recognises, read)
