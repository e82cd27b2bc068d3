"""Turns errors into what each kind of caller expects: a problem document, MLflow's error, or a page."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agentgauge.errors import (
    BadInput,
    Conflict,
    Diagnostic,
    DiskFull,
    Forbidden,
    NotFound,
    NotSignedIn,
    Place,
    Refusal,
    TooLarge,
    TooSoon,
    Unavailable,
)
from agentgauge.store.faults import refusal_for
from agentgauge.web.dependencies import option_namer
from agentgauge.web.forms import SentBefore, address_of
from agentgauge.web.signed_out import SignInFirst
from agentgauge.web.templating import render
from agentgauge.web.unsent import UnsentForm
from agentgauge.wording import quoted

PROBLEM_TYPE = "application/problem+json"

_STATUSES = (
    (TooLarge, 413),
    (NotFound, 404),
    (Conflict, 409),
    (NotSignedIn, 401),
    (Forbidden, 403),
    (TooSoon, 429),
    (DiskFull, 507),
    (Unavailable, 503),
    (Refusal, 422),
)
_MLFLOW_ERRORS = {
    401: (401, "UNAUTHENTICATED"),
    403: (403, "PERMISSION_DENIED"),
    404: (404, "RESOURCE_DOES_NOT_EXIST"),
    409: (400, "RESOURCE_ALREADY_EXISTS"),
    500: (500, "INTERNAL_ERROR"),
    503: (503, "TEMPORARILY_UNAVAILABLE"),
    507: (503, "TEMPORARILY_UNAVAILABLE"),
}


class Problem(BaseModel):
    """An RFC 9457 problem document.

    `detail` is the whole message, and `code` its kind. Where there are any, `field` names the key at fault,
    `place` the file, line, column or node, and `hint` how to mend it.
    """

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    field: str | None = None
    place: Place | None = None
    hint: str | None = None


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(Refusal)(refusal_response)
    app.exception_handler(SentBefore)(_sent_before)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(HTTPException)(_http_error)
    app.exception_handler(OSError)(_system_error)
    app.exception_handler(Exception)(_crash)


def refusal_response(request: Request, refusal: Refusal) -> Response:
    status = next(status for kind, status in _STATUSES if isinstance(refusal, kind))
    form_page = getattr(request.state, "form_page", None)
    if form_page is None or isinstance(refusal, NotFound | Forbidden):
        return _error(request, status, refusal.diagnostic, refusal.field)
    request.state.refusal, request.state.form_page = refusal, None
    try:
        response: Response = form_page()
    except Refusal as second:
        return refusal_response(request, second)
    response.status_code = status
    return response


def _error(request: Request, status: int, fault: Diagnostic, field: str | None = None) -> Response:
    path, title, detail = request.scope["path"], HTTPStatus(status).phrase, _sendable(str(fault))
    if path.startswith("/mlflow/"):
        status, code = _MLFLOW_ERRORS.get(status, (400, "INVALID_PARAMETER_VALUE"))
        return JSONResponse({"error_code": code, "message": detail}, status)
    if path.startswith("/api/"):
        fault = fault.worded(option_namer(request))
        parts: dict[str, Any] = {"code": fault.code, "place": fault.place, "hint": fault.hint or None}
        problem = Problem(title=title, status=status, detail=_sendable(str(fault)), field=field, **parts)
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return JSONResponse(_sendable(problem.model_dump(exclude_none=True)), status, headers, PROBLEM_TYPE)
    return _error_page(request, status, title, detail)


def _error_page(request: Request, status: int, title: str, detail: str) -> Response:
    path, form = request.scope["path"], getattr(request.state, "form", None)
    if status == 401 and not path.startswith("/links/"):
        if request.method == "POST" and form is None and "x-refresh" not in request.headers:
            return SignInFirst(status_code=status)
        failed = path.startswith("/sign-in")
        back = address_of(request) if request.method == "GET" and not failed else "/"
        return render(
            request, "people/sign_in.html", status=status, problem=detail if failed else None, back=back
        )
    unsent = None if form is None else UnsentForm.of(request, form)
    return render(
        request,
        "error.html",
        status=status,
        title=title,
        detail=detail,
        unsent=unsent,
        may_retry=status >= 500,
    )


def _sent_before(request: Request, refusal: SentBefore) -> Response:
    unsent = UnsentForm.of(request, request.state.form)
    return render(
        request,
        "error.html",
        status=409,
        title="Already sent",
        detail=refusal.message,
        unsent=unsent and unsent.anew(),
        may_retry=True,
    )


def _sendable(value: Any) -> Any:
    """Spell out any half of a character that a text or a document quotes, since it cannot be sent."""
    if isinstance(value, dict):
        return {key: _sendable(inner) for key, inner in value.items()}
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    faults = error.errors()
    message = " ".join(_describe(fault) for fault in faults[:3])
    return refusal_response(request, BadInput(message, field=_place(faults[0]) or None))


def _place(fault: Mapping[str, Any]) -> str:
    """Write pydantic's location as a path, such as `points[3].value`."""
    if fault["type"] == "json_invalid":
        return ""
    steps = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"][1:])
    return "".join(steps).lstrip(".")


def _describe(fault: Mapping[str, Any]) -> str:
    place, given = _place(fault) or f"The request's {fault['loc'][0]}", fault.get("input")
    if fault["type"] == "json_invalid":
        return f"The request's body is not JSON: {fault['ctx']['error']} at character {fault['loc'][1]}."
    if fault["type"] == "missing":
        return f"{place} is missing."
    if fault["type"] == "extra_forbidden":
        return f"{place} is not a key of this request. /docs lists the keys."
    if isinstance(given, bytes):
        return f'{place} must be JSON, sent with the header "Content-Type: application/json".'
    shown = f", not {quoted(given)}" if isinstance(given, str | int | float) else ""
    return f"{place}: {fault['msg']}{shown}."


def _system_error(request: Request, error: OSError) -> Response:
    if refusal := refusal_for(error):
        return refusal_response(request, refusal)
    raise error


def _http_error(request: Request, error: HTTPException) -> Response:
    # FastAPI calls an upload malformed when there is no room to receive it.
    if error.__cause__ and (refusal := refusal_for(error.__cause__)):
        return refusal_response(request, refusal)
    path = quoted(request.scope["path"])
    details = {404: f"There is nothing at {path}.", 405: f"{path} does not take {request.method}."}
    fault = Diagnostic(
        HTTPStatus(error.status_code).name.lower(), details.get(error.status_code, error.detail)
    )
    response = _error(request, error.status_code, fault)
    response.headers.update(error.headers or {})
    return response


def _crash(request: Request, _error_: Exception) -> Response:
    cause = "Something went wrong on our side. The server's log has the details."
    return _error(request, 500, Diagnostic("internal_server_error", cause))
