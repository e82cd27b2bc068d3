"""Whoever waits for the work that this thread is doing."""

from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar


class Abandoned(BaseException):
    """Stops work that nobody waits for. Like a cancellation, it passes the handlers of errors."""


class Asker:
    """An asker who never leaves, such as a command or a worker. A request has one of its own."""

    def has_gone(self) -> bool:
        return False

    def waiting(self) -> AbstractContextManager[object]:
        """Mark a time in which the thread only waits, so that it need not count as a busy one."""
        return nullcontext()


_PATIENT = Asker()

ASKER: ContextVar[Asker] = ContextVar("asker", default=_PATIENT)
