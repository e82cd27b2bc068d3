"""The pages of ratings."""

from fastapi import APIRouter

from agentgauge.features.ratings.pages import (
    answers,
    forms,
    invitations,
    links,
    raters,
    results,
    rubrics,
    sheets,
)

router = APIRouter()
for module in (answers, forms, invitations, links, raters, results, rubrics, sheets):
    router.include_router(module.router)
