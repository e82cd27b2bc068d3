"""What a route can ask for by annotating an argument."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Depends, Query, Request

from agentgauge.access.roles import Caller
from agentgauge.errors import Option, OptionNamer
from agentgauge.settings import Settings
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.views import View

# These are coroutines only so that FastAPI does not hand each to a thread.


async def _database(request: Request) -> Database:
    db: Database = request.app.state.db
    return db


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


async def _views(request: Request) -> Sequence[View[Any]]:
    views: Sequence[View[Any]] = request.app.state.views
    return views


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _guest(secret: str) -> Caller:
    return Caller(user_id=None, name="guest", link=secret)


async def _window(
    limit: Annotated[int, Query(ge=1, le=1000)] = 100, offset: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Window:
    return Window(limit, offset)


Db = Annotated[Database, Depends(_database)]
Config = Annotated[Settings, Depends(_settings)]
Views = Annotated[Sequence[View[Any]], Depends(_views)]
SignedIn = Annotated[Caller, Depends(_caller)]
Guest = Annotated[Caller, Depends(_guest)]
Paging = Annotated[Window, Depends(_window)]


def shorter(request: Request, window: Window, limit: int) -> Window:
    """Cut a window to `limit` rows, for a page whose rows are tall, unless the address names a limit."""
    return window if "limit" in request.query_params else Window(limit, window.offset)


def option_namer(request: Request) -> OptionNamer:
    """How the API's hints name options: as its fields, unless the caller is a command that asks for flags."""
    return Option.as_flag if request.headers.get("prefer") == "options=flags" else Option.as_field


def client_address(request: Request) -> str:
    return request.client.host if request.client else ""


def base_url(request: Request) -> str:
    """The address at which others reach this server, without a final slash."""
    return (request.app.state.settings.public_url or str(request.base_url)).rstrip("/")
