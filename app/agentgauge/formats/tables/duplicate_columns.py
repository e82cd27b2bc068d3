"""Columns that share their name."""

import re
from dataclasses import replace

from agentgauge.formats.base import InputFile
from agentgauge.formats.tables.assignment import KEYS
from agentgauge.formats.tables.layout import TableLayout
from agentgauge.formats.tables.rows import Table
from agentgauge.records.grouping import grouped
from agentgauge.records.runs import plain_name
from agentgauge.wording import listing, quoted

# pandas reads a second `seed` as `seed.1`.
_AGAIN = re.compile(r"\.\d$")


def check_one_table(file: InputFile, table: Table, layout: TableLayout) -> None:
    """Refuse a row that names two variants, runs or steps, since half of its values would go to the wrong one."""
    names = [plain_name(_AGAIN.sub("", name)) for name in layout.header]
    pairs = [
        sorted((key, other))
        for role in KEYS
        for key in layout.all(role)
        for other, name in enumerate(names)
        if name and name == names[key] and other != key and layout.roles[other] != "ignore"
    ]
    for block in table.blocks() if pairs else ():
        for left, right in pairs:
            for line, one, other in zip(block.lines, block.columns[left], block.columns[right], strict=True):
                if other and one != other:
                    raise file.refusal(
                        f"column {left + 1} says {quoted(one)} and column {right + 1} says {quoted(other)}, as if "
                        "two tables stood side by side. Put one under the other, or rename one of the columns.",
                        line,
                        layout.header[left],
                    )


def told_apart(file: InputFile, table: Table, layout: TableLayout) -> TableLayout:
    """Rename columns that share a name.

    Exact copies are read once. Others all take their column's number, so that a tree cannot get the wrong one.
    """
    named = grouped(layout.all("metric"), layout.metric_and_agent)
    shared = {name: columns for name, columns in named.items() if len(columns) > 1}
    differing = {
        name
        for block in (table.blocks() if shared else ())
        for name, columns in shared.items()
        if len({tuple(block.columns[column]) for column in columns}) > 1
    }
    roles, renamed = list(layout.roles), dict(layout.renamed)
    for (metric, agent), columns in shared.items():
        if (metric, agent) in differing:
            renamed.update((column, (f"{metric} (column {column + 1})", agent)) for column in columns)
            names = listing(quoted(renamed[column][0]) for column in columns)
            file.warn(
                "namesakes",
                f"{len(columns)} columns are named {quoted(metric)}, so they were read as {names}.",
            )
        else:
            for column in columns[1:]:
                roles[column] = "ignore"
    return replace(layout, roles=roles, renamed=renamed) if shared else layout
