"""Refusals that are meant for the user. Each door shows the message as it is, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Refusal(Exception):
    """Says where, what, and how to mend it. `field` names the form field or JSON key at fault."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field


class BadInput(Refusal):
    """A file, tree, option or request that cannot be used as it is."""


class TooLarge(BadInput):
    """Input past a stated limit."""


class NotFound(Refusal):
    """It does not exist, or the caller may not know that it does."""


class Conflict(Refusal):
    """The request clashes with what is stored: a taken name, or an edit to an outdated version."""


class NotSignedIn(Refusal):
    """The credentials are missing, wrong or expired."""


class TooSoon(Refusal):
    """It may work later, but not now."""


class Unavailable(Refusal):
    """The database is out of reach. Nothing is half stored, and the same request may work later."""


class DiskFull(Unavailable):
    """There is no room to store it."""


class Forbidden(Refusal):
    """The caller is known, but may not do this."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Refuses, with the system's reason, where the block fails to write a file that the user named."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
