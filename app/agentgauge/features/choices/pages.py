"""The editor's form for an invitation that asks "A or B?", and the page on which a rater chooses."""

from typing import get_args

from fastapi import APIRouter, Request, Response

from agentgauge.errors import BadInput
from agentgauge.features.choices import choosing, inviting
from agentgauge.features.choices.choosing import MOST_LINES, USUAL_LINES, Answer
from agentgauge.features.choices.inviting import ChoiceRequest
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import links
from agentgauge.features.ratings.choice_terms import Shown
from agentgauge.features.ratings.pages import invitations
from agentgauge.features.ratings.pages.links import LinkRoute
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.guard import CONTENT_POLICY
from agentgauge.web.templating import render

_editors = APIRouter(prefix="/projects/{project_id}/ratings/invitations/choices")
_raters = APIRouter(prefix="/links/{secret}/pairs", route_class=LinkRoute)


@_editors.get("")
def choice_invitations_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    return render(
        request,
        "choices/invite.html",
        criteria=inviting.rubric_criteria(db, caller, project_id=project.id),
        most_pairs=inviting.MOST_PAIRS,
        **invitations.page_contents(project, window, caller, db),
    )


@_editors.post("")
def invite_to_choose(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: choice_invitations_page(form.request, project, Window(), caller, db))
    asked = ChoiceRequest(
        variants=[*form.texts("variants")[::-1], *filter(None, [form.text("older_variant")])],
        criteria=[*form.texts("listed"), *form.text("criteria").splitlines()],
        pairs=form.integer("pairs", "The number of pairs") if form.text("pairs") else None,
        shows=next((shows for shows in get_args(Shown) if shows == form.text("shows")), None),
        player="player" in form,
        expires_at=invitations.expiry(form),
    )
    new = inviting.invite(db, caller, project_id=project.id, asked=asked)
    return invitations.new_link_page(form.request, project, new)


@_raters.get("")
def pair_page(request: Request, secret: str, guest: Guest, db: Db, lines: int = USUAL_LINES) -> Response:
    response = render(
        request,
        "choices/pair.html",
        sitting=choosing.look(db, guest, lines=lines),
        welcome=links.welcome(db, guest),
        home=f"/links/{secret}",
        more_lines=min(lines * 5, MOST_LINES) if lines < MOST_LINES else None,
    )
    # Videos stay wherever their runs say that they are.
    response.headers["content-security-policy"] = f"{CONTENT_POLICY}; media-src http: https:"
    return response


@_raters.post("")
def choose(secret: str, form: Submitted, guest: Guest, db: Db) -> Response:
    """Take an answer, or take one back, if the form says so. Then go on to the pair that is due."""
    form.shown_by(lambda: pair_page(form.request, secret, guest, db))
    if "take_back" in form:
        choosing.take_back(db, guest, key=form.text("take_back"))
    elif "pair" in form:
        given = next((answer for answer in get_args(Answer) if answer == form.text("answer")), None)
        if given is None:
            raise BadInput("Press one of the buttons below the pair.", field="answer")
        choosing.answer(db, guest, key=form.text("pair"), given=given)
    choosing.offer(db, guest)
    return redirect(f"/links/{secret}/pairs")


router = APIRouter()
router.include_router(_editors)
router.include_router(_raters)
