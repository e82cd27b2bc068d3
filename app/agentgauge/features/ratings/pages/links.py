"""The pages that an invitation's link opens, to somebody with no account."""

import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from agentgauge.access import credentials
from agentgauge.access.credentials import new_secret
from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput, NotSignedIn
from agentgauge.features.ratings import joining, links
from agentgauge.features.ratings.joining import Claim, GuestDetails, NameTaken, ReturningRater
from agentgauge.features.ratings.links import LinkEnded
from agentgauge.features.ratings.pages.form_handler import FormHandler, add_form_routes, run_id
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.web import cookies
from agentgauge.web.dependencies import Db, Guest, base_url
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.web.unsent import UnsentForm


class LinkRoute(APIRoute):
    """A route that answers with this page, whether it or one of its dependencies finds the link ended."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except LinkEnded as ended:
                return await run_in_threadpool(_ended_page, request, ended)

        return handle_or_explain


def _ended_page(request: Request, ended: LinkEnded) -> Response:
    """Show why the link has ended, with the answers that were sent.

    Questions go by their keys, as the link no longer opens the rubric.
    """
    form: FormData = getattr(request.state, "form", FormData())
    keys = [name.removeprefix("note.") for name in form if name.startswith("note.")]
    replies = {key: (form.get(f"answer.{key}"), form[f"note.{key}"]) for key in keys}
    return render(
        request,
        "ratings/ended.html",
        status=403,
        reason=ended.message,
        replies={key: reply for key, reply in replies.items() if any(reply)},
        unsent=UnsentForm.of(request, form),
    )


router = APIRouter(prefix="/links/{secret}", route_class=LinkRoute)

_SECRET = re.compile(r"[0-9a-f]{40}")


def _handler(
    request: Request, secret: str, number: int, guest: Guest, db: Db, character: str = "", run: str = ""
) -> FormHandler:
    subject, home = RatingSubject(number, character.strip(), run_id(run)), f"/links/{secret}"
    return FormHandler(
        request, db, guest, subject, f"{home}/forms/{number}", home, {"welcome": links.welcome(db, guest)}
    )


add_form_routes(router, "/forms/{number}", _handler)


@router.get("")
def link_page(request: Request, secret: str, guest: Guest, db: Db) -> Response:
    welcome, key = links.welcome(db, guest), _start_key(request)
    shared = welcome.rater is None
    response = render(
        request,
        "ratings/welcome.html",
        welcome=welcome,
        returning=next(iter(_known(request, db, guest)), None) if shared else None,
        key=key,
        path=f"/links/{secret}",
        address=base_url(request),
    )
    if shared:
        cookies.set_start_key(request, response, key)
    else:
        cookies.add_own_link(request, response, secret)
    return response


@router.post("")
def join(secret: str, form: Submitted, guest: Guest, db: Db) -> Response:
    request = form.request
    form.shown_by(lambda: link_page(request, secret, guest, db))
    # People pass a device on, so its links count only for one who says that they are the same.
    arrival = GuestDetails(
        name=form.text("name"),
        own_links=_SECRET.findall(form.text("own_link"))[:1],
        key=form.text("start") or cookies.start_key(request),
        claim=next((claim for claim in get_args(Claim) if claim == form.text("claim")), None),
        user=_user(request, db),
        goes_on="go_on" in form,
    )
    try:
        own = joining.join(db, guest, arrival).secret
    except NameTaken:
        return _taken_page(form, secret, guest, db, arrival, arrival.key or new_secret())
    rater = Caller(None, guest.name, own)
    welcome = links.welcome(db, rater)
    is_same = arrival.goes_on or arrival.own_links or arrival.claim == "returning"
    if is_same or not joining.has_begun(db, rater):
        forms = welcome.forms
        response = redirect(f"/links/{own}/forms/{forms[0].number}" if len(forms) == 1 else f"/links/{own}")
    # The Back button has brought up the page from which an earlier rater started.
    elif welcome.player:
        response = redirect(f"/links/{secret}")
    else:
        response = _taken_page(form, secret, guest, db, arrival, new_secret())
    cookies.add_own_link(request, response, own)
    cookies.clear_start_key(response)
    return response


def _taken_page(form: Form, secret: str, guest: Caller, db: Db, arrival: GuestDetails, key: str) -> Response:
    def page() -> Response:
        return render(
            form.request,
            "ratings/name_taken.html",
            status=409,
            welcome=links.welcome(db, guest),
            name=arrival.name,
            known=_known(form.request, db, guest, arrival.name),
            key=key,
            path=f"/links/{secret}",
        )

    if "own_link" in form:
        form.shown_by(page)
        raise BadInput(
            "That is not an own link of this name, or it was replaced. Ask to be let in instead.",
            field="own_link",
        )
    return page()


def _known(request: Request, db: Db, guest: Caller, name: str | None = None) -> list[ReturningRater]:
    return joining.recognise(
        db, guest, own_links=cookies.own_links(request), user=_user(request, db), name=name
    )


def _start_key(request: Request) -> str:
    kept = cookies.start_key(request)
    return kept if _SECRET.fullmatch(kept) else new_secret()


def _user(request: Request, db: Db) -> Caller | None:
    """Find the user who is signed in in this browser. A link's pages are open to all, so the guard has not looked."""
    with suppress(NotSignedIn):
        return credentials.identify(db, secret=cookies.session_secret(request) or "", kind="session")
    return None
