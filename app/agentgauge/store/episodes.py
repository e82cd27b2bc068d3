"""The totals of a sweep's episodes, in blocks of cells (rows) and repeats."""

import zlib

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.store.tables.sweeps import SweepChunkRow

Totals = NDArray[np.int32]

# A version byte, then deflated little-endian int32 in row order.
_ENCODING = b"\x01"


def add_block(session: Session, sweep_id: int, rows: range, repeats: range, totals: Totals) -> None:
    """Store a block of episodes. Adding it again changes nothing."""
    session.merge(
        SweepChunkRow(
            sweep_id=sweep_id,
            first_repeat=repeats.start,
            stop_repeat=repeats.stop,
            first_row=rows.start,
            stop_row=rows.stop,
            totals=_ENCODING + zlib.compress(totals.astype("<i4").tobytes(), 1),
        )
    )


def blocks_from(session: Session, sweep_id: int, repeat: int) -> list[tuple[range, range, Totals]]:
    """Return the rows, repeats and totals of the blocks that start at this repeat or later."""
    query = select(SweepChunkRow).where(
        SweepChunkRow.sweep_id == sweep_id, SweepChunkRow.first_repeat >= repeat
    )
    return [
        (range(chunk.first_row, chunk.stop_row), range(chunk.first_repeat, chunk.stop_repeat), _unpack(chunk))
        for chunk in session.scalars(query.order_by(SweepChunkRow.first_repeat))
    ]


def totals_of_row(session: Session, sweep_id: int, row: int, repeats: int) -> Totals:
    """Return one cell's first `repeats` totals, all of which must have been stored."""
    query = select(SweepChunkRow).where(
        SweepChunkRow.sweep_id == sweep_id,
        SweepChunkRow.first_repeat < repeats,
        SweepChunkRow.first_row <= row,
        SweepChunkRow.stop_row > row,
    )
    totals = np.zeros(repeats, dtype=np.int32)
    for chunk in session.scalars(query):
        stored = _unpack(chunk)[row - chunk.first_row]
        totals[chunk.first_repeat : chunk.stop_repeat] = stored[: repeats - chunk.first_repeat]
    return totals


def _unpack(chunk: SweepChunkRow) -> Totals:
    if not chunk.totals.startswith(_ENCODING):
        raise ValueError(f"Episodes in encoding {chunk.totals[0]} need a newer AgentGauge")
    return np.frombuffer(zlib.decompress(chunk.totals[1:]), "<i4").reshape(
        chunk.stop_row - chunk.first_row, -1
    )
