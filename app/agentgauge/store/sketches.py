"""Caches series' summaries and sketches, within the caller's transaction. They are packed as series are."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from agentgauge.scoring.series.curves import SeriesSummary, Sketch
from agentgauge.store.database import batches
from agentgauge.store.tables.series import SketchRow

_SUMMARIES = msgspec.msgpack.Decoder(tuple[Literal[1], SeriesSummary])
_SKETCHES = msgspec.msgpack.Decoder(tuple[Literal[1], bytes, bytes, bool])


@dataclass(frozen=True, slots=True)
class CachedSketch:
    points: int
    summary: SeriesSummary
    sketch: Sketch | None


def summaries(session: Session, series_ids: Collection[int]) -> Iterator[tuple[int, int, SeriesSummary]]:
    """Yield each series' id, how many points it had when it was cached, and its summary."""
    query = select(SketchRow.series_id, SketchRow.points, SketchRow.gist)
    for ids in batches(series_ids):
        for series_id, points, packed in session.execute(query.where(SketchRow.series_id.in_(ids))):
            yield series_id, points, _SUMMARIES.decode(packed)[1]


def sketches(session: Session, series_ids: Collection[int]) -> Iterator[tuple[int, Sketch]]:
    query = select(SketchRow.series_id, SketchRow.sketch)
    for ids in batches(series_ids):
        for series_id, packed in session.execute(query.where(SketchRow.series_id.in_(ids))):
            if packed is not None:
                _, buckets, gaps, thinned = _SKETCHES.decode(packed)
                yield (
                    series_id,
                    Sketch(np.frombuffer(buckets, "<f8").reshape(6, -1), np.frombuffer(gaps, "<f8"), thinned),
                )


def save(session: Session, made: Mapping[int, CachedSketch]) -> None:
    for ids in batches(sorted(made)):
        session.execute(delete(SketchRow).where(SketchRow.series_id.in_(ids)))
        session.connection().execute(
            insert(SketchRow), [{"series_id": id_, **_packed(made[id_])} for id_ in ids]
        )


def _packed(kept: CachedSketch) -> dict[str, object]:
    packed = None
    if sketch := kept.sketch:
        buckets, gaps = (array.astype("<f8").tobytes() for array in (sketch.buckets, sketch.gaps))
        packed = msgspec.msgpack.encode((1, buckets, gaps, sketch.thinned))
    return {"points": kept.points, "gist": msgspec.msgpack.encode((1, kept.summary)), "sketch": packed}
