"""A project's trees: the list, starting one, the editor, weights and the library."""

from fastapi import APIRouter

from agentgauge.pages.trees import editor, library, listing, starter, weights

router = APIRouter()
for _part in (listing, starter, library, editor, weights):
    router.include_router(_part.router)
