"""Making, listing and ending the links by which people without accounts rate."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from random import SystemRandom
from string import ascii_uppercase
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput, Conflict
from agentgauge.services import activity
from agentgauge.services.access import Caller, project_for, row_for
from agentgauge.services.paging import Page, Window, page_of
from agentgauge.services.ratings import raters, rubrics
from agentgauge.services.ratings.blindness import is_blind
from agentgauge.services.ratings.links import alias, invited_variants
from agentgauge.services.ratings.stored import counting
from agentgauge.services.secrets import digest, new_secret
from agentgauge.services.variants import shown
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import InvitationRow, InvitedVariantRow, RaterRow, RatingRow, RubricRow
from agentgauge.wording import listing, nearest, quoted

MOST_VARIANTS = len(ascii_uppercase)

State = Literal["open", "expired", "revoked"]


@dataclass(frozen=True, slots=True)
class Terms:
    """With a `rater` the link is that person's own; without, it is one link for everyone."""

    variants: Sequence[str]
    rubric: str = "game"
    player: bool = False
    hide_names: bool = False
    expires_at: datetime | None = None
    rater: str | None = None


@dataclass(frozen=True, slots=True)
class Joined:
    """`invitation_id` is this rater's own link, and `submitted` the number of variants rated."""

    invitation_id: int
    rater_id: int
    name: str
    submitted: int
    revoked: bool


@dataclass(frozen=True, slots=True)
class Invitation:
    """Where names are hidden, `aliases` has what raters see in place of each of the `variants`."""

    id: int
    project_id: int
    rubric: str
    variants: tuple[str, ...]
    aliases: tuple[str, ...]
    player: bool
    rater: str | None
    state: State
    created_at: datetime
    expires_at: datetime | None
    joined: tuple[Joined, ...]


@dataclass(frozen=True, slots=True)
class NewLink:
    """The secret is known only now: just its digest is stored."""

    invitation: Invitation
    secret: str


def create(db: Database, caller: Caller, *, project_id: int, terms: Terms) -> NewLink:
    expires_at = terms.expires_at and terms.expires_at.replace(tzinfo=terms.expires_at.tzinfo or UTC)
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if expires_at is not None and not (now() < expires_at and expires_at.year < 9999):
            raise BadInput(
                "The link must expire in the future, and before the year 9999.", field="expires_at"
            )
        variant_ids = _variant_ids(session, project_id, terms.variants)
        if terms.hide_names:
            # In the order of their dates, raters could tell which is the new one.
            SystemRandom().shuffle(variant_ids)
        secret = new_secret()
        row = InvitationRow(
            project_id=project_id,
            rubric_id=rubrics.in_use(session, project_id, terms.rubric).id,
            digest=digest(secret),
            player=terms.player,
            hide_names=terms.hide_names,
            expires_at=expires_at,
        )
        if terms.rater:
            key = raters.checked_name_key(terms.rater, "rater")
            row.rater_id = raters.ensure(session, project_id, key, terms.rater).id
        session.add(row)
        session.flush()
        for number, variant_id in enumerate(variant_ids, 1):
            session.add(InvitedVariantRow(invitation_id=row.id, number=number, variant_id=variant_id))
        activity.note(
            session, caller, project_id, f"invited ratings of {listing(map(quoted, terms.variants), 3)}"
        )
        return NewLink(_view(session, row), secret)


def list_invitations(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[Invitation]:
    """Newest first."""
    query = select(InvitationRow).filter_by(project_id=project_id, parent_id=None)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        page = page_of(
            session, query.order_by(InvitationRow.id.desc()), window, lambda row: _view(session, row)
        )
        if not is_blind(session, caller, project_id):
            return page
    # A member who rates may hold one of these links, and must not learn which alias is which variant.
    veiled = [replace(found, variants=tuple(sorted(found.variants)), aliases=()) for found in page.items]
    return replace(page, items=veiled)


def set_revoked(db: Database, caller: Caller, *, invitation_id: int, revoked: bool) -> Invitation:
    """Revoking a shared link also stops the own links of all who joined by it. Their ratings stay."""
    with db.write() as session:
        row = row_for(session, caller, InvitationRow, invitation_id, "write", "invitation")
        if not revoked:
            rubrics.check_not_deleted(rubrics.lineage_by_id(session, row.rubric_id))
        row.revoked_at = now() if revoked else None
        activity.note(
            session, caller, row.project_id, f"{'revoked' if revoked else 'restored'} a link for raters"
        )
        return _view(session, row)


def renew(db: Database, caller: Caller, *, invitation_id: int) -> NewLink:
    """A new address for a link that was lost. The old one stops working; those who joined by it carry on."""
    with db.write() as session:
        row = row_for(session, caller, InvitationRow, invitation_id, "write", "invitation")
        if (state := _state(session, row)) != "open":
            raise Conflict(f"This link is {state}. Make a new invitation instead.")
        secret = new_secret()
        row.digest = digest(secret)
        activity.note(session, caller, row.project_id, "replaced a link for raters")
        return NewLink(_view(session, row), secret)


def _variant_ids(session: Session, project_id: int, names: Sequence[str]) -> list[int]:
    if not 1 <= len(set(names)) <= MOST_VARIANTS:
        raise BadInput(f"Choose from 1 to {MOST_VARIANTS} variants to be rated.", field="variants")
    known = {row.name: row.id for row in session.scalars(shown(project_id))}
    for name in names:
        if name not in known:
            message = f"This project has no variant {quoted(name)}.{nearest(name, known)}"
            raise BadInput(message, field="variants")
    return [known[name] for name in dict.fromkeys(names)]


def _state(session: Session, row: InvitationRow) -> State:
    if row.revoked_at or (row.parent_id and session.get_one(InvitationRow, row.parent_id).revoked_at):
        return "revoked"
    return "expired" if row.expires_at is not None and row.expires_at <= now() else "open"


def _view(session: Session, row: InvitationRow) -> Invitation:
    variants = invited_variants(session, row)
    return Invitation(
        id=row.id,
        project_id=row.project_id,
        rubric=session.get_one(RubricRow, row.rubric_id).key,
        variants=tuple(variant.name for variant in variants.values()),
        aliases=tuple(map(alias, variants)) if row.hide_names else (),
        player=row.player,
        rater=session.get_one(RaterRow, row.rater_id).name if row.rater_id else None,
        state=_state(session, row),
        created_at=row.created_at,
        expires_at=row.expires_at,
        joined=_joined(session, row, [variant.id for variant in variants.values()]),
    )


def _joined(session: Session, row: InvitationRow, variant_ids: Sequence[int]) -> tuple[Joined, ...]:
    rated = counting(RatingRow.rubric_id == row.rubric_id, RatingRow.variant_id.in_(variant_ids))
    pairs = rated.with_only_columns(RatingRow.rater_id, RatingRow.variant_id).distinct()
    submitted = Counter(session.scalars(pairs))
    own_links = (
        select(InvitationRow.id, RaterRow.id, RaterRow.name, InvitationRow.revoked_at)
        .join(RaterRow)
        .where(
            (InvitationRow.parent_id == row.id) | (InvitationRow.id == row.id), RaterRow.deleted_at.is_(None)
        )
        .order_by(InvitationRow.id)
    )
    return tuple(
        Joined(id_, rater_id, name, submitted[rater_id], revoked_at is not None)
        for id_, rater_id, name, revoked_at in session.execute(own_links)
    )
