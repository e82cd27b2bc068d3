"""Serves the API of accounts, tokens, projects' members, invitations to join, and the activity log."""

from dataclasses import dataclass

from fastapi import APIRouter, Request

from agentgauge.access import activity, credentials
from agentgauge.access.activity import ActivityEntry
from agentgauge.access.credentials import NewToken, Token
from agentgauge.access.roles import Role
from agentgauge.features.people import accounts, joining, members
from agentgauge.features.people.accounts import Account
from agentgauge.features.people.joining import JoinLink, JoinOffer
from agentgauge.features.people.members import Member
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn, base_url, client_address

_accounts = APIRouter(tags=["accounts"])
_members = APIRouter(tags=["members"])
_tokens = APIRouter(tags=["tokens"])


class NewName(Body):
    name: str


class NewPassword(Body):
    current: str = ""
    new: str


class AccountChange(Body):
    is_admin: bool | None = None
    disabled: bool | None = None


@_accounts.get("/account")
def get_account(caller: SignedIn, db: Db) -> Account:
    return accounts.own(db, caller)


@_accounts.patch("/account")
def rename_account(body: NewName, caller: SignedIn, db: Db) -> Account:
    return accounts.rename(db, caller, name=body.name)


@_accounts.put("/account/password", status_code=204)
def change_password(request: Request, body: NewPassword, caller: SignedIn, db: Db) -> None:
    """Change your password, which signs you out of every browser. Your tokens go on working."""
    accounts.change_password(db, caller, current=body.current, new=body.new, address=client_address(request))


@_accounts.get("/accounts")
def list_accounts(window: Paging, caller: SignedIn, db: Db) -> Page[Account]:
    return accounts.list_accounts(db, caller, window=window)


@_accounts.patch("/accounts/{account_id}")
def change_account(account_id: int, body: AccountChange, caller: SignedIn, db: Db) -> Account:
    """Make an account an administrator's, or disable it, which ends its sessions, tokens and invitations."""
    return accounts.change(db, caller, account_id=account_id, **dict(body))


class Membership(Body):
    name: str
    role: Role


class NewJoinLink(Body):
    role: Role
    label: str = ""


class JoinDetails(Body):
    name: str
    password: str
    has_account: bool = False


@dataclass(frozen=True)
class CreatedJoinLink:
    """Holds a new invitation's `url`, which cannot be read again."""

    id: int
    url: str


@_members.get("/projects/{project_id}/members")
def list_members(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Member]:
    return members.list_members(db, caller, project_id=project_id, window=window)


@_members.post("/projects/{project_id}/members")
def put_member(project_id: int, body: Membership, caller: SignedIn, db: Db) -> Member:
    """Add the account of this name, or change its role."""
    return members.put(db, caller, project_id=project_id, **dict(body))


@_members.delete("/projects/{project_id}/members/{member_id}", status_code=204)
def remove_member(project_id: int, member_id: int, caller: SignedIn, db: Db) -> None:
    members.remove(db, caller, project_id=project_id, member_id=member_id)


@_members.post("/projects/{project_id}/join-links", status_code=201)
def invite_member(
    request: Request, project_id: int, body: NewJoinLink, caller: SignedIn, db: Db
) -> CreatedJoinLink:
    """Create a link that works once, for a week, and makes an account if its holder has none."""
    link = joining.invite(db, caller, project_id=project_id, **dict(body))
    return CreatedJoinLink(link.id, f"{base_url(request)}/join/{link.secret}")


@_members.get("/projects/{project_id}/join-links")
def list_join_links(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[JoinLink]:
    return joining.list_open(db, caller, project_id=project_id, window=window)


@_members.delete("/join-links/{join_link_id}", status_code=204)
def revoke_join_link(join_link_id: int, caller: SignedIn, db: Db) -> None:
    joining.revoke(db, caller, link_id=join_link_id)


@_members.get("/join/{secret}")
def get_offer(guest: Guest, db: Db) -> JoinOffer:
    """Read what an invitation offers. This needs no token."""
    return joining.offer(db, guest)


@_members.post("/join/{secret}", status_code=204)
def join(request: Request, body: JoinDetails, guest: Guest, db: Db) -> None:
    """Take up an invitation, with a new account unless `has_account`. This needs no token."""
    if body.has_account:
        joining.join_as_known(
            db, guest, name=body.name, password=body.password, address=client_address(request)
        )
    else:
        joining.join_as_new(db, guest, name=body.name, password=body.password)


@_members.get("/projects/{project_id}/activity")
def list_activity(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[ActivityEntry]:
    """List who changed what, newest first."""
    return activity.list_activity(db, caller, project_id=project_id, window=window)


class TokenRequest(Body):
    name: str
    project_id: int | None = None
    read_only: bool = False


@_tokens.post("/tokens", status_code=201)
def create_token(body: TokenRequest, caller: SignedIn, db: Db) -> NewToken:
    """Create a token, which may do what you may unless it is limited to one project or to reading."""
    return credentials.create_token(db, caller, **dict(body))


@_tokens.get("/tokens")
def list_tokens(window: Paging, caller: SignedIn, db: Db) -> Page[Token]:
    return credentials.list_tokens(db, caller, window=window)


@_tokens.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: int, caller: SignedIn, db: Db) -> None:
    credentials.revoke_token(db, caller, token_id=token_id)


router = APIRouter()
for part in (_accounts, _members, _tokens):
    router.include_router(part)
