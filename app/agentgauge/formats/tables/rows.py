"""A CSV, TSV, xlsx, Parquet or JSON Lines file, however it was saved, as a header and streamed rows."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, islice, pairwise
from typing import Any

import numpy as np

from agentgauge.formats.ahead import ahead
from agentgauge.formats.base import InputFile, find_column, once_per_file
from agentgauge.formats.cells import is_number
from agentgauge.formats.json_text import AS_TYPED, json_batches, json_start
from agentgauge.formats.sizes import LONGEST_PATH, MOST_COLUMNS, check_table
from agentgauge.formats.tables import delimited, parquet
from agentgauge.formats.tables.columns import as_column
from agentgauge.formats.tables.commented import Comments
from agentgauge.formats.tables.delimited import Piece, Row
from agentgauge.formats.tables.header import find_header, find_units
from agentgauge.formats.tables.later_headers import check_headers, watched_columns
from agentgauge.formats.tables.qualtrics import extra_rows
from agentgauge.formats.tables.ragged import Shape, fitted, is_comment
from agentgauge.formats.tables.stray_quotes import check_quotes
from agentgauge.formats.tables.workbook import is_workbook, sheet_rows, typed_rows
from agentgauge.formats.text import CUT_OFF, HEAD_LINES, check_head_lines, storable

BLOCK_CELLS = 200_000

# Past this width a stretch has so few rows that a call to Arrow for each column costs more than it saves.
_MOST_ARROW_COLUMNS = 2000
_JSON_ROWS = re.compile(r'(\[\s*)?\{\s*"')


class RowBlock:
    """Successive rows, by column. Cells are stripped; `lines` has each row's line number."""

    def __init__(self, lines: Sequence[int], columns: Iterable[Sequence[str]]) -> None:
        self.lines, self.columns = lines, list(map(as_column, columns))

    def __len__(self) -> int:
        return len(self.lines)

    def without(self, rows: Collection[int]) -> "RowBlock":
        kept = np.delete(np.arange(len(self)), list(rows))
        return RowBlock(np.take(self.lines, kept).tolist(), [cells.take(kept) for cells in self.columns])

    def plain(self, keep: Collection[int] = ()) -> "RowBlock":
        """The same cells, with no `Text` outside the columns in `keep`."""
        columns = enumerate(self.columns)
        return RowBlock(self.lines, [cells if at in keep else list(map(str, cells)) for at, cells in columns])


@dataclass(frozen=True)
class Table:
    """A header, and the rows under it.

    `header` has "" for a column without a name. `sample` is the first rows, as wide as the header. Each call of
    `blocks` or `rows` is a new pass over the file, without its empty rows. `even` tells whether most rows are as
    wide as the header. `passed_over` is a line above it that looks like data. `wording` is the question that a
    survey's export gives under each name.
    """

    header: tuple[str, ...]
    sample: list[list[str]]
    blocks: Callable[[], Iterator[RowBlock]]
    units: Sequence[str] = ()
    separator: str | None = None
    even: bool = True
    passed_over: int | None = None
    wording: Sequence[str] = ()

    def rows(self) -> Iterator[tuple[int, Sequence[str]]]:
        for block in self.blocks():
            columns = block.columns if self.separator else block.plain().columns
            yield from zip(block.lines, zip(*columns, strict=True), strict=True)

    def find(self, *names: str) -> int | None:
        """The index of the first of these columns that the table has."""
        return find_column(self.header, *names)


@once_per_file
def table_of(file: InputFile) -> Table | None:
    """The file as a table, or None if no row of it could be a header."""
    if file.source.kind == "parquet":
        return _parquet_table(file)
    if is_json_rows(file):
        return _json_table(file)
    rows = first_rows(file)
    index = find_header([cells for _, cells in rows], file.options.roles)
    return None if index is None else table_under(file, index)


def required_table(file: InputFile) -> Table:
    if (table := table_of(file)) is None:
        check_head_lines(file)
        raise file.refusal("no row of column names was found.")
    return table


def first_columns(file: InputFile) -> Sequence[str]:
    """The column names that a file starts with, found without a pass over all of it."""
    if not is_json_rows(file):
        return table.header if (table := table_of(file)) else ()
    return re.findall(r'"([^"\\]+)"\s*:', json_start(file).partition("}")[0])


def has_columns(file: InputFile, *names: str) -> bool:
    return all(find_column(first_columns(file), name) is not None for name in names)


def is_json_rows(file: InputFile) -> bool:
    return _JSON_ROWS.match(json_start(file)) is not None


