"""Invitations that ask "A or B?", and what their links reach without a token."""

from datetime import datetime

from fastapi import APIRouter, Request, Response
from starlette.responses import RedirectResponse

from agentgauge.features.choices import choosing, inviting
from agentgauge.features.choices.choosing import USUAL_LINES, Answer, SideName
from agentgauge.features.choices.inviting import ChoiceRequest
from agentgauge.features.ratings.api.invitations import MadeInvitation, made
from agentgauge.features.ratings.choice_terms import Shown
from agentgauge.web.bodies import Body, encoded
from agentgauge.web.dependencies import Db, Guest, SignedIn

router = APIRouter(tags=["invitations"])


class NewChoiceInvitation(Body):
    """An invitation to compare variants in pairs. A criterion is the title or key of a rubric's, or any words.

    `pairs` are asked of each person: by default ten, or as many as there are to see. `shows` is by default videos if
    every variant has one, and else journals. Players join without a name.
    """

    variants: list[str]
    criteria: list[str]
    pairs: int | None = None
    shows: Shown | None = None
    player: bool = False
    expires_at: datetime | None = None
    rater: str | None = None


class Choice(Body):
    answer: Answer


@router.post("/projects/{project_id}/choice-invitations", status_code=201)
def invite_choices(
    project_id: int, body: NewChoiceInvitation, request: Request, caller: SignedIn, db: Db
) -> MadeInvitation:
    """Make a link that asks which of two variants is better. It is listed, renewed and revoked as any invitation."""
    return made(
        request, inviting.invite(db, caller, project_id=project_id, asked=ChoiceRequest(**dict(body)))
    )


@router.get("/links/{secret}/pairs")
def get_pair(guest: Guest, db: Db, lines: int = USUAL_LINES) -> Response:
    """Show how many of the `pairs` are `answered`, the `last` answer, and the `pair` on offer, if there is one."""
    return encoded(choosing.look(db, guest, lines=lines))


@router.post("/links/{secret}/pairs")
def ask_for_pair(guest: Guest, db: Db) -> Response:
    """Get the next pair. It stays the same until it is answered."""
    choosing.offer(db, guest)
    return get_pair(guest, db)


@router.put("/links/{secret}/pairs/{key}/answer")
def answer_pair(key: str, body: Choice, guest: Guest, db: Db) -> Response:
    """Answer the pair on offer, and get the next. Sending the same answer again changes nothing."""
    choosing.answer(db, guest, key=key, given=body.answer)
    return ask_for_pair(guest, db)


@router.delete("/links/{secret}/pairs/{key}/answer")
def take_back_answer(key: str, guest: Guest, db: Db) -> Response:
    """Take back the last answer, and get its pair again."""
    choosing.take_back(db, guest, key=key)
    return ask_for_pair(guest, db)


@router.get("/links/{secret}/pairs/{key}/videos/{side}", status_code=307, response_class=RedirectResponse)
def get_pair_video(key: str, side: SideName, guest: Guest, db: Db) -> Response:
    """Go on to the video of one side of the pair on offer."""
    return RedirectResponse(choosing.video(db, guest, key=key, side=side).url)
