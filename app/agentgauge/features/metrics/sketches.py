"""Loads the summaries and sketches of stored series, for other services, which have checked access.

A page needs every run's summary, but only the sketches of the runs that it draws. A series is read for its
summary once, and again only after it has grown. Only the mean over agents is kept so.
"""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy.exc import IntegrityError

from agentgauge.errors import Unavailable
from agentgauge.features.metrics.selection import SelectedSeries
from agentgauge.scoring.series.curves import SeriesSummary, Sketch, sketch
from agentgauge.store import series as stored_series
from agentgauge.store import sketches as cache
from agentgauge.store.database import Database

# A shorter series is read about as quickly as its sketch would be.
_WORTH_KEEPING = 5_000
# Sketching millions of points again on each refresh would hold up a live page, for less than a pixel.
_COSTLY = 1_000_000
_UNSEEN_GROWTH = 0.002


def summaries_of(db: Database, chosen: Sequence[SelectedSeries], over_agents: str) -> list[SeriesSummary]:
    """Load or make the summary of each series, in order. It also brings their kept sketches up to date."""
    if over_agents != "mean":
        return [summary for _, summary in _afresh(db, chosen, over_agents)]
    by_id, made = {each.series_id: each for each in chosen}, {}
    with db.read() as session:
        found = {
            id_: summary
            for id_, points, summary in cache.summaries(session, by_id)
            if _still_fits(by_id[id_], points)
        }
        for id_, series in stored_series.load(session, [id_ for id_ in by_id if id_ not in found]):
            drawn, found[id_] = sketch(series)
            made[id_] = cache.CachedSketch(
                len(series), found[id_], drawn if len(series) >= _WORTH_KEEPING else None
            )
    if made:
        # Another request may have stored the same, or removed the series; and a full disk can still be read.
        with suppress(IntegrityError, Unavailable), db.write() as session:
            cache.save(session, made)
    return [found[id_] for id_ in by_id]


def sketches_of(db: Database, chosen: Sequence[SelectedSeries], over_agents: str) -> list[Sketch]:
    """Load the sketch of each series, in order, as of the latest `summaries_of`."""
    if over_agents != "mean":
        return [drawn for drawn, _ in _afresh(db, chosen, over_agents)]
    ids = [each.series_id for each in chosen]
    with db.read() as session:
        found = dict(cache.sketches(session, ids))
        short = stored_series.load(session, [id_ for id_ in ids if id_ not in found])
        found |= {id_: sketch(series)[0] for id_, series in short}
    return [found[id_] for id_ in ids]


def _afresh(
    db: Database, chosen: Sequence[SelectedSeries], over_agents: str
) -> list[tuple[Sketch, SeriesSummary]]:
    ids = [each.series_id for each in chosen]
    with db.read() as session:
        made = {id_: sketch(series, over_agents) for id_, series in stored_series.load(session, ids)}
    return [made[id_] for id_ in ids]


def _still_fits(series: SelectedSeries, sketched_points: int) -> bool:
    growing = series.unit.state == "running" and series.points > _COSTLY
    return series.points - sketched_points <= (_UNSEEN_GROWTH * series.points if growing else 0)
