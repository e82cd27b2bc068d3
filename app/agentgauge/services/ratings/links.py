"""What the holder of an invitation's link may do before any form: see what it is for, and join."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.errors import Conflict, Forbidden, NotFound
from agentgauge.services.access import Caller, Need
from agentgauge.services.ratings import raters
from agentgauge.services.ratings.rubrics import lineage_by_id
from agentgauge.services.ratings.stored import counting
from agentgauge.services.secrets import digest, new_secret
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ProjectRow, VariantRow
from agentgauge.store.tables.ratings import InvitationRow, InvitedVariantRow, RaterRow, RatingRow
from agentgauge.wording import quoted


@dataclass(frozen=True, slots=True)
class InvitedForm:
    """`number` is the form's place in the invitation, from 1: it gives away no variant's id."""

    number: int
    variant: str
    submitted: bool


@dataclass(frozen=True, slots=True)
class Welcome:
    """`rater` is None on a shared link, whose holder must join before opening any of the `forms`."""

    project: str
    rubric: str
    description: str
    player: bool
    expires_at: datetime | None
    rater: str | None
    forms: tuple[InvitedForm, ...]


@dataclass(frozen=True, slots=True)
class Returning:
    """Somebody who has rated in this project before. `link` is their own, if they joined by this very one."""

    name: str
    link: str | None


def welcome(db: Database, guest: Caller) -> Welcome:
    with db.read() as session:
        link = opened(session, guest, "read")
        rubric = lineage_by_id(session, link.rubric_id).newest.rubric
        own = counting(RatingRow.rubric_id == link.rubric_id, RatingRow.rater_id == link.rater_id)
        done = set(session.scalars(own.with_only_columns(RatingRow.variant_id)))
        forms = (InvitedForm(n, name, id_ in done) for n, (id_, name) in variants_of(session, link).items())
        return Welcome(
            session.get_one(ProjectRow, link.project_id).name,
            rubric.name,
            rubric.description,
            link.player,
            link.expires_at,
            session.get_one(RaterRow, link.rater_id).name if link.rater_id else None,
            tuple(forms),
        )


def recognise(db: Database, guest: Caller, *, own_links: Sequence[str]) -> Returning | None:
    """Who holds these secrets, newest first, as far as they belong to the link's project."""
    with db.read() as session:
        link = opened(session, guest, "read")
        earlier = _earlier(session, link, own_links)
        for secret, own in sorted(earlier.items(), key=lambda found: found[1].parent_id != link.id):
            if own.parent_id == link.id or not (link.player or own.player):
                name = session.get_one(RaterRow, own.rater_id).name
                return Returning(name, secret if own.parent_id == link.id else None)
        return None


def join(db: Database, guest: Caller, *, name: str = "", own_links: Sequence[str] = ()) -> str:
    """The secret of the guest's own link. Players stay anonymous; judges give a name.

    A name is the same rater on every variant. But it opens a form that somebody has begun only together
    with one of that rater's `own_links`, or anyone could read and change their answers.
    """
    with db.write() as session:
        link = opened(session, guest, "rate")
        if link.rater_id is not None:
            raise Conflict("This link is one rater's own. Others need the link that was sent to everyone.")
        if link.player:
            rater = raters.ensure(session, link.project_id, f"player:{new_secret()}", "")
            rater.name = f"Player {rater.id}"
        else:
            rater = raters.ensure(session, link.project_id, raters.checked_name_key(name, "name"), name)
            proofs = {
                s: own for s, own in _earlier(session, link, own_links).items() if own.rater_id == rater.id
            }
            if not proofs:
                _check_unclaimed(session, link, rater)
            if secret := next((s for s, own in proofs.items() if own.parent_id == link.id), None):
                return secret
        secret = new_secret()
        terms = ("project_id", "rubric_id", "player", "hide_names", "expires_at")
        copied = {term: getattr(link, term) for term in terms}
        session.add(InvitationRow(parent_id=link.id, rater_id=rater.id, digest=digest(secret), **copied))
        return secret


def opened(session: Session, guest: Caller, need: Need) -> InvitationRow:
    """For other services: the guest's invitation, if it still holds. Writers take turns as in `project_for`."""
    link = _with_secret(session, guest.link)
    lock = {"key_share": True} if need != "read" else None
    if link is None or session.get_one(ProjectRow, link.project_id, with_for_update=lock).deleted_at:
        raise NotFound("This link is not known here. Check that all of it was copied, or ask for a new one.")
    if _is_withdrawn(session, link):
        raise Forbidden("This link has been revoked. Ask whoever sent it for a new one.")
    if link.expires_at is not None and link.expires_at <= now():
        raise Forbidden("This link has expired. Ask whoever sent it for a new one.")
    return link


def invited_variants(session: Session, link: InvitationRow) -> dict[int, VariantRow]:
    """For other services: by form number."""
    query = select(InvitedVariantRow.number, VariantRow).join(VariantRow).order_by(InvitedVariantRow.number)
    own = InvitedVariantRow.invitation_id == (link.parent_id or link.id)
    return dict(session.execute(query.where(own, ~VariantRow.hidden)).all())


def variants_of(session: Session, link: InvitationRow) -> dict[int, tuple[int, str]]:
    """For other services: by form number, the variant's id and the name under which the guest knows it."""
    return {
        number: (variant.id, alias(number) if link.hide_names else variant.name)
        for number, variant in invited_variants(session, link).items()
    }


def alias(number: int) -> str:
    return f"Version {chr(ord('A') + number - 1)}"


def _with_secret(session: Session, secret: str | None) -> InvitationRow | None:
    return session.scalar(select(InvitationRow).where(InvitationRow.digest == digest(secret or "")))


def _is_withdrawn(session: Session, link: InvitationRow) -> bool:
    if link.revoked_at is not None:
        return True
    if link.rater_id is not None and session.get_one(RaterRow, link.rater_id).deleted_at is not None:
        return True
    return (
        link.parent_id is not None and session.get_one(InvitationRow, link.parent_id).revoked_at is not None
    )


def _earlier(session: Session, link: InvitationRow, secrets: Sequence[str]) -> dict[str, InvitationRow]:
    """Raters' own links in the same project. One shows who its holder is even after it has expired."""
    found = {secret: _with_secret(session, secret) for secret in secrets}
    return {
        secret: own
        for secret, own in found.items()
        if own and own.rater_id and own.project_id == link.project_id and not _is_withdrawn(session, own)
    }


def _check_unclaimed(session: Session, link: InvitationRow, rater: RaterRow) -> None:
    rated = select(RatingRow.variant_id).filter_by(rater_id=rater.id, rubric_id=link.rubric_id)
    claimed = set(session.scalars(rated))
    for own in session.scalars(
        select(InvitationRow).filter_by(rater_id=rater.id, rubric_id=link.rubric_id)
    ).all():
        claimed.update(variant.id for variant in invited_variants(session, own).values())
    if any(variant.id in claimed for variant in invited_variants(session, link).values()):
        raise Conflict(
            f"Somebody is already rating this as {quoted(rater.name)}. If that is you, go back to the page "
            "on which you began, or ask for your own link. If not, add an initial.",
            field="name",
        )
