"""What people add to a table: a note under it, or rows that sum up others."""

from collections.abc import Iterator
from itertools import chain, pairwise

from agentgauge.formats.base import InputFile
from agentgauge.formats.tables.layout import TableLayout
from agentgauge.formats.tables.rows import RowBlock, Table
from agentgauge.formats.tables.summaries import Summaries
from agentgauge.wording import count, listing, quoted


def without_footer(file: InputFile, table: Table, layout: TableLayout) -> Iterator[RowBlock]:
    """Leave out a note under the table, and any row of totals or averages."""
    summaries, left_out = Summaries(layout), dict[int, str]()
    for index, (block, following) in enumerate(pairwise(chain(table.blocks(), [None]))):
        assert block is not None
        if following is None and _ends_in_note(block):
            note = quoted(block.columns[0][-1])
            file.warn("row_left_out", f"{note} stands apart as a note, so it was left out.", block.lines[-1])
            block = block.without({len(block) - 1})
        labels = summaries.among(block, ends_long_table=index > 0 and following is None)
        left_out.update((block.lines[row], label) for row, label in labels.items())
        if len(labels) < len(block):
            yield block.without(labels) if labels else block
    if left_out:
        line = min(left_out)
        first, *others = (left_out[line] for line in sorted(left_out))
        names = listing((quoted(label) for label in dict.fromkeys(others) if label != first), most=12)
        names = names and f", with {names}"
        more = f" Likewise {count(len(others), 'other row')}{names}." if others else ""
        mend = (
            "If a run is among them, name it like the other runs."
            if others
            else "If it is a run, name it like the other runs."
        )
        file.warn(
            "row_left_out",
            f"the row {quoted(first)} sums up others, so it was left out.{more}",
            line,
            hint=mend,
        )


def _ends_in_note(block: RowBlock) -> bool:
    if len(block) < 2:
        return False
    first, *others = (column[-1] for column in block.columns)
    apart = block.lines[-1] - block.lines[-2] > 1
    return apart and " " in first and not any(others) and first not in block.columns[0][:-1]
