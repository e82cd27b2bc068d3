"""Parquet files in folders such as `variant=a/seed=1`, which are the parts of one table."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import PurePath

from agentgauge.formats.base import Bundle, InputFile, Role
from agentgauge.formats.paths import labels_of, printable
from agentgauge.formats.tables.layout import TableLayout
from agentgauge.formats.tables.parquet import folder_cells
from agentgauge.formats.tables.rows import RowBlock, Table, required_table
from agentgauge.formats.text import HEAD_LINES
from agentgauge.records.runs import Run

# What Arrow, Spark, Dask, DuckDB and Polars call the files. Any other name is the user's, and tells tables apart.
_PART = re.compile(r"part([-._]?\d.*)?|data_\d+|[\d_]+|[0-9a-f-]{32}.*")

# Reads a table under the layout that the last argument makes of the usual one.
Read = Callable[[InputFile, Table, Callable[[TableLayout], TableLayout]], Iterator[Run]]


def bundles(read: Read, own: Sequence[InputFile], _: Sequence[InputFile]) -> Iterator[Bundle]:
    tables: defaultdict[PurePath, list[InputFile]] = defaultdict(list)
    for file in own:
        if file.source.kind == "parquet" and not file.options.variant_from and (cells := folder_cells(file)):
            root = file.location.parents[len(cells)]
            tables[root if _PART.fullmatch(file.location.stem) else root / file.location.name].append(file)
    places = [place if place.name else PurePath("table") for place in tables]
    labels = labels_of(places, [True] * len(places)) if places else []
    for parts, label in zip(tables.values(), labels, strict=True):
        yield Bundle(parts, partial(_read_whole, read, parts, printable(label), alone=len(tables) == 1))


def _read_whole(read: Read, parts: Sequence[InputFile], label: str, *, alone: bool) -> Iterator[Run]:
    """Read the parts as one table.

    Without a variant column, the folders that differ and have no other role name the variant.
    """
    first, folders = parts[0], [folder_cells(part) for part in parts]
    whole = replace(first, name=f"{first.name} and its other parts" if parts[1:] else first.name, label=label)
    whole.warnings = first.warnings
    differing = {name for name in folders[0] if len({cells.get(name) for cells in folders}) > 1}
    settings: set[int] = set()

    def with_variant(layout: TableLayout) -> TableLayout:
        spare = () if layout.all("variant") else (*layout.all("metric"), *layout.all("parameter"))
        named = differing - set(first.options.roles)
        settings.update(c for c in spare if layout.header[c] in named and c != layout.seed)
        roles: list[Role] = ["variant" if c in settings else role for c, role in enumerate(layout.roles)]
        return replace(layout, roles=roles, by_parameters=bool(settings))

    for run in read(whole, _stacked([required_table(part) for part in parts]), with_variant):
        first.roles, first.examples = whole.roles, whole.examples
        yield replace(run, variant=f"{label}, {run.variant}") if settings and not alone else run


def _stacked(tables: Sequence[Table]) -> Table:
    """The tables one under another, with their rows numbered throughout."""
    header = tuple(dict.fromkeys(name for table in tables for name in table.header))

    def blocks() -> Iterator[RowBlock]:
        line = 2
        for table in tables:
            for block in table.blocks():
                named = dict(zip(table.header, block.columns, strict=True))
                lines = range(line, line := line + len(block))
                yield RowBlock(lines, [named.get(name) or [""] * len(block) for name in header])

    rows = (dict(zip(table.header, cells, strict=True)) for table in tables for cells in table.sample)
    return Table(header, [[row.get(name, "") for name in header] for row in islice(rows, HEAD_LINES)], blocks)
