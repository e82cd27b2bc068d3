"""One module of tables for each feature."""

import pkgutil
from functools import cache
from importlib import import_module

from sqlalchemy import MetaData

from agentgauge.store.tables.base import BaseRow


@cache
def metadata() -> MetaData:
    """Return the tables of all the modules here, which are what the migrations must arrive at."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return BaseRow.metadata
