"""HTTP clients for tests: of an app in this process, or of a server at a socket."""

import logging
from contextlib import contextmanager
from functools import partial

import anyio
import httpx
from anyio.from_thread import start_blocking_portal

from tests.support.programs import reserved_port

_PATIENCE_SECONDS = 120


def client(url, path="", *, transport=None, **headers):
    """A client that follows redirects, and whose paths follow `path`."""
    return httpx.Client(
        base_url=f"{url}{path}",
        headers=headers,
        transport=transport,
        timeout=_PATIENCE_SECONDS,
        follow_redirects=True,
        trust_env=False,
        # No test speaks TLS, and loading the certificates takes longer than most tests do.
        verify=False,
    )


@contextmanager
def in_process(app):
    """Start an app and its job workers without a socket. Yields a function like `client`, without its `url`.

    The clients' address has a port that refuses connections, so that no other client reaches anything by it.
    """
    with (
        reserved_port() as port,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(app.router.lifespan_context(app)),
    ):
        yield partial(client, f"http://127.0.0.1:{port}", transport=_Transport(app, portal))


class _Transport(httpx.BaseTransport):
    """Hands each request to the app on the portal's event loop. A route that crashes is logged, and answers 500.

    Starlette's test client would do, but it decodes a path twice and hands over a body all at once.
    """

    def __init__(self, app, portal):
        self._app, self._portal = app, portal
        self._asgi = httpx.ASGITransport(self._logging_crashes, raise_app_exceptions=False)

    async def _logging_crashes(self, scope, receive, send):
        try:
            await self._app(scope, receive, send)
        except Exception:
            logging.getLogger(__name__).exception("%s %s crashed", scope["method"], scope["path"])
            raise

    def handle_request(self, request):
        return self._portal.call(self._answer, request)

    async def _answer(self, request):
        sent = httpx.Request(
            request.method, request.url, headers=request.headers, stream=_Body(request.stream)
        )
        with anyio.fail_after(_PATIENCE_SECONDS):
            reply = await self._asgi.handle_async_request(sent)
        body = b"".join([part async for part in reply.stream])
        return httpx.Response(reply.status_code, headers=reply.headers, stream=httpx.ByteStream(body))


class _Body(httpx.AsyncByteStream):
    def __init__(self, parts):
        self._parts = parts

    async def __aiter__(self):
        for part in self._parts:
            yield part
