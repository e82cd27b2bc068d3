"""The page of a link that has ended. It gives back what a rater was sending."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from agentgauge.features.ratings.links import LinkEnded
from agentgauge.web.templating import render
from agentgauge.web.unsent import UnsentForm


class LinkRoute(APIRoute):
    """A route that answers with this page, whether it or one of its dependencies finds the link ended."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except LinkEnded as ended:
                return await run_in_threadpool(_ended_page, request, ended)

        return handle_or_explain


def _ended_page(request: Request, ended: LinkEnded) -> Response:
    """Show why the link has ended, with the answers that were sent.

    Questions go by their keys, as the link no longer opens the rubric.
    """
    form: FormData = getattr(request.state, "form", FormData())
    keys = [name.removeprefix("note.") for name in form if name.startswith("note.")]
    replies = {key: (form.get(f"answer.{key}"), form[f"note.{key}"]) for key in keys}
    return render(
        request,
        "ratings/ended.html",
        status=403,
        reason=ended.message,
        replies={key: reply for key, reply in replies.items() if any(reply)},
        unsent=UnsentForm.of(request, form),
    )
