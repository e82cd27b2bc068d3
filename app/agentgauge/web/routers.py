"""Finding the routes of a door."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from fastapi import APIRouter


def routers_in(package: ModuleType) -> Iterator[APIRouter]:
    """The `router` of each module in the package that has one."""
    for found in pkgutil.iter_modules(package.__path__):
        module = import_module(f"{package.__name__}.{found.name}")
        if hasattr(module, "router"):
            yield module.router
