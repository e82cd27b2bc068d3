"""Calls to a server's API, with its problem documents raised as refusals."""

from __future__ import annotations

import os
import re
import ssl
from typing import TYPE_CHECKING, Any

import httpx

from agentgauge.client.network import FAULTS, certificates_for, proxy_for
from agentgauge.errors import BadInput, Conflict, Forbidden, NotFound, NotSignedIn, Refusal, TooLarge
from agentgauge.wording import quoted, without_password

if TYPE_CHECKING:
    from typing import Self

DEFAULT_URL = "http://127.0.0.1:8000"

_REFUSALS: dict[int, type[Refusal]] = {403: Forbidden, 404: NotFound, 409: Conflict, 413: TooLarge}


class Unreachable(Refusal):
    """No answer came from an AgentGauge server. The same request may succeed later."""


def server_url(url: str | None = None) -> str:
    """Return the given address, else `AGENTGAUGE_URL`, else the one that `agentgauge serve` listens on."""
    typed = (url or os.environ.get("AGENTGAUGE_URL") or DEFAULT_URL).strip()
    address = re.sub(r"/api/v1$", "", (typed if "://" in typed else f"http://{typed}").rstrip("/"))
    try:
        parsed = httpx.URL(address)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.query:
        shown = quoted(without_password(typed))
        raise BadInput(f"{shown} is not a server's address. Write it like {DEFAULT_URL}.")
    return address


class Connection:
    """A client for one server and one token, each from its argument or else from the environment.

    `url` is for showing and for storing, so it holds no password.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 60) -> None:
        address = httpx.URL(typed := server_url(url))
        self.url = without_password(typed)
        self._token = (token or os.environ.get("AGENTGAUGE_TOKEN") or "").strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise NotSignedIn("The token holds characters that no token has. Copy it again.")
        self._proxy = proxy_for(address)
        self._http = httpx.Client(
            # httpx logs each request's address, so the password goes apart from it.
            base_url=httpx.URL(f"{typed}/api/v1", userinfo=b""),
            auth=(address.username, address.password) if address.userinfo else None,
            headers={"Authorization": f"Bearer {self._token}"} if self._token else {},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
            proxy=self._proxy,
            verify=certificates_for(address),
            trust_env=False,
        )

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Send a request to a path under /api/v1, and return the JSON reply or None if it is empty.

        `request` is as in httpx.
        """
        try:
            reply = self._http.request(method, path, **request)
        except FAULTS as error:
            raise self._no_answer(error) from None
        if not reply.is_success:
            raise self._refusal(reply)
        try:
            return reply.json() if reply.content else None
        except ValueError:
            raise self._stranger(reply) from None

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _no_answer(self, error: Exception) -> Unreachable:
        if _is_untrusted(error):
            advice = "Set SSL_CERT_FILE to the certificate of the authority that signed the server's."
        elif self._proxy:
            advice = f"Check the server and the proxy {self._proxy.url}, or add the server to NO_PROXY."
        else:
            advice = "Start the server, or set AGENTGAUGE_URL to its address."
        return Unreachable(f"No answer from {self.url} ({str(error) or type(error).__name__}).", hint=advice)

    def _refusal(self, reply: httpx.Response) -> Refusal:
        status = reply.status_code
        if status == 401:
            fault = "did not accept the token" if self._token else "needs a token"
            return NotSignedIn(
                f"{self.url} {fault}. Make one with `agentgauge token create NAME`, and set AGENTGAUGE_TOKEN."
            )
        problem = _problem(reply)
        if problem is None:
            # A proxy in front of the server has a size limit of its own.
            if status == 413:
                return TooLarge(f"{self.url} refused a request as too large.")
            return self._stranger(reply)
        message = str(problem.get("detail") or problem.get("title") or reply.reason_phrase)
        if status >= 500 or status in (408, 429):
            return Unreachable(f"{self.url} answered {status}: {message}")
        return _REFUSALS.get(status, BadInput)(message, field=problem.get("field"), code=problem.get("code"))

    def _stranger(self, reply: httpx.Response) -> Unreachable:
        target = without_password(reply.headers.get("location", ""))
        moved = f", pointing to {target}" if reply.has_redirect_location else ""
        return Unreachable(
            f"{self.url} answered {reply.status_code} {reply.reason_phrase}{moved}, but not as "
            "AgentGauge does. Check the address, and that the server is running."
        )


def _is_untrusted(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLCertVerificationError) or _is_untrusted(error.__context__)
    )


def _problem(reply: httpx.Response) -> dict[str, Any] | None:
    """Return the RFC 9457 document in a reply, if it is one."""
    if not reply.headers.get("content-type", "").startswith("application/problem+json"):
        return None
    try:
        document = reply.json()
    except ValueError:
        return None
    return document if isinstance(document, dict) else None
