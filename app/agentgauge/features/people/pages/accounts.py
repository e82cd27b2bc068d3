"""Your own account, and everybody's for an administrator."""

from fastapi import APIRouter, Request, Response

from agentgauge.features.people import accounts
from agentgauge.web import cookies
from agentgauge.web.dependencies import Db, Paging, SignedIn, client_address
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter()


@router.get("/account")
def account_page(request: Request, caller: SignedIn, db: Db) -> Response:
    return render(request, "people/own.html", account=accounts.own(db, caller))


@router.post("/account")
def rename_account(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: account_page(form.request, caller, db))
    return redirect(
        "/account", f"You now sign in as {accounts.rename(db, caller, name=form.text('name')).name}."
    )


@router.post("/account/password")
def change_password(form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: account_page(form.request, caller, db))
    secret = accounts.change_password(
        db,
        caller,
        current=form.secret("current"),
        new=form.secret("new"),
        address=client_address(form.request),
    )
    response = redirect("/account", "Your password is saved, and your other browsers are signed out.")
    cookies.set_session(form.request, response, secret)
    return response


@router.get("/accounts")
def accounts_page(request: Request, window: Paging, caller: SignedIn, db: Db) -> Response:
    return render(request, "people/all.html", accounts=accounts.list_accounts(db, caller, window=window))


@router.post("/accounts/{account_id}")
def change_account(
    account_id: int, caller: SignedIn, db: Db, is_admin: bool | None = None, disabled: bool | None = None
) -> Response:
    account = accounts.change(db, caller, account_id=account_id, is_admin=is_admin, disabled=disabled)
    return redirect("/accounts", f"The account of {account.name} is changed.")
