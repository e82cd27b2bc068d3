"""The browser's session, and the notice that one page leaves for the next."""

from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response

from agentgauge.services.credentials import SESSION_LIFE

_NOTICE = "agentgauge_notice"
_LONGEST_NOTICE = 300


def session_secret(request: Request) -> str | None:
    return request.cookies.get(_session_name(request))


def set_session(request: Request, response: Response, secret: str) -> None:
    secure = (request.app.state.settings.public_url or str(request.base_url)).startswith("https:")
    life = int(SESSION_LIFE.total_seconds())
    response.set_cookie(_session_name(request), secret, max_age=life, httponly=True, secure=secure)


def clear_session(request: Request, response: Response) -> None:
    response.delete_cookie(_session_name(request))


def notice(request: Request) -> str:
    return unquote(request.cookies.get(_NOTICE, ""))


def set_notice(response: Response, text: str) -> None:
    response.set_cookie(_NOTICE, quote(text[:_LONGEST_NOTICE], safe=""), max_age=60, httponly=True)


def clear_notice(response: Response) -> None:
    response.delete_cookie(_NOTICE)


def _session_name(request: Request) -> str:
    """Browsers share cookies between ports, and two servers on one machine must not sign each other out."""
    _, _, port = request.headers.get("host", "").rpartition(":")
    return f"agentgauge_session_{port}" if port.isdecimal() else "agentgauge_session"
