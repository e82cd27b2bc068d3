"""Whether an invitation's link holds, and what it shows its holder before any form."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from agentgauge.access.credentials import digest
from agentgauge.access.roles import Caller, Need, still_may
from agentgauge.errors import Forbidden, NotFound
from agentgauge.features.ratings.choice_terms import Shown, choice_terms_of
from agentgauge.features.ratings.letters import alias
from agentgauge.features.ratings.progress import RaterProgress, progress_of
from agentgauge.features.ratings.rubrics import lineage_by_id
from agentgauge.features.ratings.veil import require_veil, veiled
from agentgauge.rating.masking import Verbatim
from agentgauge.store import choices as stored_choices
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ProjectRow, VariantRow
from agentgauge.store.tables.ratings import InvitationRow, InvitedVariantRow, RaterRow, RatingRow

State = Literal["open", "waiting", "expired", "revoked", "maker_left"]

_ASK = "Ask the organiser for a new one, and open it in the same browser to go on where you left off."
_SHUT_OUT = "The organiser has revoked your link. Your answers are kept, and only they can let you in again."
_UNKNOWN = (
    "This link is not known here. The organiser may have replaced it, or not all of it was copied. "
    "Ask them for the current one."
)
_ENDED: dict[State, str] = {
    "revoked": f"This link has been revoked. {_ASK}",
    "expired": f"This link has expired. {_ASK}",
    "maker_left": f"This link has stopped, as whoever made it no longer edits the project. {_ASK}",
    "waiting": "Somebody has begun under this name. This link opens once the organiser confirms that it is you.",
}


class LinkEnded(Forbidden):
    """The link is known, but opens nothing at present."""


@dataclass(frozen=True, slots=True)
class InvitedForm:
    """One of an invitation's forms.

    `number` is the form's place in the invitation, from 1: it gives away no variant's id. `remark` says why a form
    that was begun is not `submitted`, such as a question that was added since.
    """

    number: int
    variant: Verbatim[str]
    submitted: bool
    remark: Verbatim[str]


@dataclass(frozen=True, slots=True)
class InvitedPairs:
    """How many pairs a link asks its holder to compare, what it shows of them, and how many are answered."""

    pairs: int
    shows: Shown
    answered: int


@dataclass(frozen=True, slots=True)
class InvitationOverview:
    """What a link's first page shows.

    `rater` is None on a shared link, whose holder must join before opening any of the `forms`. With a `request`
    number there are no forms yet: the holder waits for an editor to confirm who they are. A link that asks
    "A or B?" has `choices` and no forms.
    """

    project: str
    rubric: str
    description: str
    player: bool
    expires_at: datetime | None
    rater: str | None
    forms: tuple[InvitedForm, ...]
    request: int | None
    choices: InvitedPairs | None


@veiled
def welcome(db: Database, guest: Caller) -> InvitationOverview:
    with db.read() as session:
        link = opened(session, guest, "read", waiting_too=True)
        waiting = link.standing == "waiting"
        rubric = lineage_by_id(session, link.rubric_id).newest.rubric
        progress = progress_of(session, link.rubric_id, RatingRow.rater_id == link.rater_id)
        own = {variant_id: made for (_, variant_id), made in progress.items()}
        forms = (
            InvitedForm(number, name, (made := own.get(id_, RaterProgress())).done, made.remark)
            for number, (id_, name) in variants_of(session, link).items()
        )
        return InvitationOverview(
            session.get_one(ProjectRow, link.project_id).name,
            rubric.name,
            rubric.description,
            link.player,
            link.expires_at,
            session.get_one(RaterRow, link.rater_id).name if link.rater_id else None,
            () if waiting else tuple(forms),
            link.id if waiting else None,
            None if waiting else _invited_pairs(session, link),
        )


def _invited_pairs(session: Session, link: InvitationRow) -> InvitedPairs | None:
    if (terms := choice_terms_of(link)) is None:
        return None
    answered = stored_choices.answered_by_rater(session, link.parent_id or link.id).get(link.rater_id or 0, 0)
    return InvitedPairs(terms.pairs, terms.shows, min(answered, terms.pairs))


def require_known(db: Database, guest: Caller) -> None:
    """Refuse a link that never existed. A link that has ended passes, so that its page can give back what was typed."""
    with db.read() as session:
        if with_secret(session, guest.link) is None:
            raise NotFound(_UNKNOWN)


def opened(session: Session, guest: Caller, need: Need, *, waiting_too: bool = False) -> InvitationRow:
    """Return the guest's invitation, or refuse it if it no longer holds. Writers take turns as in `project_for`."""
    link = with_secret(session, guest.link)
    lock = {"key_share": True} if need != "read" else None
    if link is not None and session.get_one(ProjectRow, link.project_id, with_for_update=lock).deleted_at:
        link = None
    elif lock:
        # It may have been revoked, replaced or merged while this transaction waited for the project.
        link = with_secret(session, guest.link)
    if link is None:
        raise NotFound(_UNKNOWN)
    state = state_of(session, link)
    if state != "open" and not (waiting_too and state == "waiting"):
        raise LinkEnded(_SHUT_OUT if link.rater_id and link.revoked_at else _ENDED[state])
    require_veil(guest, link)
    if lock:
        confirm(session, link)
    return link


