"""Deletes a rubric that nothing rests on, and restores it."""

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import Conflict
from agentgauge.features.ratings import rubrics
from agentgauge.features.ratings.rubrics import RubricVersions
from agentgauge.features.ratings.stored import counting
from agentgauge.rating.library import BUILT_IN
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import InvitationRow, RatingRow, RubricRow
from agentgauge.wording import count, quoted


def set_deleted(db: Database, caller: Caller, *, project_id: int, key: str, deleted: bool) -> None:
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        lineage = rubrics.lineage_of(session, project_id, key)
        rubric = lineage.newest.rubric
        if lineage.newest.deleted == deleted:
            return
        if deleted and (reason := _needed(session, lineage)):
            raise Conflict(f"The rubric {quoted(rubric.name)} cannot be deleted: {reason}")
        rubrics.append(session, session.get_one(RubricRow, lineage.id), rubric, caller.name, deleted=deleted)
        deed = f"{'deleted' if deleted else 'restored'} the rubric {quoted(rubric.name)}"
        activity.note(session, caller, project_id, deed)


def _needed(session: Session, lineage: RubricVersions) -> str | None:
    """Say why the rubric must stay, if it must."""
    if lineage.newest.rubric.key in BUILT_IN:
        return "every project has it."
    if ratings := session.scalar(counting(RatingRow.rubric_id == lineage.id).with_only_columns(func.count())):
        return f"it has {count(ratings, 'rating')}. First undo their sheet, or delete them under Answers."
    links = select(InvitationRow.id).filter_by(rubric_id=lineage.id, parent_id=None, revoked_at=None)
    if session.scalar(links.where(or_(InvitationRow.expires_at.is_(None), InvitationRow.expires_at > now()))):
        return "an invitation to it is open. First revoke that."
    return None
