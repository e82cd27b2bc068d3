"""Carries out the requests that programs send over and over, with as little around each as can be."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.requests import Request

from agentgauge.access.roles import Caller
from agentgauge.store.database import Database
from agentgauge.web.bodies import raw_body

T = TypeVar("T")

# These are not the pages' threads, so programs that wait behind a long write keep no reader waiting.
_THREADS = ThreadPoolExecutor(32, thread_name_prefix="batches")


async def take_batch(request: Request, store: Callable[[Database, Caller, bytes], T]) -> T:
    """Call `store` on a thread with the request's body.

    A route that does so needs none of FastAPI's dependencies, which would cost more than storing a point does.
    """
    body = await raw_body(request)
    db, caller = request.app.state.db, request.state.caller
    return await asyncio.get_running_loop().run_in_executor(_THREADS, store, db, caller, body)
