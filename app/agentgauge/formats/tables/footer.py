"""What people add under a table: a note, or a row of totals."""

import math
import re
from collections.abc import Iterator, Sequence

from agentgauge.formats.base import InputFile
from agentgauge.formats.cells import Mark, is_value, parse_number
from agentgauge.formats.tables.layout import Layout
from agentgauge.formats.tables.rows import Block, Table
from agentgauge.wording import quoted

_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|(sum|mean|average|avg|summe|gesamt|итого):?", re.IGNORECASE)


def without_footer(file: InputFile, table: Table, layout: Layout) -> Iterator[Block]:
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
