"""The open format as a table: one with an agent column, and a kind or text column."""

from collections.abc import Iterator, Sequence

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.cells import Mark, is_missing, parse_number
from agentgauge.formats.journals.columns import Columns
from agentgauge.formats.journals.fields import Fields, layout_of, opened
from agentgauge.formats.journals.runs import runs_of
from agentgauge.formats.tables.layout import chosen_roles
from agentgauge.formats.tables.rows import Table, is_json_rows, table_of
from agentgauge.records.runs import Run


def _recognises(file: InputFile) -> bool:
    table = None if is_json_rows(file) else table_of(file)
    if table is None or None not in (table.find("metric"), table.find("value")):
        return False
    metrics = {column for column, role in chosen_roles(file, table.header).items() if role == "metric"}
    header = ["" if column in metrics else name for column, name in enumerate(table.header)]
    columns = Columns.among(file, table.header)
    rows = table.sample or [header]
    return any(opened(columns.event(_fields(header, cells)))[1].is_event for cells in rows)


def _read(file: InputFile) -> Iterator[Run]:
    table = table_of(file)
    assert table is not None
    columns = Columns.among(file, table.header)
    file.roles = columns.shown(table.header)
    file.examples = {
        name: [*filter(None, dict.fromkeys(cells))][:3]
        for name, *cells in zip(table.header, *table.sample, strict=True)
    }
    return runs_of(
        file,
        lambda _: ((line, _fields(table.header, cells)) for line, cells in table.rows()),
        columns,
        _mark(table),
    )


def _fields(header: Sequence[str], cells: Sequence[str]) -> Fields:
    fields = dict(zip(header, cells, strict=True))
    fields.pop("", None)
    return fields


def _mark(table: Table) -> Mark:
    # A number that reads only one way settles the decimal mark. Failing that, semicolons mean commas.
    key_of = layout_of(table.header).key_of
    columns = [table.header.index(key_of[field]) for field in ("time", "value") if field in key_of]
    for cell in (cells[column] for cells in table.sample for column in columns):
        by_point, by_comma = (parse_number(cell, mark) is not None for mark in (".", ","))
        if not is_missing(cell) and by_point != by_comma:
            return "." if by_point else ","
    return "," if table.separator == ";" else "."


FORMAT = Format("event-table", "a journal in a table", _recognises, _read)
