"""Keeps track of who is still adding to a league. While anybody is, its ranking is early."""

from datetime import datetime

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for
from agentgauge.store.database import Database, connection_of
from agentgauge.store.lengths import checked_name
from agentgauge.store.tables.base import now
from agentgauge.store.tables.matches import MatchFeedRow


def keep_open(session: Session, project_id: int, league: str, source: str, until: datetime) -> None:
    """Say that a source may add to the league until then, unless it is closed or kept open again."""
    connection = connection_of(session)
    own = {"project_id": project_id, "league": league, "source": source}
    # A feed that has lapsed comes back as a new row, which renews the stamps.
    connection.execute(
        delete(MatchFeedRow).filter_by(project_id=project_id).where(MatchFeedRow.until <= now())
    )
    if not connection.execute(update(MatchFeedRow).filter_by(**own).values(until=until)).rowcount:
        connection.execute(insert(MatchFeedRow).values(**own, until=until))


def close(session: Session, project_id: int, source: str) -> None:
    """Say that a source has stopped adding to any league."""
    connection_of(session).execute(delete(MatchFeedRow).filter_by(project_id=project_id, source=source))


def early_leagues(session: Session, project_id: int) -> set[str]:
    query = select(MatchFeedRow.league).filter_by(project_id=project_id)
    return set(session.scalars(query.where(MatchFeedRow.until > now())))


def collector_source(name: str) -> str:
    return "collector:" + checked_name(name, "A collector's name", "collector")


def hear_from(db: Database, caller: Caller, *, project_id: int, collector: str, playing: bool) -> None:
    """Note that a collector is still playing in the leagues that it has added to, or that it has ended."""
    source = collector_source(collector)
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if not playing:
            close(session, project_id, source)
        own = select(MatchFeedRow.league).filter_by(project_id=project_id, source=source)
        for league in session.scalars(own).all():
            keep_open(session, project_id, league, source, now() + db.silent_after)
