"""Estimates the memory that a value keeps alive."""

import gc
import sys
from collections.abc import Mapping
from types import FunctionType, ModuleType

import numpy as np

from agentgauge.store.database import Database

# These live on whether or not the value does.
_SHARED = (type, ModuleType, Database)


def footprint(value: object, most: int, known: Mapping[int, int]) -> int:
    """Add up the bytes of all that the value refers to, closures included. Counting stops once it is past `most`.

    `known` has the sizes of parts that were measured before, by their ids.
    """
    seen: set[int] = set()
    waiting, total = [value], 0
    while waiting and total <= most:
        each = waiting.pop()
        if id(each) in seen or issubclass(type(each), _SHARED):
            continue
        seen.add(id(each))
        if id(each) in known:
            total += known[id(each)]
            continue
        total += sys.getsizeof(each)
        if type(each) is FunctionType:
            waiting += (each.__closure__, each.__defaults__, each.__kwdefaults__)
        elif type(each) is np.ndarray:
            waiting += (each.base, *(each.flat if each.dtype == object else ()))
        else:
            waiting += gc.get_referents(each)
            if type(each) is dict:
                # The collector passes over keys that are all text.
                waiting += each
    return total
