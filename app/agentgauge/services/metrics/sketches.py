"""Sketches of stored series. A long series is sketched once, and again only after it has grown."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy.exc import IntegrityError

from agentgauge.scoring.curves import Sketch, sketch
from agentgauge.services.metrics.selection import Chosen
from agentgauge.store import series as stored_series
from agentgauge.store import sketches as stored_sketches
from agentgauge.store.database import Database

# A shorter series is read about as quickly as its sketch would be.
_WORTH_KEEPING = 5_000
# Sketching millions of points again on each refresh would hold up a live page, for less than a pixel.
_COSTLY = 1_000_000
_UNSEEN_GROWTH = 0.002


def sketches_of(db: Database, chosen: Sequence[Chosen]) -> list[Sketch]:
    """For other services, which have checked access: a sketch for each series, in order."""
    long = {each.series_id: each for each in chosen if each.points >= _WORTH_KEEPING}
    with db.read() as session:
        found = {
            id_: kept
            for id_, points, kept in stored_sketches.load(session, long)
            if _still_fits(long[id_], points)
        }
        missing = [each.series_id for each in chosen if each.series_id not in found]
        fresh = {id_: (len(series), sketch(series)) for id_, series in stored_series.load(session, missing)}
    if worth_keeping := {id_: made for id_, made in fresh.items() if id_ in long}:
        # Another request may have stored the same sketch, or removed the series.
        with suppress(IntegrityError), db.write() as session:
            stored_sketches.save(session, worth_keeping)
    return [found.get(each.series_id) or fresh[each.series_id][1] for each in chosen]


def _still_fits(series: Chosen, sketched_points: int) -> bool:
    growing = series.unit.state == "running" and series.points > _COSTLY
    return series.points - sketched_points <= (_UNSEEN_GROWTH * series.points if growing else 0)
