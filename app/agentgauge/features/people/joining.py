"""Manages invitations to join a project. Each is a link that works once, and makes an account if need be."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity, credentials
from agentgauge.access.credentials import digest, new_secret
from agentgauge.access.roles import ROLES, Caller, Role, account_for, project_for, row_for, still_may, user_id
from agentgauge.errors import BadInput, NotFound, NotSignedIn
from agentgauge.features.people import accounts, passwords
from agentgauge.features.ratings.members import welcome_back
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.users import JoinLinkRow, MemberRow, UserRow

LIFE = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class JoinLink:
    """Describes an invitation to join. `secret` is there only when the link is made."""

    id: int
    label: str
    role: Role
    expires_at: datetime
    secret: str | None = None


@dataclass(frozen=True, slots=True)
class JoinOffer:
    project: str
    role: Role
    invited_by: str


@dataclass(frozen=True, slots=True)
class JoinedProject:
    project_id: int
    session: str


def invite(db: Database, caller: Caller, *, project_id: int, role: Role, label: str = "") -> JoinLink:
    """Create an invitation to join. `label` is a reminder of whom it was sent to."""
    secret = new_secret()
    with db.write() as session:
        project_for(session, caller, project_id, "own")
        row = JoinLinkRow(
            project_id=project_id,
            user_id=user_id(caller),
            role=role,
            label=label,
            digest=digest(secret),
            expires_at=now() + LIFE,
        )
        session.add(row)
        session.flush()
        activity.note(session, caller, project_id, f"invited {label or 'somebody'} as {role}")
        return JoinLink(row.id, label, role, row.expires_at, secret)


def list_open(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[JoinLink]:
    row = JoinLinkRow
    query = select(row.id, row.label, row.role, row.expires_at).where(
        row.project_id == project_id, row.expires_at > now()
    )
    with db.read() as session:
        project_for(session, caller, project_id, "own")
        makers = session.scalars(query.with_only_columns(row.user_id).distinct()).all()
        query = query.where(row.user_id.in_(m for m in makers if still_may(session, m, project_id, "own")))
        return page_of(session, query.order_by(row.id.desc()), window, JoinLink)


def revoke(db: Database, caller: Caller, *, link_id: int) -> None:
    with db.write() as session:
        session.delete(row_for(session, caller, JoinLinkRow, link_id, "own", "invitation"))


def offer(db: Database, guest: Caller) -> JoinOffer:
    with db.read() as session:
        link = _opened(session, guest)
        return JoinOffer(
            session.get_one(ProjectRow, link.project_id).name,
            link.role,
            session.get_one(UserRow, link.user_id).name,
        )


def join_as_new(db: Database, guest: Caller, *, name: str, password: str) -> JoinedProject:
    offer(db, guest)
    password_hash = passwords.hashed(password)
    with db.write(turn="accounts") as session:
        link = _opened(session, guest)
        return _take_up(session, link, accounts.create(session, name=name, password_hash=password_hash))


def join_as_known(db: Database, guest: Caller, *, name: str, password: str, address: str) -> JoinedProject:
    offer(db, guest)
    try:
        known = passwords.authenticate(db, name=name, password=password, address=address)
    except NotSignedIn as refusal:
        raise BadInput(refusal.message, field="password") from None
    with db.write(turn="accounts") as session:
        return _take_up(session, _opened(session, guest), account_for(session, Caller(known, name)))


def _opened(session: Session, guest: Caller) -> JoinLinkRow:
    """Return the guest's link, which is good only while whoever made it still could."""
    query = (
        select(JoinLinkRow)
        .join(ProjectRow)
        .where(ProjectRow.deleted_at.is_(None), JoinLinkRow.expires_at > now())
    )
    link = session.scalar(query.where(JoinLinkRow.digest == digest(guest.link or "")))
    if link is None or not still_may(session, link.user_id, link.project_id, "own"):
        raise NotFound("This invitation has been used, has expired or was withdrawn. Ask for a new one.")
    return link


def _take_up(session: Session, link: JoinLinkRow, user: UserRow) -> JoinedProject:
    held = session.get(MemberRow, (link.project_id, user.id))
    role = link.role if held is None else max(held.role, link.role, key=ROLES.index)
    session.merge(MemberRow(project_id=link.project_id, user_id=user.id, role=role))
    session.delete(link)
    activity.note(session, Caller(user.id, user.name), link.project_id, f"joined as {role}")
    welcome_back(session, link.project_id, user)
    return JoinedProject(link.project_id, credentials.open_session(session, user.id))
