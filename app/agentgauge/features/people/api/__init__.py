"""The REST API of people."""

from fastapi import APIRouter

from agentgauge.features.people.api import accounts, members, tokens

router = APIRouter()
for module in (accounts, members, tokens):
    router.include_router(module.router)
