"""A plain table of measurements, wide or long: CSV, TSV, xlsx, JSON Lines or a JSON list."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from agentgauge.formats.base import Format, InputFile, Role
from agentgauge.formats.cells import is_value
from agentgauge.formats.tables import partitions
from agentgauge.formats.tables.layout import TableLayout, chosen_roles, is_index, usual_roles
from agentgauge.formats.tables.measuring import read_measurements
from agentgauge.formats.tables.quantities import quantity_in
from agentgauge.formats.tables.roles import settled_layout
from agentgauge.formats.tables.rows import Table, required_table, table_of
from agentgauge.records.runs import Run
from agentgauge.wording import quoted


def recognises(file: InputFile) -> bool:
    # Prose with commas also splits into rows, so something must show that this is a table.
    table = table_of(file)
    if table is None:
        return False
    chosen = chosen_roles(file, table.header)
    has_roles = any(role not in ("metric", "ignore") for role in usual_roles(table, chosen))
    has_values = any(is_value(cell) or quantity_in(cell) for cells in table.sample for cell in cells)
    if len(table.header) == 1:
        return has_values and 2 * sum(is_value(cells[0]) for cells in table.sample) > len(table.sample)
    if table.separator is None or has_roles:
        return has_roles or has_values
    return has_values and table.even and table.passed_over is None


def layout_of(file: InputFile) -> TableLayout:
    return _layout(file, required_table(file))


def _layout(file: InputFile, table: Table) -> TableLayout:
    return settled_layout(file, table, chosen_roles(file, table.header), partial(_roles, table))


def read(file: InputFile) -> Iterator[Run]:
    return _read(file, required_table(file), lambda layout: layout)


def _read(file: InputFile, table: Table, amended: Callable[[TableLayout], TableLayout]) -> Iterator[Run]:
    layout = amended(_layout(file, table))
    _warn_of_nameless(file, table)
    if table.passed_over:
        file.warn(
            "row_left_out", "this row stands above the column names, so it was left out.", table.passed_over
        )
    return read_measurements(file, table, layout)


def _roles(table: Table, chosen: Mapping[int, Role]) -> list[Role]:
    # A variant, run or step column with nothing in it, as programs write for "none", is not there.
    roles = usual_roles(table, chosen)
    blank = {
        index
        for index, role in enumerate(roles)
        if role in ("variant", "run", "step", "agent")
        and index not in chosen
        and not any(cells[index] for cells in table.sample)
        and not any(any(block.columns[index].distinct) for block in table.blocks())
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
            file.warn("column_left_out", cause)


FORMAT = Format("table", "a table", recognises, read, bundles=partial(partitions.bundles, _read))
