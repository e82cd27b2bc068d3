"""Your own account, and everybody's for an administrator."""

from fastapi import APIRouter, Request

from agentgauge.features.people import accounts
from agentgauge.features.people.accounts import Account
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Paging, SignedIn, client_address

router = APIRouter(tags=["accounts"])


class NewName(Body):
    name: str


class NewPassword(Body):
    current: str = ""
    new: str


class Standing(Body):
    is_admin: bool | None = None
    disabled: bool | None = None


@router.get("/account")
def get_account(caller: SignedIn, db: Db) -> Account:
    return accounts.own(db, caller)


@router.patch("/account")
def rename_account(body: NewName, caller: SignedIn, db: Db) -> Account:
    return accounts.rename(db, caller, name=body.name)


@router.put("/account/password", status_code=204)
def change_password(request: Request, body: NewPassword, caller: SignedIn, db: Db) -> None:
    """Change your password, which signs you out of every browser. Your tokens go on working."""
    accounts.change_password(db, caller, current=body.current, new=body.new, address=client_address(request))


@router.get("/accounts")
def list_accounts(window: Paging, caller: SignedIn, db: Db) -> Page[Account]:
    return accounts.list_accounts(db, caller, window=window)


@router.patch("/accounts/{account_id}")
def change_account(account_id: int, body: Standing, caller: SignedIn, db: Db) -> Account:
    """Make an account an administrator's, or disable it, which ends its sessions, tokens and invitations."""
    return accounts.change(db, caller, account_id=account_id, **dict(body))
