"""Defines the caller, and checks what their role lets them reach. Every service starts here."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar

from sqlalchemy import ColumnElement, and_, bindparam, exists, select
from sqlalchemy.orm import Session

from agentgauge.errors import Forbidden, NotFound, NotSignedIn
from agentgauge.store.database import Database, connection_of
from agentgauge.store.prepared import Prepared
from agentgauge.store.tables.mlflow import ArtifactRow
from agentgauge.store.tables.projects import ProjectRow, RunRow
from agentgauge.store.tables.ratings import InvitationRow, RaterRow, RatingRow, RatingSheetRow
from agentgauge.store.tables.users import JoinLinkRow, MemberRow, UserRow
from agentgauge.store.tables.users import Role as Role

Need = Literal["read", "rate", "write", "own"]

# Each role may do all that those before it may.
ROLES: tuple[Role, ...] = ("viewer", "rater", "editor", "owner")
_LEAST_ROLE: dict[Need, Role] = {"read": "viewer", "rate": "rater", "write": "editor", "own": "owner"}

_LARGEST_ID = 2**31 - 1

_STANDING = Prepared(
    select(UserRow.is_admin, MemberRow.role, ProjectRow.deleted_at)
    .join_from(UserRow, ProjectRow, ProjectRow.id == bindparam("project"))
    .outerjoin(MemberRow, and_(MemberRow.user_id == UserRow.id, MemberRow.project_id == ProjectRow.id))
    .where(UserRow.id == bindparam("user"), ~ProjectRow.hidden)
)
_PROJECT = select(ProjectRow).where(ProjectRow.id == bindparam("project"))
_LOCK_PROJECT = Prepared(_PROJECT.with_only_columns(ProjectRow.id).with_for_update(key_share=True))
_RUN = Prepared(select(RunRow.project_id, RunRow.key).where(RunRow.id == bindparam("run"), ~RunRow.hidden))


@dataclass(frozen=True, slots=True)
class Caller:
    """Identifies a signed-in user or, with no `user_id`, a guest who holds only the secret of a `link`.

    A token may hold its user to `only_project`, or to reading.
    """

    user_id: int | None
    name: str
    link: str | None = None
    only_project: int | None = None
    read_only: bool = False

    @property
    def limited(self) -> bool:
        return self.read_only or self.only_project is not None


class InProject(Protocol):
    @property
    def project_id(self) -> Any: ...


Row = TypeVar("Row")
Owned = TypeVar("Owned", bound=InProject)


def user_id(caller: Caller) -> int:
    """Return the caller's id. Guests are refused."""
    if caller.user_id is None:
        raise NotSignedIn("This link does not reach that far. Sign in to go on.")
    return caller.user_id


def account_for(session: Session, caller: Caller) -> UserRow:
    """Return the caller's own account, for what belongs to no project. A limited token is refused."""
    user = session.get_one(UserRow, user_id(caller))
    if caller.limited:
        raise Forbidden("This token is limited to reading, or to one project. Use one without limits.")
    return user


def visible(caller: Caller) -> ColumnElement[bool]:
    """Return the condition on `ProjectRow` for the projects that the caller may read, deleted ones among them."""
    own = user_id(caller)
    member = ProjectRow.id.in_(select(MemberRow.project_id).where(MemberRow.user_id == own))
    reach = ~ProjectRow.hidden & (member | exists().where(UserRow.id == own, UserRow.is_admin))
    return reach if caller.only_project is None else and_(reach, ProjectRow.id == caller.only_project)


def role_in(session: Session, caller: Caller, project_id: int) -> Role | None:
    """Return the caller's role in a project, allowing for a token's limits, or None for an outsider."""
    return _role(session, caller, project_id, deleted_too=True)


def allows(role: Role, need: Need) -> bool:
    return ROLES.index(role) >= ROLES.index(_LEAST_ROLE[need])


def still_may(session: Session, maker_id: int, project_id: int, need: Need) -> bool:
    """Say whether a user still has a right. A link holds only while whoever made it could make it again."""
    role = role_in(session, Caller(maker_id, ""), project_id)
    return role is not None and allows(role, need) and not session.get_one(UserRow, maker_id).disabled


def project_for(
    session: Session, caller: Caller, project_id: int, need: Need, *, deleted_too: bool = False
) -> ProjectRow:
    """Return the project, if the caller's role allows what they `need`. To an outsider it does not exist.

    Asking for more than to read also makes the transaction the project's only writer until it ends, as
    every transaction is on SQLite. So a service may look before it inserts, on either database.
    """
    if not _admitted(session, caller, project_id, need, deleted_too=deleted_too):
        raise _missing("project", project_id)
    return session.scalars(_PROJECT, {"project": project_id}).one()


