"""The pages of people."""

from fastapi import APIRouter

from agentgauge.features.people.pages import accounts, members, sign_in, tokens

router = APIRouter()
for module in (accounts, members, sign_in, tokens):
    router.include_router(module.router)
