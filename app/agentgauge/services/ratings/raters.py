"""The people who rate: finding them again, and deleting what one of them said."""

from dataclasses import dataclass

from sqlalchemy import distinct, func, select
from sqlalchemy.orm import Session

from agentgauge.errors import Conflict
from agentgauge.rating.answers import name_key
from agentgauge.rating.checks import NAME_LENGTH, check_text
from agentgauge.services import activity
from agentgauge.services.access import Caller, project_for, row_for, user_id
from agentgauge.services.paging import Page, Window, page_of
from agentgauge.services.ratings.rubrics import check_not_deleted, lineage_by_id
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import RaterRow, RatingRow
from agentgauge.wording import quoted


@dataclass(frozen=True, slots=True)
class StoredRater:
    id: int
    name: str
    variants: int


def list_raters(
    db: Database, caller: Caller, *, project_id: int, window: Window, deleted: bool = False
) -> Page[StoredRater]:
    """Newest first, each with the number of variants rated. With `deleted`, those who can be restored."""
    gone = RaterRow.deleted_at.is_not(None)
    query = (
        select(RaterRow.id, RaterRow.name, func.count(distinct(RatingRow.variant_id)))
        .outerjoin(RatingRow, (RatingRow.rater_id == RaterRow.id) & RatingRow.submitted_at.is_not(None))
        .where(RaterRow.project_id == project_id, gone if deleted else ~gone)
        .group_by(RaterRow.id, RaterRow.name)
        .order_by(RaterRow.id.desc())
    )
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query, window, StoredRater)


def delete(db: Database, caller: Caller, *, rater_id: int, for_good: bool = False) -> None:
    """Take a rater's answers out of everything, and end their links. Only `for_good` cannot be undone."""
    with db.write() as session:
        row = row_for(session, caller, RaterRow, rater_id, "write", "rater")
        if for_good:
            session.delete(row)
        else:
            row.deleted_at = now()
        # Without the name, which would outlive an erasure.
        activity.note(
            session, caller, row.project_id, f"{'erased' if for_good else 'deleted'} a rater's answers"
        )


def restore(db: Database, caller: Caller, *, rater_id: int) -> None:
    with db.write() as session:
        row = row_for(session, caller, RaterRow, rater_id, "write", "rater")
        if with_key(session, row.project_id, row.key) not in (None, row):
            raise Conflict(f"{quoted(row.name)} has rated again since. Delete the newer answers first.")
        rated = select(RatingRow.rubric_id).filter_by(rater_id=row.id, deleted_at=None).distinct()
        for rubric_id in session.scalars(rated).all():
            check_not_deleted(lineage_by_id(session, rubric_id))
        row.deleted_at = None
        activity.note(session, caller, row.project_id, "restored a rater's answers")


def user_key(caller: Caller) -> str:
    """For other services."""
    return f"user:{user_id(caller)}"


def checked_name_key(name: str, field: str) -> str:
    """For other services."""
    check_text(name, "The rater's name", field, NAME_LENGTH, required=True)
    return name_key(name)


def with_key(session: Session, project_id: int, key: str) -> RaterRow | None:
    """For other services."""
    found = (RaterRow.project_id == project_id, RaterRow.key == key, RaterRow.deleted_at.is_(None))
    return session.scalar(select(RaterRow).where(*found))


def ensure(session: Session, project_id: int, key: str, name: str) -> RaterRow:
    """For other services: the rater with this key, made if need be."""
    row = with_key(session, project_id, key)
    if row is None:
        row = RaterRow(project_id=project_id, key=key, name=name.strip())
        session.add(row)
        session.flush()
    return row
