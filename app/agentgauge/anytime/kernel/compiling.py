"""Compiles the kernel, and keeps it compiled between runs."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# The kernel allocates nothing and raises nothing, so reference counts and checks would be pure cost.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """Compile a part of the kernel for use in compiled code alone. A real call would pass every array apart."""
    return cast(Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **OPTIONS))


def entry_point(function: Function) -> Function:
    """Compile the function that Python calls. It is cached on disk where a folder can be written."""
    # Numba notices changes to this function's own file only, but names the cache after the function.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    function.__qualname__ += f"_{hashlib.sha256(sources).hexdigest()[:12]}"
    try:
        return cast(Function, numba.njit(function, cache=True, **OPTIONS))
    except RuntimeError:
        return cast(Function, numba.njit(function, **OPTIONS))
