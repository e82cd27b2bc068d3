"""Shares what is worked out from a project among the callers who may see the same of it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

from agentgauge.access.roles import Caller, allows, project_for, role_in
from agentgauge.errors import Conflict
from agentgauge.store.database import Database
from agentgauge.store.memo import remembered
from agentgauge.store.stamps import project_stamp

T = TypeVar("T")


def shared_result(
    db: Database,
    caller: Caller,
    project_id: int,
    key: Hashable,
    compute: Callable[[Caller], T],
    *,
    by_role: bool = False,
    heavy: bool = True,
) -> T:
    """Check that the caller may read the project, and return what `compute` gives on its data as it is.

    `key` says what is computed, with all its arguments. `compute` is given a caller who may only read, unless the
    result is shared `by_role`: among those who may write, and among those who may not. A rater sees other people's
    ratings only after giving their own, and so shares with nobody.
    """
    reader = caller if by_role else replace(caller, only_project=project_id, read_only=True)
    audience = _audience(db, caller, project_id, by_role)

    def computed() -> T:
        result = compute(reader)
        if _audience(db, caller, project_id, by_role) != audience:
            raise Conflict("Your role in this project has just changed. Try again.")
        return result

    own_key = (project_id, audience, key)
    return remembered(db, own_key, computed, stamp=lambda: project_stamp(db, project_id), heavy=heavy)


def _audience(db: Database, caller: Caller, project_id: int, by_role: bool) -> tuple[int | None, bool]:
    """Return the caller's id if they are a rater, and whether they count as one who may write."""
    with db.read() as session:
        # A token that only reads would make a rater count as a viewer.
        role = role_in(session, replace(caller, read_only=False), project_id)
        project_for(session, caller, project_id, "read")
    may_write = by_role and role is not None and allows(role, "write") and not caller.read_only
    return caller.user_id if role == "rater" else None, may_write
