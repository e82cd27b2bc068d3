"""Lets the work for a request know when its client has gone, and wait without holding up other requests."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from anyio import from_thread, to_thread
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from agentgauge.store.askers import ASKER, Abandoned, Asker

# Looking takes a trip to the event loop, so quick requests never do.
LOOK_SECONDS = 0.1


class Askers:
    """Middleware that makes each request the asker of its work, and ends it quietly if that is abandoned."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        token = ASKER.set(_Client(scope, receive))
        try:
            await self.app(scope, receive, send)
        except* Abandoned:
            pass
        finally:
            ASKER.reset(token)


class _Client(Asker):
    """The client of a request, as the threads that serve it see it. Only a request that reads is ever abandoned."""

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self._scope, self._receive = scope, receive
        self._looked, self._gone = monotonic(), False

    def has_gone(self) -> bool:
        if not self._gone and self._scope["method"] == "GET" and monotonic() - self._looked >= LOOK_SECONDS:
            self._gone = from_thread.run(Request(self._scope, self._receive).is_disconnected)
            self._looked = monotonic()
        return self._gone

    @contextmanager
    def waiting(self) -> Iterator[None]:
        from_thread.run_sync(_add_threads, 1)
        try:
            yield
        finally:
            from_thread.run_sync(_add_threads, -1)


def _add_threads(number: int) -> None:
    to_thread.current_default_thread_limiter().total_tokens += number
