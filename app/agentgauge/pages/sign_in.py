"""Signing in and out."""

import re

from fastapi import APIRouter, Request, Response

from agentgauge.services import credentials
from agentgauge.web import cookies
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter()

_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f]*\Z")


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    return render(request, "sign_in.html", problem=None, back="/")


@router.get("/sign-in/{secret}")
def sign_in_by_link(secret: str, request: Request, db: Db) -> Response:
    return _signed_in(request, credentials.sign_in_by_link(db, secret=secret), "/")


@router.post("/sign-in")
def sign_in_by_token(form: Submitted, db: Db) -> Response:
    caller = credentials.identify(db, secret=form.text("token"), kind="token")
    back = form.text("back")
    return _signed_in(
        form.request, credentials.start_session(db, caller), back if _OWN_PATH.match(back) else "/"
    )


@router.post("/sign-out")
def sign_out(request: Request, caller: SignedIn, db: Db) -> Response:
    credentials.end_session(db, caller, secret=cookies.session_secret(request) or "")
    response = redirect("/sign-in", "You are signed out.")
    cookies.clear_session(request, response)
    return response


def _signed_in(request: Request, secret: str, destination: str) -> Response:
    response = redirect(destination)
    cookies.set_session(request, response, secret)
    return response