@once_per_file
def first_rows(file: InputFile) -> list[Row]:
    """The first rows of a text or a workbook as they stand, titles and empty ones too."""
    return list(islice(sheet_rows(file), HEAD_LINES)) if is_workbook(file) else delimited.sample_rows(file)


def all_rows(file: InputFile) -> Iterator[Row]:
    """Every row of a text or a workbook as it stands, for formats that have no one header."""
    return sheet_rows(file) if is_workbook(file) else delimited.delimited_rows(file)


def table_under(file: InputFile, index: int) -> Table:
    """The table whose header is `first_rows(file)[index]`."""
    (after, names), *below = first_rows(file)[index:]
    check_table(file, len(names))
    if _has_row_names(names, [cells for _, cells in below if any(cells)]):
        names = ["", *names]
    header = tuple(" ".join(name.split("\n")) for name in names)
    wording: list[str] = []
    if extra := extra_rows([names, *(cells for _, cells in below[:2])]):
        wording, after, below = fitted(below[0][1], len(header)), below[extra - 1][0], below[extra:]
    body = [(line, cells) for line, cells in below if any(cells) and cells != names]
    if units := find_units([cells for _, cells in body]):
        after = body.pop(0)[0]
    separator = None if is_workbook(file) else delimited.dialect_of(file).separator
    shape = Shape.of(len(names), [cells for _, cells in body])
    if file.source.unended and body and shape.is_cut(body[-1][1]):
        body.pop()
    comments = Comments.of([cells for _, cells in body if not is_comment(cells, len(names))])
    if separator is not None:
        body = [(line, cells) for line, cells in body if not comments.is_comment(cells[0])]

    def blocks() -> Iterator[RowBlock]:
        if separator is None:
            return _regular_blocks(file, names, shape, (row for row in typed_rows(file) if row[0] > after))
        watched = watched_columns(sample[0] if sample else ())
        return _data_blocks(
            file, names, watched, comments, _text_blocks(file, names, shape, separator, after)
        )

    sample = [fitted(cells, len(header)) for _, cells in body]
    even = 2 * sum(len(cells) == len(names) for _, cells in body) >= len(body)
    passed_over = next((line for line, cells in first_rows(file)[:index] if _is_data(cells, names)), None)
    return Table(
        header, sample, blocks, fitted(units or [], len(header)), separator, even, passed_over, wording
    )


def _has_row_names(names: list[str], body: list[list[str]]) -> bool:
    # R's `write.table` numbers the rows, but gives that column no cell in the header.
    numbered = (len(cells) == len(names) + 1 and cells[0] == str(row) for row, cells in enumerate(body, 1))
    return len(body) > 1 and all(numbered) and all(cells[-1] for cells in body) and not is_number(body[0][1])


def _is_data(cells: list[str], names: list[str]) -> bool:
    as_full = sum(map(bool, cells)) >= sum(map(bool, names))
    return (
        as_full and not cells[0].startswith("#") and not cells[0].endswith(":") and any(map(is_number, cells))
    )


