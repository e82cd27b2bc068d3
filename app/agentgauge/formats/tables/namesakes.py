"""Columns of measurements that share their name."""

from dataclasses import replace

from agentgauge.formats.base import InputFile
from agentgauge.formats.tables.layout import Layout
from agentgauge.formats.tables.rows import Table
from agentgauge.wording import listing, quoted


def told_apart(file: InputFile, table: Table, layout: Layout) -> Layout:
    """Exact copies are read once. Others all take their column's number, so that a tree cannot get the wrong one."""
    named: dict[tuple[str, str | None], list[int]] = {}
    for column in layout.all("metric"):
        named.setdefault(layout.renamed.get(column, (layout.header[column], None)), []).append(column)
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
            file.warn(f"{len(columns)} columns are named {quoted(metric)}, so they were read as {names}.")
        else:
            for column in columns[1:]:
                roles[column] = "ignore"
    return replace(layout, roles=roles, renamed=renamed) if shared else layout
