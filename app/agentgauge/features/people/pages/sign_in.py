"""Signing in and out, taking up an invitation, and the form that was sent while signed out."""

from fastapi import APIRouter, Request, Response

from agentgauge.access import credentials, sent_forms
from agentgauge.features.people import accounts, joining
from agentgauge.web import cookies
from agentgauge.web.dependencies import Db, Guest, SignedIn, client_address
from agentgauge.web.forms import Submitted, is_own_path, redirect
from agentgauge.web.templating import render, url
from agentgauge.web.unsent import Unsent

router = APIRouter()


@router.get("/sign-in")
def sign_in_page(request: Request, back: str = "/") -> Response:
    return render(request, "people/sign_in.html", problem=None, back=back)


@router.get("/sign-in/{secret}")
def sign_in_by_link(secret: str, request: Request, db: Db) -> Response:
    return _signed_in(request, credentials.sign_in_by_link(db, secret=secret), "/")


@router.post("/sign-in")
def sign_in(form: Submitted, db: Db) -> Response:
    back = _own(form.text("back"))
    unsent = Unsent.unpacked(form.text("unsent")) if "unsent" in form else None
    form.shown_by(lambda: render(form.request, "people/sign_in.html", problem=None, back=back, unsent=unsent))
    if "token" in form:
        secret = credentials.sign_in_by_token(db, secret=form.text("token"))
    else:
        address = client_address(form.request)
        secret = accounts.sign_in(
            db, name=form.text("name"), password=form.secret("password"), address=address
        )
    if unsent:
        # A page in reply to the password would let the browser's history send the password again.
        caller = credentials.identify(db, secret=secret, kind="session")
        back = url("/unsent", kept=sent_forms.keep(db, caller, unsent.packed.encode()), back=back)
    return _signed_in(form.request, secret, back)


@router.get("/unsent")
def unsent_page(request: Request, caller: SignedIn, db: Db, kept: str = "", back: str = "/") -> Response:
    packed = sent_forms.kept(db, caller, secret=kept)
    unsent = None if packed is None else Unsent.unpacked(packed.decode())
    return render(request, "people/unsent.html", unsent=unsent, back=_own(back))


@router.post("/unsent")
def show_unsent(form: Submitted) -> Response:
    """Show a form that the browser kept by itself while its sender signed in by a link."""
    unsent = Unsent.unpacked(form.text("unsent"))
    return render(form.request, "people/unsent.html", unsent=unsent, back=_own(form.text("back")))


@router.post("/sign-out")
def sign_out(request: Request, caller: SignedIn, db: Db) -> Response:
    credentials.end_session(db, caller, secret=cookies.session_secret(request) or "")
    response = redirect("/sign-in", "You are signed out.")
    cookies.clear_session(request, response)
    return response


@router.get("/join/{secret}")
def join_page(request: Request, guest: Guest, db: Db, known: bool = False) -> Response:
    return render(request, "people/join.html", offer=joining.offer(db, guest), known=known)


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


def _own(address: str) -> str:
    return address if is_own_path(address) else "/"


def _signed_in(request: Request, secret: str, destination: str) -> Response:
    response = redirect(destination)
    cookies.set_session(request, response, secret)
    return response
