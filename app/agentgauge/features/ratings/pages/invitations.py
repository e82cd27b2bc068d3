"""Inviting judges and players."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import APIRouter, Request, Response

from agentgauge.access import roles
from agentgauge.errors import BadInput
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import invitations, rubrics
from agentgauge.features.ratings.invitations import Invitation, InvitationTerms, NewLink
from agentgauge.features.runs import variants
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.sharing import shared_link
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}/ratings/invitations")

_LONGEST_LIFE_DAYS = 3650


@router.get("")
def invitations_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db, player: bool = False
) -> Response:
    contents = page_contents(project, window, caller, db)
    return render(request, "ratings/invitations.html", player=player, **contents)


def page_contents(project: CurrentProject, window: Window, caller: SignedIn, db: Db) -> dict[str, Any]:
    """Load what the page shows, whichever kind of invitation its form makes."""
    listed = invitations.list_invitations(db, caller, project_id=project.id, window=window)
    return {
        "project": project,
        "invitations": listed,
        "ambiguous": _ambiguous_aliases(listed.items),
        "names": variants.names(db, caller, project_id=project.id)[::-1],
        "rubrics": rubrics.list_rubrics(db, caller, project_id=project.id),
    }


@router.post("")
def invite(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    player = "player" in form
    form.shown_by(lambda: invitations_page(form.request, project, Window(), caller, db, player))
    names = form.texts("variants")[::-1]
    if new := form.text("new_variant"):
        names.append(variants.put(db, caller, project_id=project.id, name=new).name)
    terms = InvitationTerms(
        names, form.text("rubric"), player, "hide_names" in form, expiry(form), form.text("rater")
    )
    return new_link_page(
        form.request, project, invitations.create(db, caller, project_id=project.id, terms=terms)
    )


@router.post("/{invitation_id}/renew")
def renew(
    request: Request, project: CurrentProject, invitation_id: int, caller: SignedIn, db: Db
) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="invitation", row_id=invitation_id)
    return new_link_page(request, project, invitations.renew(db, caller, invitation_id=invitation_id))


@router.post("/{invitation_id}/revoke")
def revoke(project: CurrentProject, invitation_id: int, caller: SignedIn, db: Db) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="invitation", row_id=invitation_id)
    invitations.set_revoked(db, caller, invitation_id=invitation_id, revoked=True)
    return redirect(f"/projects/{project.id}/ratings/invitations", "The link is revoked. Its ratings stay.")


@router.post("/{invitation_id}/restore")
def restore(project: CurrentProject, invitation_id: int, caller: SignedIn, db: Db) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="invitation", row_id=invitation_id)
    invitations.set_revoked(db, caller, invitation_id=invitation_id, revoked=False)
    return redirect(f"/projects/{project.id}/ratings/invitations", "The link is no longer revoked.")


@router.post("/{invitation_id}/admit")
def admit(project: CurrentProject, invitation_id: int, caller: SignedIn, db: Db) -> Response:
    roles.require_in_project(db, caller, project_id=project.id, noun="invitation", row_id=invitation_id)
    admitted = invitations.admit(db, caller, invitation_id=invitation_id)
    return redirect(
        f"/projects/{project.id}/ratings/invitations", f"{admitted.rater or 'They'} can go on now."
    )


def _ambiguous_aliases(listed: Iterable[Invitation]) -> set[str]:
    """Find the letters that stand for several variants.

    Links from before letters were kept for the whole project may give one letter to several variants.
    """
    meanings = {
        pair
        for invitation in listed
        if invitation.state == "open"
        for pair in zip(invitation.aliases, invitation.variants, strict=False)
    }
    return {alias for alias, variants in Counter(alias for alias, _ in meanings).items() if variants > 1}


def new_link_page(request: Request, project: CurrentProject, new: NewLink) -> Response:
    link = shared_link(request, new.secret)
    return render(request, "ratings/link.html", project=project, new=new, link=link)


def expiry(form: Form) -> datetime | None:
    if not form.text("days"):
        return None
    days = form.integer("days", "The number of days")
    if not 1 <= days <= _LONGEST_LIFE_DAYS:
        raise BadInput(f"A link lasts from 1 to {_LONGEST_LIFE_DAYS:,} days, or for ever.", field="days")
    return datetime.now(UTC) + timedelta(days=days)
