"""Who is calling, and what they may reach. Every service starts here."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.errors import NotFound, NotSignedIn
from agentgauge.store.tables.projects import ProjectRow

Need = Literal["read", "write"]

_LARGEST_ID = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Caller:
    """A signed-in user or, with no `user_id`, a guest who holds only the secret of a `link`."""

    user_id: int | None
    name: str
    link: str | None = None


class InProject(Protocol):
    @property
    def project_id(self) -> Any: ...


Row = TypeVar("Row")
Owned = TypeVar("Owned", bound=InProject)


def user_id(caller: Caller) -> int:
    """The caller's id. Guests are refused."""
    if caller.user_id is None:
        raise NotSignedIn("This link does not reach that far. Sign in to go on.")
    return caller.user_id


def project_for(
    session: Session, caller: Caller, project_id: int, need: Need, *, deleted_too: bool = False
) -> ProjectRow:
    """The project, if the caller may use it so.

    Asking to write also makes the transaction the project's only writer until it ends, as every
    transaction is on SQLite. So a service may look before it inserts, on either database.
    """
    user_id(caller)
    query = select(ProjectRow).where(ProjectRow.id == project_id)
    if need == "write":
        query = query.with_for_update(key_share=True)
    project = session.scalar(query) if 0 < project_id <= _LARGEST_ID else None
    if project is None or (project.deleted_at is not None and not deleted_too):
        raise NotFound(f"There is no project {project_id}.")
    return project


def row_for(
    session: Session, caller: Caller, table: type[Owned], row_id: int, need: Need, noun: str
) -> Owned:
    """A row that has a `project_id`, if the caller may use that project so."""
    user_id(caller)
    row = find(session, table, row_id, noun)
    try:
        project_for(session, caller, row.project_id, need)
    except NotFound:
        raise NotFound(f"There is no {noun} {row_id}.") from None
    if need == "write":
        # It may have changed while this transaction waited for its turn.
        session.refresh(row)
    return row


def find(session: Session, table: type[Row], row_id: int, noun: str) -> Row:
    """A row by its id, with no access check. A `hidden` row is not found."""
    row = session.get(table, row_id) if 0 < row_id <= _LARGEST_ID else None
    if row is None or getattr(row, "hidden", False):
        raise NotFound(f"There is no {noun} {row_id}.")
    return row
