"""Invitations, what their links reach without a token, and mergers of the raters who came twice."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field

from agentgauge.features.ratings import forms, invitations, joining, links, mergers
from agentgauge.features.ratings.api.ratings import FilledForm
from agentgauge.features.ratings.forms import RatingForm
from agentgauge.features.ratings.invitations import Invitation, InvitationTerms, NewLink
from agentgauge.features.ratings.joining import Claim, GuestDetails, OwnLink
from agentgauge.features.ratings.links import InvitationOverview
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body, encoded
from agentgauge.web.dependencies import Db, Guest, Paging, SignedIn
from agentgauge.web.sharing import SharedLink, shared_link

router = APIRouter(tags=["invitations"])


class NewInvitation(Body):
    variants: list[str]
    rubric: str = "game"
    player: bool = False
    hide_names: bool = False
    expires_at: datetime | None = None
    rater: str | None = None


class RaterDetails(Body):
    """A request to join by a shared link.

    The secrets of your `own_links` from earlier invitations show that you are that rater. Send a random `key` with
    each person's request, and the same one if you send it again: it then gets the same link. `claim` answers a
    refusal for a name that is taken. "returning" asks an editor to let you go on as that rater, and "namesake"
    makes you another rater.
    """

    name: str = ""
    own_links: Annotated[tuple[str, ...], Field(max_length=10)] = ()
    key: Annotated[str, Field(max_length=200)] = ""
    claim: Claim | None = None


class Merger(Body):
    into_id: int


@dataclass(frozen=True, slots=True)
class MadeInvitation:
    invitation: Invitation
    secret: str
    link: SharedLink


async def _subject(number: int, character: str = "", run_id: int | None = None) -> RatingSubject:
    return RatingSubject(number, character, run_id)


Asked = Annotated[RatingSubject, Depends(_subject)]


@router.post("/projects/{project_id}/invitations", status_code=201)
def invite(
    project_id: int, body: NewInvitation, request: Request, caller: SignedIn, db: Db
) -> MadeInvitation:
    """Make a link by which people without accounts rate. The reply is the only place where the link is shown."""
    return made(
        request, invitations.create(db, caller, project_id=project_id, terms=InvitationTerms(**dict(body)))
    )


@router.get("/projects/{project_id}/invitations")
def list_invitations(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Invitation]:
    return invitations.list_invitations(db, caller, project_id=project_id, window=window)


@router.post("/invitations/{invitation_id}/revoke")
def revoke_invitation(invitation_id: int, caller: SignedIn, db: Db) -> Invitation:
    return invitations.set_revoked(db, caller, invitation_id=invitation_id, revoked=True)


@router.post("/invitations/{invitation_id}/restore")
def restore_invitation(invitation_id: int, caller: SignedIn, db: Db) -> Invitation:
    return invitations.set_revoked(db, caller, invitation_id=invitation_id, revoked=False)


@router.post("/invitations/{invitation_id}/renew")
def renew_invitation(invitation_id: int, request: Request, caller: SignedIn, db: Db) -> MadeInvitation:
    """Replace a lost link. The old address stops working."""
    return made(request, invitations.renew(db, caller, invitation_id=invitation_id))


@router.post("/invitations/{invitation_id}/admit")
def admit_rater(invitation_id: int, caller: SignedIn, db: Db) -> Invitation:
    """Grant one of an invitation's `requests`, or let a rater go on whose link's maker has left."""
    return invitations.admit(db, caller, invitation_id=invitation_id)


@router.post("/raters/{rater_id}/merge", status_code=204)
def merge_rater(rater_id: int, body: Merger, caller: SignedIn, db: Db) -> None:
    """Count this rater as the rater `into_id`. Where both rated one thing, the later rating counts."""
    mergers.merge(db, caller, rater_id=rater_id, into_id=body.into_id)


@router.post("/raters/{rater_id}/separate", status_code=204)
def separate_rater(rater_id: int, caller: SignedIn, db: Db) -> None:
    """Give a merged rater back the ratings and links that they brought."""
    mergers.separate(db, caller, rater_id=rater_id)


@router.get("/links/{secret}")
def open_link(guest: Guest, db: Db) -> InvitationOverview:
    return links.welcome(db, guest)


@router.post("/links/{secret}/raters", status_code=201)
def join_by_link(body: RaterDetails, guest: Guest, db: Db) -> OwnLink:
    """Turn a shared link into one of your own, which opens the forms. Players give no name."""
    return joining.join(db, guest, GuestDetails(**dict(body)))


@router.get("/links/{secret}/forms/{number}")
def get_invited_form(subject: Asked, guest: Guest, db: Db) -> RatingForm:
    return forms.open_form(db, guest, subject=subject)


@router.post("/links/{secret}/forms/{number}")
def fill_invited_form(number: int, body: FilledForm, guest: Guest, db: Db) -> RatingForm:
    subject = RatingSubject(number, body.character, body.run_id)
    return forms.save(
        db, guest, subject=subject, replies=body.replies, version=body.version, draft=body.draft
    )


@router.get("/links/{secret}/forms/{number}/evidence")
def get_invited_evidence(subject: Asked, guest: Guest, db: Db) -> Response:
    return encoded(forms.evidence_figures(db, guest, subject=subject))


@router.get("/links/{secret}/forms/{number}/lines")
def get_invited_lines(request: Request, subject: Asked, guest: Guest, db: Db) -> Response:
    return encoded(forms.evidence_lines(db, guest, subject=subject, query=request.query_params))


def made(request: Request, new: NewLink) -> MadeInvitation:
    return MadeInvitation(new.invitation, new.secret, shared_link(request, new.secret))
