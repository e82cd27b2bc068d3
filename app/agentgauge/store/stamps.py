"""Reads stamps, which differ whenever what they stand for may have changed. The callers have checked access.

Read a stamp before the data. A race can then only make a result newer than its stamp, which nobody asks for again.
"""

from collections.abc import Collection, Hashable

from sqlalchemy import BigInteger, Integer, bindparam, cast, func, literal_column, select
from sqlalchemy.orm import Session

from agentgauge.store.database import Database, batches
from agentgauge.store.tables.base import Instant, now
from agentgauge.store.tables.matches import MatchFeedRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.stamps import EVERY_VARIANT, MATCHES, StampRow

_PROJECT = bindparam("project", type_=Integer)
# A feed of matches lapses with no write, so those that have not yet are counted into the stamps.
_FEEDS = select(func.count()).where(
    MatchFeedRow.project_id == _PROJECT, MatchFeedRow.until > bindparam("now", type_=Instant, callable_=now)
)
_TOKENS = select(cast(func.sum(StampRow.token), BigInteger)).where(StampRow.project_id == _PROJECT)
_WITH_FEEDS = _TOKENS.add_columns(_FEEDS.scalar_subquery())
_OF_MATCHES = _WITH_FEEDS.where(StampRow.subject.in_([EVERY_VARIANT, MATCHES]))
_TOKENS_BY_SUBJECT = _TOKENS.add_columns(StampRow.subject).group_by(StampRow.subject)
_VARIANTS = select(VariantRow.id).where(VariantRow.project_id == _PROJECT)

# Runs go silent with no write. Those that are halfway there count too, so that a run which goes silent during a
# computation and is then heard from again cannot bring back the stamp from before. The state is spelt out for
# the index of running runs.
_QUIET = (
    select(
        RunRow.variant_id,
        func.count(),
        func.count().filter(RunRow.seen_at < bindparam("silent", type_=Instant)),
        func.max(RunRow.seen_at),
    )
    .where(
        RunRow.project_id == _PROJECT,
        RunRow.state == literal_column("'running'"),
        RunRow.seen_at < bindparam("quiet", type_=Instant),
    )
    .group_by(RunRow.variant_id)
    .order_by(RunRow.variant_id)
)


def project_stamp(db: Database, project_id: int) -> Hashable:
    """Return the stamp of everything in the project that a view could show."""
    with db.read() as session:
        tokens, feeds = session.connection().execute(_WITH_FEEDS, {"project": project_id}).one()
        return project_id, tokens, feeds, hash(tuple(_quiet_runs(db, session, project_id).items()))


def matches_stamp(db: Database, project_id: int) -> str:
    """Return the stamp of the project's matches. Any of them moves every rating, so no variant's stamp has them."""
    with db.read() as session:
        tokens, feeds = session.connection().execute(_OF_MATCHES, {"project": project_id}).one()
    return f" {tokens or 0:x}.{feeds}"


def variant_stamps(
    db: Database, project_id: int, variant_ids: Collection[int] | None = None
) -> dict[int, str]:
    """Return the stamp of each variant's evidence, by id: for these variants or for all, hidden ones among them."""
    asked = {"project": project_id}
    with db.read() as session:
        connection = session.connection()
        if variant_ids is None:
            variant_ids, queries = connection.scalars(_VARIANTS, asked).all(), [_TOKENS_BY_SUBJECT]
        else:
            subjects = batches([EVERY_VARIANT, *variant_ids])
            queries = [_TOKENS_BY_SUBJECT.where(StampRow.subject.in_(some)) for some in subjects]
        tokens = {subject: sum_ for query in queries for sum_, subject in connection.execute(query, asked)}
        quiet = _quiet_runs(db, session, project_id)
    shared = tokens.get(EVERY_VARIANT, 0)
    return {id_: f"{shared:x}.{tokens.get(id_, 0):x}{quiet.get(id_, '')}" for id_ in variant_ids}


def _quiet_runs(db: Database, session: Session, project_id: int) -> dict[int, str]:
    """Describe, for each variant that has any, the running runs that have not been heard from lately."""
    moment = now()
    asked = {"project": project_id, "silent": moment - db.silent_after, "quiet": moment - db.silent_after / 2}
    rows = session.connection().execute(_QUIET, asked)
    return {id_: f".{quiet}.{silent}.{last.timestamp()}" for id_, quiet, silent, last in rows}
