"""A door: a package whose modules each have a `router`, served as one."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from fastapi import APIRouter
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send


@dataclass(frozen=True)
class Door:
    """It is loaded at its first request, so a server that only collects runs never builds a page's route."""

    package: str
    prefix: str = ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await _router(self.package)(scope, receive, send)

    def routes(self) -> list[APIRoute]:
        """In the order of their modules. Their paths follow `prefix`."""
        return list(_routes_in(self.package))


@cache
def _router(package: str) -> APIRouter:
    # `include_router` would build every route a second time, and for each app anew.
    return APIRouter(routes=[*sorted(_routes_in(package), key=_vagueness)])


def _routes_in(package: str) -> Iterator[APIRoute]:
    for found in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        if router := getattr(import_module(found.name), "router", None):
            yield from router.routes


def _vagueness(route: APIRoute) -> list[tuple[bool, bool, bool]]:
    """Sorts `/pin` before `/{id}.csv`, that before `/{id}`, and that before `/{rest:path}`."""
    return [("{" in step, step.endswith("}"), ":path}" in step) for step in route.path.split("/")]