def row_for(
    session: Session,
    caller: Caller,
    table: type[Owned],
    row_id: int,
    need: Need,
    noun: str,
    *,
    within: int | None = None,
) -> Owned:
    """Return a row that has a `project_id`, if the caller's role in that project allows what they `need`.

    Where the address names a project, give it as `within`: a row of any other is then not found.
    """
    user_id(caller)
    row = find(session, table, row_id, noun)
    if not _admitted(session, caller, row.project_id, need):
        raise _missing(noun, row_id)
    if within not in (None, row.project_id):
        raise NotFound(f"This project has no {noun} {row_id}.")
    # It may have changed, or gone, while this transaction waited for the project.
    return find(session, table, row_id, noun, afresh=True) if _locks(session, need) else row


def check_run(session: Session, caller: Caller, run_id: int, need: Need, *, key: str | None = None) -> None:
    """Check access as `row_for` does, without loading the run. With a `key`, only the run that has it is found."""
    user_id(caller)
    connection, asked = connection_of(session), {"run": run_id}
    project_id, own_key = (_is_id(run_id) and _RUN.first(connection, asked)) or (None, None)
    if (
        project_id is None
        or key not in (None, own_key)
        or not _admitted(session, caller, project_id, need)
        or (_locks(session, need) and _RUN.first(connection, asked) is None)
    ):
        raise _missing("run", run_id)


def find(session: Session, table: type[Row], row_id: int, noun: str, *, afresh: bool = False) -> Row:
    """Return a row by its id, with no access check. A `hidden` row is not found."""
    row = session.get(table, row_id, populate_existing=afresh) if _is_id(row_id) else None
    if row is None or getattr(row, "hidden", False):
        raise _missing(noun, row_id)
    return row


def _admitted(
    session: Session, caller: Caller, project_id: int, need: Need, *, deleted_too: bool = False
) -> bool:
    """Say whether the caller is a member. A member whose role is too low is refused."""
    role = _role(session, caller, project_id, deleted_too=deleted_too)
    if role is not None and allows(role, need) and _locks(session, need):
        _LOCK_PROJECT.first(connection_of(session), {"project": project_id})
        # Whoever held the lock may have deleted the project, or changed its members.
        role = _role(session, caller, project_id, deleted_too=deleted_too)
    if role is not None and not allows(role, need):
        who = "This token counts" if caller.limited else "You count"
        raise Forbidden(f"{who} as {role} in this project, and this takes the role {_LEAST_ROLE[need]}.")
    return role is not None


def _role(session: Session, caller: Caller, project_id: int, *, deleted_too: bool) -> Role | None:
    own = user_id(caller)
    if not _is_id(project_id) or caller.only_project not in (None, project_id):
        return None
    found = _STANDING.first(connection_of(session), {"user": own, "project": project_id})
    if found is None:
        return None
    is_admin, role, deleted_at = found
    if deleted_at is not None and not deleted_too:
        return None
    held: Role | None = "owner" if is_admin else role
    ceiling: Role = "viewer" if caller.read_only else "editor" if caller.limited else "owner"
    return None if held is None else min(held, ceiling, key=ROLES.index)


def _locks(session: Session, need: Need) -> bool:
    """Say whether the project's row must be locked. On SQLite, a writer has already waited for all others."""
    return need != "read" and session.get_bind().dialect.name != "sqlite"


def _is_id(number: int) -> bool:
    return 0 < number <= _LARGEST_ID


def _missing(noun: str, row_id: int) -> NotFound:
    return NotFound(f"There is no {noun} {row_id}.")


def check_role(db: Database, caller: Caller, *, project_id: int, need: Need = "write") -> None:
    with db.write() as session:
        project_for(session, caller, project_id, need)


Noun = Literal["artifact", "invitation", "join link", "rater", "rating", "sheet"]

_TABLES: dict[Noun, type[InProject]] = {
    "artifact": ArtifactRow,
    "invitation": InvitationRow,
    "join link": JoinLinkRow,
    "rater": RaterRow,
    "rating": RatingRow,
    "sheet": RatingSheetRow,
}


def require_in_project(db: Database, caller: Caller, *, project_id: int, noun: Noun, row_id: int) -> None:
    """Refuse a thing of another project as one that does not exist, even to a member of both."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        if row_for(session, caller, _TABLES[noun], row_id, "read", noun).project_id != project_id:
            raise NotFound(f"There is no {noun} {row_id}.")
