"""Signing in and out, and taking up an invitation."""

import re

from fastapi import APIRouter, Request, Response

from agentgauge.services import credentials
from agentgauge.services.people import accounts, joining
from agentgauge.web import cookies
from agentgauge.web.dependencies import Db, Guest, SignedIn, client_address
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter()

_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f]*\Z")


@router.get("/sign-in")
def sign_in_page(request: Request, back: str = "/") -> Response:
    return render(request, "accounts/sign_in.html", problem=None, back=back)


@router.get("/sign-in/{secret}")
def sign_in_by_link(secret: str, request: Request, db: Db) -> Response:
    return _signed_in(request, credentials.sign_in_by_link(db, secret=secret), "/")


@router.post("/sign-in")
def sign_in(form: Submitted, db: Db) -> Response:
    back = form.text("back") if _OWN_PATH.match(form.text("back")) else "/"
    form.shown_by(lambda: sign_in_page(form.request, back))
    if "token" in form:
        secret = credentials.sign_in_by_token(db, secret=form.text("token"))
    else:
        address = client_address(form.request)
        secret = accounts.sign_in(
            db, name=form.text("name"), password=form.secret("password"), address=address
        )
    return _signed_in(form.request, secret, back)


@router.post("/sign-out")
def sign_out(request: Request, caller: SignedIn, db: Db) -> Response:
    credentials.end_session(db, caller, secret=cookies.session_secret(request) or "")
    response = redirect("/sign-in", "You are signed out.")
    cookies.clear_session(request, response)
    return response


@router.get("/join/{secret}")
def join_page(request: Request, guest: Guest, db: Db, known: bool = False) -> Response:
    return render(request, "accounts/join.html", offer=joining.offer(db, guest), known=known)


@router.post("/join/{secret}")
def join(form: Submitted, guest: Guest, db: Db, known: bool = False) -> Response:
    form.shown_by(lambda: join_page(form.request, guest, db, known))
    name, password = form.text("name"), form.secret("password")
    if known:
        joined = joining.join_as_known(
            db, guest, name=name, password=password, address=client_address(form.request)
        )
    else:
        joined = joining.join_as_new(db, guest, name=name, password=password)
    return _signed_in(form.request, joined.session, f"/projects/{joined.project_id}")


def _signed_in(request: Request, secret: str, destination: str) -> Response:
    response = redirect(destination)
    cookies.set_session(request, response, secret)
    return response