def confirm(session: Session, link: InvitationRow) -> None:
    """Give a rater the first of their tentative links that is used. The others must ask."""
    if link.standing == "tentative":
        twins = update(InvitationRow).filter_by(rater_id=link.rater_id, standing="tentative")
        session.execute(twins.values(standing="waiting"))
        link.standing = "joined"


def state_of(session: Session, link: InvitationRow) -> State:
    """Say whether a link is open, or why it is not."""
    if is_shut_out(session, link) or (
        link.parent_id and session.get_one(InvitationRow, link.parent_id).revoked_at
    ):
        return "revoked"
    if link.expires_at is not None and link.expires_at <= now():
        return "expired"
    if maker_left(session, link):
        return "maker_left"
    return "waiting" if link.standing == "waiting" else "open"


def is_shut_out(session: Session, link: InvitationRow) -> bool:
    """Whether this very link was revoked, or its rater deleted."""
    return bool(link.revoked_at or (link.rater_id and session.get_one(RaterRow, link.rater_id).deleted_at))


def maker_left(session: Session, link: InvitationRow) -> bool:
    """Whether the link's maker may no longer edit the project.

    It is asked once in a transaction, as a thousand players may share one maker.
    """
    if link.maker_id is None:
        return False
    key = ("may make links", link.maker_id, link.project_id)
    if key not in session.info:
        session.info[key] = still_may(session, link.maker_id, link.project_id, "write")
    return not session.info[key]


def with_secret(session: Session, secret: str | None) -> InvitationRow | None:
    """Load the link with this secret afresh, whether or not it holds."""
    query = select(InvitationRow).where(InvitationRow.digest == digest(secret or ""))
    return session.scalar(query.execution_options(populate_existing=True))


def invited_variants(session: Session, link: InvitationRow) -> dict[int, VariantRow]:
    """Return an invitation's variants by form number."""
    return {invited.number: variant for invited, variant in _invited(session, link)}


def variants_of(session: Session, link: InvitationRow) -> dict[int, tuple[int, str]]:
    """Return by form number each variant's id, and the name under which the guest knows it."""
    if link.choices is not None:
        return {}
    return {
        invited.number: (variant.id, alias(invited.letter) if invited.letter else variant.name)
        for invited, variant in _invited(session, link)
    }


def _invited(session: Session, link: InvitationRow) -> list[tuple[InvitedVariantRow, VariantRow]]:
    query = select(InvitedVariantRow, VariantRow).join(VariantRow).order_by(InvitedVariantRow.number)
    own = InvitedVariantRow.invitation_id == (link.parent_id or link.id)
    return [(invited, variant) for invited, variant in session.execute(query.where(own, ~VariantRow.hidden))]
