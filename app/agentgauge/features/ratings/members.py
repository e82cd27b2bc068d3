"""What happens to a member's rater when they come or go. The calling services have checked access."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, still_may, user_id
from agentgauge.features.ratings import mergers, raters
from agentgauge.rating.answers import name_key
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import InvitationRow, RaterRow
from agentgauge.store.tables.users import UserRow


def welcome_back(session: Session, project_id: int, user: UserRow) -> None:
    """Let a user who is given a role go on as the rater that they were before the project was imported.

    An archive has only their name. It is compared when they are let in, and not when they rate, so that a
    mere rater cannot take over a rater by renaming their account.
    """
    query = select(RaterRow).filter_by(project_id=project_id, deleted_at=None)
    former = session.scalars(query.where(RaterRow.key.startswith("former:")))
    found = [row for row in former if name_key(row.name) == name_key(user.name)]
    if len(found) != 1:
        return
    # It is offered once only, so that a merger that an editor has undone stays undone.
    found[0].key = found[0].key.replace("former:", "rejoined:")
    caller = Caller(user.id, user.name)
    before = raters.person(session, found[0])
    own = raters.ensure(session, project_id, raters.user_key(caller), user.name)
    if before is not own:
        mergers.record(session, before, own)
        activity.note(session, caller, project_id, "went on as the rater of that name from before the import")


def welcome_editor(session: Session, caller: Caller, project_id: int) -> None:
    """Let an editor go on as their former rater.

    The importer and administrators are let in by nobody, so whoever may merge raters comes back by rating.
    """
    if still_may(session, user_id(caller), project_id, "write"):
        welcome_back(session, project_id, session.get_one(UserRow, user_id(caller)))


def end_own_links(session: Session, user: UserRow, project_id: int | None = None) -> None:
    """Revoke the links by which a user rates as themselves, in one project or in all."""
    own = select(RaterRow.id).where(raters.is_caller(Caller(user.id, user.name)))
    if project_id is not None:
        own = own.filter_by(project_id=project_id)
    links = update(InvitationRow).where(InvitationRow.rater_id.in_(own), InvitationRow.revoked_at.is_(None))
    session.execute(links.values(revoked_at=now()))
