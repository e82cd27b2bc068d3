"""The cache of sketches, within the caller's transaction. A sketch is packed as series are."""

from collections.abc import Collection, Iterator, Mapping
from typing import Literal

import msgspec
import numpy as np
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from agentgauge.scoring.curves import Sketch
from agentgauge.store.batches import batches
from agentgauge.store.tables.sketches import SketchRow


class _Packed(msgspec.Struct, array_like=True):
    version: Literal[1]
    buckets: bytes
    gaps: bytes
    not_finite: int
    last: float
    stepped: bool
    thinned: bool
    agents: int


_DECODER = msgspec.msgpack.Decoder(_Packed)


def load(session: Session, series_ids: Collection[int]) -> Iterator[tuple[int, int, Sketch]]:
    """A series' id, how many points it had when it was sketched, and the sketch."""
    for ids in batches(series_ids):
        query = select(SketchRow.series_id, SketchRow.points, SketchRow.data).where(
            SketchRow.series_id.in_(ids)
        )
        for series_id, points, data in session.execute(query):
            _, buckets, gaps, *facts = msgspec.structs.astuple(_DECODER.decode(data))
            yield (
                series_id,
                points,
                Sketch(np.frombuffer(buckets, "<f8").reshape(6, -1), np.frombuffer(gaps, "<f8"), *facts),
            )


def save(session: Session, sketches: Mapping[int, tuple[int, Sketch]]) -> None:
    for ids in batches(sorted(sketches)):
        session.execute(delete(SketchRow).where(SketchRow.series_id.in_(ids)))
        rows = [
            {"series_id": id_, "points": sketches[id_][0], "data": _pack(sketches[id_][1])} for id_ in ids
        ]
        session.execute(insert(SketchRow), rows)


def _pack(sketch: Sketch) -> bytes:
    buckets, gaps = (array.astype("<f8").tobytes() for array in (sketch.buckets, sketch.gaps))
    facts = (sketch.not_finite, sketch.last, sketch.stepped, sketch.thinned, sketch.agents)
    return msgspec.msgpack.encode(_Packed(1, buckets, gaps, *facts))
