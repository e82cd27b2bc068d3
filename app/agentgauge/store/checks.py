"""Checks on input that several services share."""

from agentgauge.errors import BadInput, Conflict
from agentgauge.wording import quoted

# Names are indexed, and PostgreSQL's index entries end at about 2,700 bytes.
LONGEST_NAME = 500


def checked_name(text: str, what: str, field: str = "name") -> str:
    """Return `text` without the spaces around it. `what` is as in "A project's name"."""
    name = text.strip()
    if not name:
        raise BadInput(f"{what} cannot be empty.", field=field)
    if len(name) > LONGEST_NAME:
        raise BadInput(f"{what}, {quoted(name, 30)}, is over {LONGEST_NAME} characters long.", field=field)
    return name


def check_revision(seen: int | None, current: int, what: str) -> None:
    """Refuse an edit that was begun before somebody else's. With `seen` None, the caller does not mind."""
    if seen is not None and seen != current:
        raise Conflict(
            f"Somebody else changed {what} while you were editing. Look at their change, then save again."
        )
