"""The browser's session, the notice that one page leaves for the next, and what it keeps for a rater."""

from datetime import timedelta
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response

from agentgauge.access.credentials import SESSION_LIFE

_NOTICE = "agentgauge_notice"
_LONGEST_NOTICE = 300

_OWN_LINKS = "agentgauge_rater"
_START_KEY = "agentgauge_start"
_RATER_LIFE = timedelta(days=365)
_LINKS_KEPT = 20


def session_secret(request: Request) -> str | None:
    return request.cookies.get(_session_name(request))


def set_session(request: Request, response: Response, secret: str) -> None:
    life = int(SESSION_LIFE.total_seconds())
    response.set_cookie(
        _session_name(request), secret, max_age=life, httponly=True, secure=_is_secure(request)
    )


def clear_session(request: Request, response: Response) -> None:
    response.delete_cookie(_session_name(request))


def notice(request: Request) -> str:
    return unquote(request.cookies.get(_NOTICE, ""))


def set_notice(response: Response, text: str) -> None:
    response.set_cookie(_NOTICE, quote(text[:_LONGEST_NOTICE], safe=""), max_age=60, httponly=True)


def clear_notice(response: Response) -> None:
    response.delete_cookie(_NOTICE)


def own_links(request: Request) -> list[str]:
    """The secrets of a rater's own links, newest first, by which a shared link knows them again."""
    return [secret for secret in request.cookies.get(_OWN_LINKS, "").split(".")[:_LINKS_KEPT] if secret]


def add_own_link(request: Request, response: Response, secret: str) -> None:
    kept = list(dict.fromkeys([secret, *own_links(request)]))[:_LINKS_KEPT]
    _set_for_links(request, response, _OWN_LINKS, ".".join(kept))


def start_key(request: Request) -> str:
    """The key of a Start that has had no reply yet. Sent again, it leads to the same rater."""
    return request.cookies.get(_START_KEY, "")


def set_start_key(request: Request, response: Response, key: str) -> None:
    _set_for_links(request, response, _START_KEY, key)


def clear_start_key(response: Response) -> None:
    response.delete_cookie(_START_KEY, path="/links")


def _set_for_links(request: Request, response: Response, name: str, value: str) -> None:
    life = int(_RATER_LIFE.total_seconds())
    response.set_cookie(name, value, max_age=life, path="/links", httponly=True, secure=_is_secure(request))


def _is_secure(request: Request) -> bool:
    return (request.app.state.settings.public_url or str(request.base_url)).startswith("https:")


def _session_name(request: Request) -> str:
    """Name the session's cookie.

    Browsers share cookies between ports, and two servers on one machine must not sign each other out.
    """
    _, _, port = request.headers.get("host", "").rpartition(":")
    return f"agentgauge_session_{port}" if port.isdecimal() else "agentgauge_session"
