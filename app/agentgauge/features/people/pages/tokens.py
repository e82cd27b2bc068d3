"""The page of API tokens, and the API's reference."""

from fastapi import APIRouter, Request, Response

from agentgauge.access import credentials
from agentgauge.access.credentials import NewToken
from agentgauge.access.roles import Caller
from agentgauge.features.projects import projects
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn, base_url
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter()


@router.get("/docs")
def api_reference(request: Request) -> Response:
    return render(request, "people/api_reference.html")


@router.get("/tokens")
def tokens_page(request: Request, window: Paging, caller: SignedIn, db: Db) -> Response:
    return _page(request, window, caller, db)


@router.post("/tokens")
def create_token(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: _page(form.request, Window(), caller, db))
    made = credentials.create_token(
        db,
        caller,
        name=form.text("name"),
        project_id=form.integer("project", "The project") if form.text("project") else None,
        read_only=form.text("access") == "read",
    )
    return _page(form.request, Window(), caller, db, made)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(token_id: int, caller: SignedIn, db: Db) -> Response:
    credentials.revoke_token(db, caller, token_id=token_id)
    return redirect("/tokens", "The token is revoked.")


def _page(
    request: Request, window: Window, caller: Caller, db: Database, made: NewToken | None = None
) -> Response:
    tokens = credentials.list_tokens(db, caller, window=window)
    own = projects.list_projects(db, caller, window=Window(limit=1000)).items
    return render(
        request, "people/tokens.html", projects=own, tokens=tokens, made=made, address=base_url(request)
    )
