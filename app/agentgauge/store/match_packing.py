"""Matches as Arrow tables with a row for each, and those tables as bytes: a version, and then an Arrow stream.

A table's `players` are numbers. What they stand for is kept beside it.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.matches import SIDE_ORDERS, Labels, Match, Matches, Side

_VERSION = b"\x01"

# `sizes`, `results` and `scores` are by side, and `players` has every side's members in turn.
SCHEMA = pa.schema(
    {
        "number": pa.int64(),
        "order": pa.int8(),
        "sizes": pa.list_(pa.int32()),
        "results": pa.list_(pa.float64()),
        "scores": pa.list_(pa.float64()),
        "players": pa.list_(pa.int32()),
        "scenario": pa.string(),
        "seed": pa.string(),
        "rater": pa.string(),
        "date": pa.timestamp("us", "UTC"),
        "video_url": pa.string(),
        "file": pa.string(),
    }
)
RATED_COLUMNS = ("number", "order", "sizes", "results", "scores", "players", "scenario", "seed", "rater")


def pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, SCHEMA, options=options) as stream:
        stream.write_table(table.combine_chunks())
    return _VERSION + bytes(sink.getvalue())


def unpack(data: bytes) -> pa.Table:
    """Read a packed table. It is checked in full, since it may have come in somebody's archive."""
    if data[:1] != _VERSION:
        raise ValueError("These matches are packed in an unknown way.")
    table = pa.ipc.open_stream(data[1:], options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
    table.validate(full=True)
    return table.cast(SCHEMA)


def table_of(
    matches: Sequence[Match], numbers: Ints, ids: Mapping[str, int], file: str | None = None
) -> pa.Table:
    """Make a table of matches, with each player as its id. A date without a zone is UTC."""
    sides = [side for match in matches for side in match.sides]
    side_ends = np.cumsum([0, *(len(match.sides) for match in matches)])
    sizes = np.array([len(side.players) for side in sides], np.int32)
    members = pa.array([ids[player] for side in sides for player in side.players], pa.int32())
    columns = {
        "number": numbers,
        "order": [SIDE_ORDERS.index(match.order) for match in matches],
        "sizes": _lists(side_ends, sizes),
        "results": _lists(side_ends, pa.array([side.result for side in sides], pa.float64())),
        "scores": _lists(side_ends, pa.array([side.score for side in sides], pa.float64())),
        "players": _lists(np.append(0, np.cumsum(sizes))[side_ends], members),
        "scenario": [match.scenario or None for match in matches],
        "seed": [match.seed or None for match in matches],
        "rater": [match.rater or None for match in matches],
        "date": [match.date for match in matches],
        "video_url": [match.video_url or None for match in matches],
        "file": pa.repeat(pa.scalar(file, pa.string()), len(matches)),
    }
    return pa.table(columns, SCHEMA)


def records_of(table: pa.Table, names: Mapping[int, str], criterion: str | None) -> Iterator[Match]:
    """Turn a table whose players are ids back into matches."""
    for row in table.to_pylist():
        players, date = (names[id_] for id_ in row["players"]), row["date"]
        by_side = zip(row["sizes"], row["results"], row["scores"], strict=True)
        yield Match(
            tuple(Side(tuple(islice(players, size)), result, score) for size, result, score in by_side),
            SIDE_ORDERS[row["order"]],
            row["scenario"],
            row["seed"],
            row["rater"],
            criterion,
            date and date.astimezone(UTC),
            row["video_url"],
        )


def columns_of(table: pa.Table, names: Mapping[int, str]) -> Matches:
    """Turn a table whose players are ids into the columns that `Matches.of` makes of the same matches."""
    players = pc.list_flatten(table["players"]).combine_chunks().dictionary_encode()
    return Matches(
        sides=lengths(table, "sizes"),
        orders=table["order"].to_numpy().astype(np.int64),
        scenarios=labels_of(table["scenario"]),
        seeds=labels_of(table["seed"]),
        raters=labels_of(table["rater"]),
        sizes=flat(table, "sizes").astype(np.int64),
        results=flat(table, "results"),
        scores=flat(table, "scores"),
        players=Labels(
            tuple(names[id_] for id_ in players.dictionary.to_pylist()),
            players.indices.to_numpy().astype(np.int64),
        ),
    )


def numbers_of(table: pa.Table) -> Ints:
    return np.asarray(table["number"].to_numpy())


def flat(table: pa.Table, column: str) -> np.ndarray:
    """Join the lists of a column into one array, with NaN for a missing number."""
    return np.asarray(pc.list_flatten(table[column]).to_numpy())


def lengths(table: pa.Table, column: str) -> Ints:
    return np.asarray(pc.list_value_length(table[column]).to_numpy(), np.int64)


def with_players(table: pa.Table, players: Ints) -> pa.Table:
    """Put other numbers in place of the players, given in the order of `flat`."""
    lists = _lists(np.append(0, np.cumsum(lengths(table, "players"))), players.astype(np.int32))
    return table.set_column(table.schema.get_field_index("players"), "players", lists)


def has_any(table: pa.Table, ids: Sequence[int], seats: int = 1) -> Bools:
    """Tell for each match whether these players have at least so many of its seats."""
    match_of_member = np.repeat(np.arange(len(table)), lengths(table, "players"))
    return np.bincount(match_of_member[np.isin(flat(table, "players"), ids)], minlength=len(table)) >= seats


def appearances(table: pa.Table, players: int) -> Ints:
    """Count each player's matches, where the players are numbered from 0."""
    match_of_member = np.repeat(np.arange(len(table)), lengths(table, "players"))
    return np.bincount(
        np.unique(match_of_member * players + flat(table, "players")) % players, minlength=players
    )


def _lists(ends: Ints, values: object) -> pa.ListArray:
    return pa.ListArray.from_arrays(ends.astype(np.int32), values)


def labels_of(texts: pa.ChunkedArray) -> Labels:
    coded = texts.combine_chunks().dictionary_encode()
    return Labels(
        tuple(coded.dictionary.to_pylist()), coded.indices.fill_null(-1).to_numpy().astype(np.int64)
    )
