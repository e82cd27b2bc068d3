"""Manages a project's members and their roles."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, Role, find, project_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.people import accounts
from agentgauge.features.ratings import members as member_raters
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.users import MemberRow, UserRow
from agentgauge.wording import quoted


@dataclass(frozen=True, slots=True)
class Member:
    user_id: int
    name: str
    role: Role


def list_members(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[Member]:
    query = select(UserRow.id, UserRow.name, MemberRow.role).join(MemberRow).order_by(UserRow.login)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query.where(MemberRow.project_id == project_id), window, Member)


def put(db: Database, caller: Caller, *, project_id: int, name: str, role: Role) -> Member:
    """Give the account of that name a role, whether or not it is a member yet."""
    with db.write() as session:
        project_for(session, caller, project_id, "own")
        try:
            user = accounts.named(session, name)
        except NotFound as refusal:
            raise BadInput(refusal.message, hint="Send them an invitation instead.", field="name") from None
        if role != "owner":
            _check_not_last_owner(session, project_id, user)
        session.merge(MemberRow(project_id=project_id, user_id=user.id, role=role))
        activity.note(session, caller, project_id, f"gave {user.name} the role {role}")
        member_raters.welcome_back(session, project_id, user)
        return Member(user.id, user.name, role)


def remove(db: Database, caller: Caller, *, project_id: int, member_id: int) -> None:
    """Remove a member, given the user's id. What they added to the project stays."""
    with db.write() as session:
        project_for(session, caller, project_id, "own")
        user = find(session, UserRow, member_id, "member")
        member = session.get(MemberRow, (project_id, user.id))
        if member is None:
            raise NotFound(f"There is no member {member_id}.")
        _check_not_last_owner(session, project_id, user)
        session.delete(member)
        member_raters.end_own_links(session, user, project_id)
        activity.note(session, caller, project_id, f"removed {user.name} from the project")


def _check_not_last_owner(session: Session, project_id: int, user: UserRow) -> None:
    owners = select(MemberRow.user_id).where(MemberRow.project_id == project_id, MemberRow.role == "owner")
    if session.scalars(owners).all() == [user.id]:
        raise BadInput(
            f"{quoted(user.name)} is the only owner. Make somebody else an owner first.", field="role"
        )
