"""API tokens."""

from fastapi import APIRouter

from agentgauge.access import credentials
from agentgauge.access.credentials import NewToken, Token
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(tags=["tokens"])


class TokenRequest(Body):
    name: str
    project_id: int | None = None
    read_only: bool = False


@router.post("/tokens", status_code=201)
def create_token(body: TokenRequest, caller: SignedIn, db: Db) -> NewToken:
    """Create a token, which may do what you may unless it is limited to one project or to reading."""
    return credentials.create_token(db, caller, **dict(body))


@router.get("/tokens")
def list_tokens(window: Paging, caller: SignedIn, db: Db) -> Page[Token]:
    return credentials.list_tokens(db, caller, window=window)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: int, caller: SignedIn, db: Db) -> None:
    credentials.revoke_token(db, caller, token_id=token_id)
