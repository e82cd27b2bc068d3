"""Keeps a value for each metric of each run, in little memory where runs are alike."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Generic, TypeVar

V = TypeVar("V")

_PATTERNS_REMEMBERED = 32


class MetricMaps(Generic[V]):
    """Makes mappings by metric. Runs that come in one part share theirs with the runs that have an equal one."""

    def __init__(self) -> None:
        self._shared = lru_cache(_PATTERNS_REMEMBERED)(lambda items: MappingProxyType(dict(items)))

    def updated(self, known: Mapping[str, V], more: Mapping[str, V]) -> Mapping[str, V]:
        """Return a run's mapping with more in it. `known` is empty or came from here, and may be changed."""
        if not known:
            return self._shared(tuple(more.items()))
        own = known if isinstance(known, dict) else dict(known)
        own.update(more)
        return own
