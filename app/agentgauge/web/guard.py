"""The checks that every request passes before its body is read: host, origin, credentials and size."""

import ipaddress
import re
import socket
from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agentgauge.access import credentials
from agentgauge.access.roles import Caller
from agentgauge.errors import Forbidden, NotSignedIn, Refusal
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.web.cookies import session_secret
from agentgauge.web.errors import refusal_response
from agentgauge.web.sizes import LINK_PATH, allowance_for, within
from agentgauge.wording import quoted

# Everything else needs a signed-in caller, so a new route is closed until it is listed here.
# Routes under /links and /join carry a secret of their own, which their service checks.
OPEN_PATHS = re.compile(r"/healthz$|/openapi\.json$|/static/|/sign-in(/[^/]+)?$|(/api/v1)?/(links|join)/")

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    b"content-security-policy": CONTENT_POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"private, no-cache",
}


class Guard:
    """Middleware that refuses a request, or notes its caller and how much it may send.

    A route reads its body before its service sees a link's secret, so `check_link` refuses an unknown one first.
    """

    def __init__(
        self, app: ASGIApp, settings: Settings, check_link: Callable[[Database, Caller], object]
    ) -> None:
        self.app = app
        self.check_link = check_link
        self.limits = settings.limits
        self.public_host = urlsplit(settings.public_url or "").netloc
        machine = socket.gethostname()
        names = ["localhost", machine, f"{machine}.local", settings.host, *settings.allowed_hosts.split(",")]
        self.hosts = {name.strip().lower() for name in [*names, _host_name(self.public_host)]} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = _with_defaults(message.get("headers", ()))
            await send(message)

        request = Request(scope)
        try:
            self._check_host(request)
            self._check_origin(request)
            if signed_in := not OPEN_PATHS.match(scope["path"]):
                request.state.caller = await _caller(request)
            elif request.method not in SAFE_METHODS and (found := LINK_PATH.match(scope["path"])):
                guest = Caller(user_id=None, name="guest", link=found[1])
                await run_in_threadpool(self.check_link, request.app.state.db, guest)
            request.state.allowance = allowance_for(scope["path"], self.limits, signed_in=signed_in)
            receive = within(request.state.allowance, request, receive)
        except Refusal as refusal:
            response = await run_in_threadpool(refusal_response, request, refusal)
            return await response(scope, receive, send_with_headers)
        return await self.app(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """Refuse an unknown host.

        A foreign name that resolves to this machine would let a foreign page read the replies.
        """
        name = _host_name(request.headers.get("host", ""))
        if name not in self.hosts and "*" not in self.hosts and not _is_address(name):
            raise Forbidden(
                f"This server is not known as {quoted(name)}. Add that name to AGENTGAUGE_ALLOWED_HOSTS."
            )

    def _check_origin(self, request: Request) -> None:
        """Refuse a write from another site.

        A browser adds our cookie to a form that another site posts. Programs send neither header.
        """
        if request.method in SAFE_METHODS:
            return
        site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
        if site is not None:
            ours = site in ("same-origin", "none")
        else:
            hosts = {request.headers.get("host"), self.public_host} - {""}
            ours = origin is None or origin.partition("://")[2] in hosts
        if not ours:
            raise Forbidden("This request came from another site's page, so nothing was changed.")


async def _caller(request: Request) -> Caller:
    db = request.app.state.db
    # SQLite's readers never wait, and it finds one row in less time than handing the work to a thread takes.
    return _identify(db, request) if db.file else await run_in_threadpool(_identify, db, request)


def _identify(db: Database, request: Request) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.identify(db, secret=token.strip(), kind="token")
    if secret := session_secret(request):
        return credentials.identify(db, secret=secret, kind="session")
    raise NotSignedIn(
        'Send a token as "Authorization: Bearer TOKEN". `agentgauge token create NAME` makes one.'
    )


def _with_defaults(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    given = list(headers)
    named = {name for name, _ in given}
    return given + [header for header in _HEADERS.items() if header[0] not in named]


@lru_cache
def _host_name(host: str) -> str:
    return re.sub(r":\d*$", "", host).strip("[]").lower()


@lru_cache
def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
