"""Saying that two raters are one person, and taking that back."""

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, row_for
from agentgauge.errors import BadInput, Conflict, NotFound
from agentgauge.features.ratings import raters
from agentgauge.store import choices as stored_choices
from agentgauge.store.database import Database
from agentgauge.store.tables.ratings import InvitationRow, OfferedPairRow, RaterMergerRow, RaterRow, RatingRow
from agentgauge.wording import quoted


def merge(db: Database, caller: Caller, *, rater_id: int, into_id: int) -> None:
    """Count the first rater as the second. Where both rated one thing, the later rating counts."""
    with db.write() as session:
        row = row_for(session, caller, RaterRow, rater_id, "write", "rater")
        into = row_for(session, caller, RaterRow, into_id, "write", "rater")
        if into.project_id != row.project_id:
            raise NotFound(f"There is no rater {into_id}.")
        if row is into:
            raise BadInput("Choose two different raters.", field="into_id")
        row, into = raters.person(session, row), raters.person(session, into)
        if deleted := next((each for each in (row, into) if each.deleted_at), None):
            raise Conflict(f"{quoted(deleted.name)} is deleted. Restore them first.")
        if row is not into:
            record(session, row, into)
            # Without the names, which would outlive an erasure.
            activity.note(session, caller, row.project_id, "merged two raters")


def separate(db: Database, caller: Caller, *, rater_id: int) -> None:
    """Give a merged rater back the ratings and links that they brought. What was added since stays."""
    with db.write() as session:
        row = row_for(session, caller, RaterRow, rater_id, "write", "rater")
        merger = session.scalar(select(RaterMergerRow).filter_by(rater_id=row.id))
        if merger is None:
            raise Conflict(f"{quoted(row.name)} is not merged into another rater.")
        for table in (RatingRow, InvitationRow, OfferedPairRow):
            session.execute(update(table).filter_by(merger_id=merger.id).values(rater_id=row.id))
        stored_choices.recount_raters(session, row.project_id, [row.id])
        session.delete(merger)
        activity.note(session, caller, row.project_id, "separated two raters")


def record(session: Session, row: RaterRow, into: RaterRow) -> None:
    """Merge two raters, neither of whom is merged into another."""
    session.execute(update(RaterMergerRow).filter_by(into_id=row.id).values(into_id=into.id))
    merger = RaterMergerRow(project_id=row.project_id, rater_id=row.id, into_id=into.id)
    session.add(merger)
    session.flush()
    for table in (RatingRow, InvitationRow, OfferedPairRow):
        moved = {"rater_id": into.id, "merger_id": func.coalesce(table.merger_id, merger.id)}
        session.execute(update(table).filter_by(rater_id=row.id).values(moved))
    stored_choices.recount_raters(session, row.project_id, [into.id])