def _text_blocks(
    file: InputFile, names: list[str], shape: Shape, separator: str, after: int
) -> Iterator[RowBlock]:
    stretches = delimited.stretches(file, after, len(names))
    parts = chain.from_iterable(ahead(partial(_split, names, shape.usual, separator), stretches))
    for part, following in pairwise(chain(parts, [None])):
        if isinstance(part, Piece):
            rows = delimited.rows_in(part, separator)
            check_quotes(file, part, rows, separator, len(names))
            if following is None and file.source.unended and shape.is_cut(rows[-1][1]):
                file.warn("cut_off", CUT_OFF, rows.pop()[0])
            yield from _regular_blocks(file, names, shape, rows, len(part.text) // 4)
        elif part:
            yield part


def _data_blocks(
    file: InputFile, names: list[str], watched: list[int], comments: Comments, blocks: Iterable[RowBlock]
) -> Iterator[RowBlock]:
    """Leaves out the rows that are commented out, and refuses a header that differs from the first."""
    for block in blocks:
        rows = comments.among(file, block.lines, block.columns[0])
        if data := block.without(rows) if rows else block:
            check_headers(file, names, watched, data.lines, data.columns)
            yield data


def _split(names: list[str], width: int, separator: str, pieces: list[Piece]) -> list[RowBlock | Piece]:
    """Make blocks of the pieces, but for those that have a row which needs a closer look."""
    from agentgauge.formats.tables.arrow import split_columns

    if width > _MOST_ARROW_COLUMNS:
        return list(pieces)
    found = split_columns(pieces[0].first, "".join(text for _, text in pieces), separator, width)
    if found is None or not all(spare.among([""]).all() for spare in found[1][len(names) :]):
        if len(pieces) == 1:
            return [pieces[0]]
        return [part for piece in pieces for part in _split(names, width, separator, [piece])]
    lines, columns = found[0], found[1][: len(names)]
    unwanted: list[int] = []
    # Empty rows are left out, and so is the header where files were joined end to end.
    for row in ([""] * len(names), *([names] if width == len(names) else [])):
        alike = np.ones(len(lines), np.bool_)
        for column, cell in zip(columns, row, strict=True):
            if not alike.any():
                break
            alike &= column.among([cell])
        unwanted += np.flatnonzero(alike).tolist()
    block = RowBlock(lines, columns)
    return [block.without(unwanted) if unwanted else block]


def _regular_blocks(
    file: InputFile, names: list[str], shape: Shape, rows: Iterable[Row], room: int = 0
) -> Iterator[RowBlock]:
    """Leaves out empty rows, and the header where files were joined end to end.

    A block has about `BLOCK_CELLS` cells, or as many as there is `room` for.
    """
    width = len(names)
    regular = (
        (line, cells if len(cells) == width else shape.regular(file, line, cells))
        for line, cells in rows
        if any(cells) and cells != names and not is_comment(cells, width)
    )
    while batch := list(islice(regular, max(BLOCK_CELLS, room) // width + 1)):
        lines, cells = zip(*batch, strict=True)
        yield RowBlock(lines, list(zip(*cells, strict=True)))


def _parquet_table(file: InputFile) -> Table | None:
    """Read a Parquet file as a table. Rows are numbered as the lines of a CSV file would be."""
    if not (header := tuple(parquet.column_names(file))):
        return None
    check_table(file, len(header))

    def blocks(size: int = BLOCK_CELLS // len(header) + 1) -> Iterator[RowBlock]:
        line = 2
        for columns in parquet.batches(file, size):
            lines: Sequence[int] = range(line, line := line + len(columns[0]))
            if all("" in column for column in columns):
                filled = list(map(any, zip(*columns, strict=True)))
                lines, columns = list(compress(lines, filled)), [list(compress(it, filled)) for it in columns]
            if lines:
                yield RowBlock(lines, columns)

    first = next(blocks(HEAD_LINES), RowBlock((), ()))
    return Table(header, [list(cells) for cells in zip(*first.columns, strict=True)], blocks)


def _json_table(file: InputFile) -> Table:
    """Read JSON objects as a table. Any line may bring a new key, so the header takes a pass of its own."""
    keys: dict[str, None] = {}
    sample: list[dict[str, Any]] = []
    length = 0
    for _, objects in json_batches(file, AS_TYPED):
        flat = _flattened(objects)
        keys.update(dict.fromkeys(chain.from_iterable(flat)))
        length += len(flat)
        check_table(file, len(keys), length)
        sample = sample or flat[:HEAD_LINES]

    def blocks() -> Iterator[RowBlock]:
        size = 10 * BLOCK_CELLS // len(keys) + 1
        for lines, objects in json_batches(file, AS_TYPED):
            kept = [(line, row) for line, row in zip(lines, _flattened(objects), strict=True) if row]
            for start in range(0, len(kept), size):
                numbers, rows = zip(*kept[start : start + size], strict=True)
                yield RowBlock(numbers, [_json_cells([row.get(key, "") for row in rows]) for key in keys])

    rows = [_json_cells([row.get(key, "") for key in keys]) for row in sample]
    return Table(tuple(_json_cells(list(keys))), rows, blocks)


def _flattened(objects: list[dict[str, Any]]) -> list[dict[str, Any]]:
    nested = dict in set(map(type, chain.from_iterable(map(dict.values, objects))))
    return [dict(islice(_leaves(found), MOST_COLUMNS + 1)) for found in objects] if nested else objects


def _leaves(found: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Flatten a nested object. `{"train": {"loss": 1}}` has the column `train/loss`."""
    for key, value in found.items():
        if isinstance(value, dict) and value and depth < 16 and len(prefix + key) <= LONGEST_PATH:
            yield from _leaves(value, f"{prefix}{key}/", depth + 1)
        else:
            yield prefix + key, value


def _json_cells(values: list[Any]) -> list[str]:
    if set(map(type, values)) != {str}:
        values = [value if isinstance(value, str) else _json_text(value) for value in values]
    joined = "".join(values)
    if not joined.isascii() or "\0" in joined:
        return list(map(json_name, values))
    return list(map(str.strip, values))


def json_name(text: str) -> str:
    return storable(text).strip()


def _json_text(value: object) -> str:
    return "" if value is None or value == {} else json.dumps(value, ensure_ascii=False)
