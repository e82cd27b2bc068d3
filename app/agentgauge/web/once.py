"""Carrying out a form once, however often a double click, a reload or a bad connection sends it.

Every form has a key (`web/stamps.py`). The first request with that key, address and fields runs the route, and the
others get its reply. A refusal is not remembered, so the form can be sent again.
"""

import asyncio
import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from io import BufferedIOBase
from typing import cast

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agentgauge.access import sent_forms
from agentgauge.access.sent_forms import EarlierReply, SentForm
from agentgauge.errors import Unavailable
from agentgauge.store.database import Database
from agentgauge.web import stamps
from agentgauge.web.cookies import set_notice
from agentgauge.web.forms import SentBefore, address_of, read_form

# Signing in again harms nothing, and the session that the first reply gave may have ended.
_REPEATABLE = "/sign-in"
_PAUSE_SECONDS = 0.1
# Whoever sends a form again after this long may mean to, and is told that nothing happened.
_SLIP = timedelta(seconds=15)


@dataclass
class _Reply:
    status: int = 500
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    body: bytes = b""

    async def take(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status, self.headers = message["status"], list(message["headers"])
        else:
            self.body += message.get("body", b"")

    def response(self) -> Response:
        response = Response(self.body, self.status)
        response.raw_headers = self.headers
        return response


@dataclass(frozen=True)
class FormsOnce:
    """Middleware that carries out each of the pages' forms once.

    It reads each form, and leaves it in the request's state for the route.
    """

    pages: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self.pages(scope, receive, send)
        request = Request(scope, receive)
        async with read_form(request) as data:
            request.state.form = data
            if not data.get(stamps.KEY) or _is_repeatable(request):
                return await self.pages(scope, receive, send)
            response = await self._answer(request, await run_in_threadpool(_sending, request, data))
        return await response(scope, receive, send)

    async def _answer(self, request: Request, sending: SentForm) -> Response:
        db = request.app.state.db
        while not await run_in_threadpool(sent_forms.claim, db, sending):
            if earlier := await _awaited(db, sending):
                return _replayed(earlier)
        reply = _Reply()
        try:
            await self.pages(request.scope, request.receive, reply.take)
        finally:
            await run_in_threadpool(_settle, db, sending, reply)
        return reply.response()


async def earlier_reply(request: Request, data: FormData) -> Response | None:
    """What this form was answered, if it was sent before."""
    earlier = await _awaited(request.app.state.db, await run_in_threadpool(_sending, request, data))
    return None if earlier is None else _replayed(earlier)


def _is_repeatable(request: Request) -> bool:
    """Whether the form may be carried out again.

    A script sends one form many times, to preview it or to keep a draft, unless it says otherwise.
    """
    is_live = "x-refresh" in request.headers and "x-once" not in request.headers
    return is_live or request.scope["path"] == _REPEATABLE


def _sending(request: Request, data: FormData) -> SentForm:
    """Identify this sending of a form.

    A form with a password proves by itself who sent it, and may be what changed their session.
    """
    fields = [
        (name, value if isinstance(value, str) else _file_digest(value))
        for name, value in data.multi_items()
        if isinstance(value, str) or value.filename
    ]
    caller = None if stamps.PRIVATE in data else getattr(request.state, "caller", None)
    contents = hashlib.sha256(ascii(fields).encode()).digest()
    return SentForm(str(data[stamps.KEY]), address_of(request), contents, caller and caller.user_id)


def _file_digest(upload: UploadFile) -> bytes:
    named = hashlib.sha256(ascii(upload.filename).encode())
    digest = hashlib.file_digest(cast(BufferedIOBase, upload.file), named.copy)
    upload.file.seek(0)
    return digest.digest()


async def _awaited(db: Database, sending: SentForm) -> EarlierReply | None:
    """Wait for the earlier request's reply, which is None if it ends in a refusal."""
    while (earlier := await run_in_threadpool(sent_forms.look_up, db, sending)) and earlier.is_under_way:
        await asyncio.sleep(_PAUSE_SECONDS)
    return earlier


def _replayed(earlier: EarlierReply) -> Response:
    if earlier.reply is None:
        raise SentBefore(
            "This form was sent before, so it was not carried out again. Look whether it took effect."
        )
    response = msgspec.msgpack.decode(earlier.reply, type=_Reply).response()
    if earlier.age > _SLIP and "location" in response.headers:
        set_notice(response, "That form was sent before, so it was not carried out again.")
    return response


def _settle(db: Database, sending: SentForm, reply: _Reply) -> None:
    # The sender should get the reply even if it cannot be kept. The claim then stands, and nothing is repeated.
    with suppress(Unavailable):
        if reply.status < 400:
            sent_forms.answer(db, sending, msgspec.msgpack.encode(reply))
        else:
            sent_forms.release(db, sending)
