"""A Parquet file's cells as text, so that it reads like the CSV file it could be saved as."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

from agentgauge.formats.base import InputFile
from agentgauge.formats.paths import printable
from agentgauge.formats.sizes import check_unpacked
from agentgauge.formats.text import tidy
from agentgauge.wording import listing, quoted

_BYTES_A_CELL = 8
_SECONDS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_PARTITION = re.compile(r"([^=]+)=([^=]*)")
_PREFIXED = "DELTA_BYTE_ARRAY"
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def column_names(file: InputFile) -> list[str]:
    """List the file's columns.

    The fields of a struct join with `/`, and the index that pandas adds has no name unless it was given one.
    """
    with _opened(file) as parquet:
        names = _plain_columns(file, parquet.schema_arrow.empty_table()).column_names
        names += [*_ranges(file, parquet), *_folders(file, parquet)]
    return ["" if name.startswith("__index_level_") else _tidied(name) for name in names]


def folder_cells(file: InputFile) -> dict[str, str]:
    """The columns that the folders around a file stand for, as `variant=a/seed=1` does for two."""
    folders = takewhile(bool, map(_PARTITION.fullmatch, reversed(file.location.parent.parts)))
    pairs = [[_tidied(unquote(printable(text))) for text in found.groups()] for found in folders if found]
    return {name: "" if cell == _NO_VALUE else cell for name, cell in reversed(pairs)}


def batches(file: InputFile, rows: int) -> Iterator[list[list[str]]]:
    """The cells by column, at most `rows` rows at a time."""
    import pyarrow as pa

    size, done, letters = file.path.stat().st_size, 0, 0
    with _opened(file) as parquet:
        ranges, folders = _ranges(file, parquet), _folders(file, parquet)
        for batch in parquet.iter_batches(min(rows, _safe_rows(file, parquet.metadata)), use_threads=False):
            table = _plain_columns(file, pa.Table.from_batches([batch]))
            columns = [_cells(column.combine_chunks()) for column in table.columns]
            # A text is stored once however many rows have it, so only reading shows how much there is.
            texts = (
                cells for cells, field in zip(columns, table.schema, strict=True) if _is_text(field.type)
            )
            letters += sum(sum(map(len, cells)) for cells in texts)
            check_unpacked(file.name, letters, file.limits)
            columns += [list(map(str, index[done : done + len(batch)])) for index in ranges.values()]
            columns += [[cell] * len(batch) for cell in folders.values()]
            done += len(batch)
            file.bytes_read = size * done // max(parquet.metadata.num_rows, 1)
            yield columns


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.path.open("rb") as stream:
            about = pq.read_metadata(stream)
            check_unpacked(file.name, _least_size(about), file.limits)
            # Arrow cannot read text that was written as deltas into a dictionary.
            deltas = {chunk.path_in_schema for chunk in _chunks(about, _PREFIXED, "DELTA_LENGTH_BYTE_ARRAY")}
            leaves = {about.schema.column(at).path for at in range(about.num_columns)}
            yield pq.ParquetFile(stream, metadata=about, read_dictionary=sorted(leaves - deltas))
    except (pa.ArrowException, OSError, UnicodeError):
        raise file.refusal("this Parquet file is damaged or cut short. Write it again.") from None


def _ranges(file: InputFile, parquet: Any) -> dict[str, range]:
    """A named index of evenly spaced numbers, of which pandas stores only the ends, in the file's metadata."""
    try:
        indexes = (parquet.schema_arrow.pandas_metadata or {}).get("index_columns", ())
        named = (index for index in indexes if isinstance(index, dict) and index["name"] is not None)
        ranges = {str(index["name"]): range(index["start"], index["stop"], index["step"]) for index in named}
        lost = [name for name, index in ranges.items() if len(index) != parquet.metadata.num_rows]
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise file.refusal("what pandas noted in this Parquet file is damaged. Write it again.") from None
    stored = parquet.schema_arrow.names
    if lost := [name for name in lost if name not in stored]:
        raise file.refusal(
            f"the index {quoted(lost[0])} was lost when these rows were split off. "
            "Call reset_index() before writing them."
        )
    return {name: index for name, index in ranges.items() if name not in stored}


def _folders(file: InputFile, parquet: Any) -> dict[str, str]:
    return {name: cell for name, cell in folder_cells(file).items() if name not in parquet.schema_arrow.names}


def _chunks(about: Any, *encodings: str) -> list[Any]:
    """The parts of columns that use any of these encodings."""
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(about.num_columns))
    return [chunk for chunk in chunks if set(encodings) & set(chunk.encodings)]


def _safe_rows(file: InputFile, about: Any) -> int:
    """How many rows may be loaded at once.

    A text that repeats the start of the one before it may be as long as its whole chunk, in every row.
    """
    longest = {}
    for chunk in sorted(_chunks(about, _PREFIXED), key=lambda chunk: chunk.total_uncompressed_size):
        longest[chunk.path_in_schema] = int(chunk.total_uncompressed_size)
    return max(file.limits.upload_bytes // (sum(longest.values()) or 1), 1)


def _least_size(about: Any) -> int:
    """What the metadata says that the values come to. A row's list has many, and bytes of one width repeat."""
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    widths = [max(about.schema.column(at).length, _BYTES_A_CELL) for at in range(about.num_columns)]
    return max(
        int(about.num_rows * sum(widths)),
        sum(group.total_byte_size for group in groups),
        sum(group.column(at).num_values * width for group in groups for at, width in enumerate(widths)),
    )


def _plain_columns(file: InputFile, table: Any) -> Any:
    """The table with a column for each field of a struct, and without its lists and bytes."""
    import pyarrow as pa

    def leaves(name: str, column: Any) -> Iterator[tuple[str, Any]]:
        if pa.types.is_struct(column.type):
            for field, inner in zip(column.type, column.flatten(), strict=True):
                yield from leaves(f"{name}/{field.name}", inner)
        else:
            yield name, column

    found = [leaf for pair in zip(table.column_names, table.columns, strict=True) for leaf in leaves(*pair)]
    if others := [quoted(name) for name, column in found if not _is_plain(column.type)]:
        file.warn("not_numbers", f"columns of lists or bytes were left out: {listing(others, most=5)}.")
    kept = [(name, column) for name, column in found if _is_plain(column.type)]
    return pa.table([column for _, column in kept], names=[name for name, _ in kept])


def _is_plain(kind: Any) -> bool:
    from pyarrow import types

    if types.is_dictionary(kind):
        return _is_plain(kind.value_type)
    return _is_text(kind) or types.is_primitive(kind) or types.is_decimal(kind) or types.is_null(kind)


def _is_text(kind: Any) -> bool:
    from pyarrow import types

    if types.is_dictionary(kind):
        return _is_text(kind.value_type)
    return bool(types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind))


def _cells(column: Any) -> list[str]:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(column.type):
        words = _cells(column.dictionary)
        return ["" if code is None else words[code] for code in column.indices.to_pylist()]
    if pa.types.is_duration(column.type):
        ticks = column.cast(pa.int64()).cast(pa.float64(), safe=False)
        column = pc.divide(ticks, _SECONDS[column.type.unit])
    cells: list[str] = column.cast(pa.large_string()).fill_null("").to_pylist()
    return list(map(_tidied, cells)) if _is_text(column.type) else cells


def _tidied(text: str) -> str:
    return tidy(text).replace("\0", "").strip()
