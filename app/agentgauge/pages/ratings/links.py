"""The pages that an invitation's link opens, to somebody with no account."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response

from agentgauge.pages.ratings.desk import Desk, add_desk_routes, run_id
from agentgauge.services.ratings import links
from agentgauge.services.ratings.seats import Subject
from agentgauge.web.dependencies import Db, Guest, base_url
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render

router = APIRouter(prefix="/links/{secret}")

# It holds the rater's own links, newest first, so that a shared link leads back to their form.
_COOKIE = "agentgauge_rater"
_COOKIE_LIFE = timedelta(days=365)
_LINKS_KEPT = 10


def _desk(
    request: Request, secret: str, number: int, guest: Guest, db: Db, character: str = "", run: str = ""
) -> Desk:
    subject, home = Subject(number, character.strip(), run_id(run)), f"/links/{secret}"
    return Desk(
        request, db, guest, subject, f"{home}/forms/{number}", home, {"welcome": links.welcome(db, guest)}
    )


add_desk_routes(router, "/forms/{number}", _desk)


@router.get("")
def link_page(request: Request, secret: str, guest: Guest, db: Db) -> Response:
    return render(
        request,
        "ratings/welcome.html",
        welcome=links.welcome(db, guest),
        returning=links.recognise(db, guest, own_links=_own_links(request)),
        path=f"/links/{secret}",
        address=base_url(request),
    )


@router.post("")
def join(secret: str, form: Submitted, guest: Guest, db: Db) -> Response:
    request = form.request
    form.shown_by(lambda: link_page(request, secret, guest, db))
    earlier = _own_links(request)
    own = links.join(db, guest, name=form.text("name"), own_links=earlier)
    forms = links.welcome(db, guest).forms
    response = redirect(f"/links/{own}/forms/{forms[0].number}" if len(forms) == 1 else f"/links/{own}")
    response.set_cookie(
        _COOKIE,
        ".".join(list(dict.fromkeys([own, *earlier]))[:_LINKS_KEPT]),
        max_age=int(_COOKIE_LIFE.total_seconds()),
        path="/links",
        httponly=True,
        secure=base_url(request).startswith("https:"),
    )
    return response


def _own_links(request: Request) -> list[str]:
    return [secret for secret in request.cookies.get(_COOKIE, "").split(".")[:_LINKS_KEPT] if secret]
