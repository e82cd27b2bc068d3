"""Checks names and revisions, and holds every table to the limit on stored text as its rows are written."""

from collections.abc import Iterator

from sqlalchemy import inspect
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput, Conflict, TooLarge
from agentgauge.records.limits import LONGEST_TEXT, LONGEST_VALUE
from agentgauge.wording import quoted

# Nobody types these: they are our own words, or copies of what a file or another row holds.
_EXEMPT = frozenset(
    {"error", "deed", "headline", "answer", "basis", "summary", "headers", "variants.parameters"}
)


# Names are indexed, and PostgreSQL's index entries end at about 2,700 bytes.
LONGEST_NAME = 500


def check_lengths(session: Session, *_: object) -> None:
    """Refuse a new or changed row with too long a text. One that was stored longer may change, but not grow.

    This listens to `before_flush`. Statements pass it by, so a copy of stored rows keeps them whole.
    """
    for row in (*session.new, *session.dirty):
        state = inspect(row)
        for column, value in state.dict.items():
            if column in _EXEMPT or f"{row.__tablename__}.{column}" in _EXEMPT:
                continue
            most = LONGEST_TEXT if isinstance(value, str) else LONGEST_VALUE
            if len(text := max(_texts(value), key=len, default="")) <= most:
                continue
            stored = _texts(state.attrs[column].history.non_added())
            if len(text) > max(map(len, stored), default=0):
                raise TooLarge(
                    f"The text {quoted(text, 30)} in {column} is {len(text):,} characters long. "
                    f"Shorten it to {most:,}.",
                    field=column,
                )


def _texts(value: object) -> Iterator[str]:
    """Yield the value if it is a text, or else the texts anywhere in it."""
    waiting = [value]
    while waiting:
        found = waiting.pop()
        if isinstance(found, str):
            yield found
        elif isinstance(found, dict):
            waiting += [*found, *found.values()]
        elif isinstance(found, list | tuple):
            waiting += found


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
