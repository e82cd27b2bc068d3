"""Rubrics, the forms that raters fill, invitations to them, and the results."""

from fastapi import APIRouter

from agentgauge.pages.ratings import forms, invitations, links, results, rubrics, sheets

router = APIRouter()
for _part in (forms, invitations, links, results, rubrics, sheets):
    router.include_router(_part.router)
