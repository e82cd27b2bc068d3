"""Making, listing and ending the links by which people without accounts rate."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.credentials import digest, new_secret
from agentgauge.access.roles import Caller, project_for, row_for, user_id
from agentgauge.errors import BadInput, Conflict
from agentgauge.features.ratings import letters, raters, rubrics
from agentgauge.features.ratings.blindness import is_blind
from agentgauge.features.ratings.choice_terms import ChoiceTerms, choice_terms_of
from agentgauge.features.ratings.links import State, invited_variants, state_of, variants_of
from agentgauge.features.ratings.progress import progress_of
from agentgauge.features.runs.variants import shown
from agentgauge.store import choices as stored_choices
from agentgauge.store import matches as stored_matches
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import InvitationRow, InvitedVariantRow, RaterRow, RatingRow, RubricRow
from agentgauge.store.tables.users import UserRow
from agentgauge.wording import listing, nearest, quoted

MOST_VARIANTS = 26


@dataclass(frozen=True, slots=True)
class InvitationTerms:
    """What an invitation asks for, of whom, and until when.

    With a `rater` the link is that person's own; without, it is one link for everyone. With `choices` it shows pairs
    in place of forms.
    """

    variants: Sequence[str]
    rubric: str = "game"
    player: bool = False
    hide_names: bool = False
    expires_at: datetime | None = None
    rater: str | None = None
    choices: ChoiceTerms | None = None


@dataclass(frozen=True, slots=True)
class JoinedRater:
    """A rater who joined by an invitation.

    `invitation_id` is this rater's newest own link, and `submitted` the number of variants rated. `open_questions`
    were added after they submitted. `renewed` says that an editor has seen that link's address. Where the
    invitation asks "A or B?", `submitted` counts the pairs answered or skipped.
    """

    invitation_id: int
    rater_id: int
    name: str
    submitted: int
    open_questions: int
    revoked: bool
    state: State
    renewed: bool


@dataclass(frozen=True, slots=True)
class JoinRequest:
    """Somebody asks to go on as an earlier rater. They are shown `invitation_id`, as the request's number."""

    invitation_id: int
    rater_id: int
    name: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Invitation:
    """An invitation, as its project's editors see it.

    Where names are hidden, `aliases` has what raters see in place of each of the `variants`. One that asks
    "A or B?" has `choices`, and `ranked` lists those of its leagues in which there is a choice.
    """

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
    joined: tuple[JoinedRater, ...]
    requests: tuple[JoinRequest, ...]
    maker: str | None
    choices: ChoiceTerms | None
    ranked: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NewLink:
    """A link that has just been made. The secret is known only now: just its digest is stored.

    With `opens_answers`, the link is for a rater who has begun already, and shows what they have written.
    """

    invitation: Invitation
    secret: str
    opens_answers: bool


def create(db: Database, caller: Caller, *, project_id: int, terms: InvitationTerms) -> NewLink:
    expires_at = terms.expires_at and terms.expires_at.replace(tzinfo=terms.expires_at.tzinfo or UTC)
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if expires_at is not None and not (now() < expires_at and expires_at.year < 9999):
            raise BadInput(
                "The link must expire in the future, and before the year 9999.", field="expires_at"
            )
        ids = variant_ids(session, project_id, terms.variants)
        lettered = letters.choose(session, project_id, ids) if terms.hide_names and not terms.choices else {}
        secret = new_secret()
        row = InvitationRow(
            project_id=project_id,
            rubric_id=rubrics.in_use(session, project_id, terms.rubric).id,
            digest=digest(secret),
            player=terms.player,
            hide_names=terms.hide_names,
            expires_at=expires_at,
            maker_id=user_id(caller),
            choices=asdict(terms.choices) if terms.choices else None,
        )
        if terms.rater:
            key = raters.checked_key_for(session, project_id, terms.rater, "rater")
            known = raters.called(session, project_id, terms.rater)
            row.rater_id = (known or raters.ensure(session, project_id, key, terms.rater)).id
        session.add(row)
        session.flush()
        for number, variant_id in enumerate(lettered or ids, 1):
            form = {"number": number, "variant_id": variant_id, "letter": lettered.get(variant_id)}
            session.add(InvitedVariantRow(invitation_id=row.id, **form))
        activity.note(
            session, caller, project_id, f"invited ratings of {listing(map(quoted, terms.variants), 3)}"
        )
        return _new_link(session, row, secret)


def list_invitations(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[Invitation]:
    """List a project's invitations, newest first."""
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


def count_stopped(db: Database, caller: Caller, *, project_id: int) -> int:
    """The number of invitations that would be open, but that their makers no longer edit the project."""
    query = select(InvitationRow).filter_by(project_id=project_id, parent_id=None, revoked_at=None)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return sum(state_of(session, row) == "maker_left" for row in session.scalars(query).all())


def set_revoked(db: Database, caller: Caller, *, invitation_id: int, revoked: bool) -> Invitation:
    """Revoke a link, or restore it.

    Revoking a shared link also stops the own links of all who joined by it. Their ratings stay. Revoking a rater's
    own link stops it on all their devices. Revoking a request refuses it.
    """
    with db.write() as session:
        row = row_for(session, caller, InvitationRow, invitation_id, "write", "invitation")
        if not revoked:
            rubrics.check_not_deleted(rubrics.lineage_by_id(session, row.rubric_id))
        for link in (row, *_other_devices(session, row)):
            link.revoked_at = now() if revoked else None
        stored_choices.mark_early(session, row)
        activity.note(
            session, caller, row.project_id, f"{'revoked' if revoked else 'restored'} a link for raters"
        )
        return _view(session, row)


def admit(db: Database, caller: Caller, *, invitation_id: int) -> Invitation:
    """Grant a request to go on as an earlier rater, or let a rater go on whose link's maker has left."""
    with db.write() as session:
        row = row_for(session, caller, InvitationRow, invitation_id, "write", "invitation")
        state = _check_not_ended(session, row)
        if state == "open":
            return _view(session, row)
        if row.standing == "handed":
            raise Conflict("Whoever made this link knows its address. Replace it instead.")
        if row.standing == "waiting":
            row.standing = "joined"
        if state == "maker_left":
            for link in (row, *_other_devices(session, row)):
                if link.standing != "handed":
                    link.maker_id = user_id(caller)
        activity.note(session, caller, row.project_id, "let a rater go on")
        return _view(session, row)


def renew(db: Database, caller: Caller, *, invitation_id: int) -> NewLink:
    """Give a new address to a link that was lost, or whose maker has left. The caller becomes its maker.

    The old address stops working. Those who joined by it carry on, for as long as its old maker may edit.
    """
    with db.write() as session:
        row = row_for(session, caller, InvitationRow, invitation_id, "write", "invitation")
        _check_not_ended(session, row)
        secret = new_secret()
        row.digest, row.maker_id, row.standing = digest(secret), user_id(caller), "handed"
        for link in _other_devices(session, row):
            session.delete(link)
        activity.note(session, caller, row.project_id, "replaced a link for raters")
        return _new_link(session, row, secret)


def _check_not_ended(session: Session, row: InvitationRow) -> State:
    if (state := state_of(session, row)) in ("revoked", "expired"):
        raise Conflict(f"This link is {state}. Make a new invitation instead.")
    return state


def _other_devices(session: Session, row: InvitationRow) -> Sequence[InvitationRow]:
    """The other own links that the same rater got from the same shared link."""
    if row.parent_id is None or row.standing == "waiting":
        return []
    same = select(InvitationRow).filter_by(parent_id=row.parent_id, rater_id=row.rater_id)
    return session.scalars(same.where(InvitationRow.id != row.id, InvitationRow.standing != "waiting")).all()


def _new_link(session: Session, row: InvitationRow, secret: str) -> NewLink:
    begun = session.scalar(select(RatingRow.id).filter_by(rater_id=row.rater_id).limit(1))
    return NewLink(_view(session, row), secret, begun is not None)


def variant_ids(session: Session, project_id: int, names: Sequence[str]) -> list[int]:
    if not 1 <= len(set(names)) <= MOST_VARIANTS:
        raise BadInput(f"Choose from 1 to {MOST_VARIANTS} variants to be rated.", field="variants")
    known = {row.name: row.id for row in session.scalars(shown(project_id))}
    for name in names:
        if name not in known:
            message = f"This project has no variant {quoted(name)}."
            raise BadInput(message, hint=nearest(name, known), field="variants")
    return [known[name] for name in dict.fromkeys(names)]


def _view(session: Session, row: InvitationRow) -> Invitation:
    variants = invited_variants(session, row)
    own_links, terms = _own_links(session, row), choice_terms_of(row)
    begun = stored_matches.league_keys(session, row.project_id) if terms else []
    return Invitation(
        id=row.id,
        project_id=row.project_id,
        rubric=session.get_one(RubricRow, row.rubric_id).key,
        variants=tuple(variant.name for variant in variants.values()),
        aliases=tuple(name for _, name in variants_of(session, row).values()) if row.hide_names else (),
        player=row.player,
        rater=session.get_one(RaterRow, row.rater_id).name if row.rater_id else None,
        state=state_of(session, row),
        created_at=row.created_at,
        expires_at=row.expires_at,
        joined=_joined(session, row, own_links, [variant.id for variant in variants.values()]),
        requests=tuple(
            JoinRequest(own.id, rater.id, rater.name, own.created_at)
            for own, rater in own_links
            if own.standing == "waiting" and state_of(session, own) == "waiting"
        ),
        maker=session.get_one(UserRow, row.maker_id).name if row.maker_id else None,
        choices=terms,
        ranked=tuple(each.league for each in terms.criteria if each.league in begun) if terms else (),
    )


def _own_links(session: Session, row: InvitationRow) -> list[tuple[InvitationRow, RaterRow]]:
    own = (InvitationRow.parent_id == row.id) | (InvitationRow.id == row.id)
    query = select(InvitationRow, RaterRow).join(RaterRow).where(own, RaterRow.deleted_at.is_(None))
    return [(link, rater) for link, rater in session.execute(query.order_by(InvitationRow.id))]


def _joined(
    session: Session,
    row: InvitationRow,
    own_links: Sequence[tuple[InvitationRow, RaterRow]],
    ids: Sequence[int],
) -> tuple[JoinedRater, ...]:
    terms = choice_terms_of(row)
    answered = stored_choices.answered_by_rater(session, row.parent_id or row.id) if terms else {}
    forms = () if terms else ids
    progress = progress_of(session, row.rubric_id, RatingRow.variant_id.in_(forms))
    newest = {rater: own for own, rater in own_links if own.standing != "waiting"}
    return tuple(
        JoinedRater(
            invitation_id=own.id,
            rater_id=rater.id,
            name=rater.name,
            submitted=min(answered.get(rater.id, 0), terms.pairs)
            if terms
            else sum(progress[rater.id, id_].done for id_ in forms),
            open_questions=sum(progress[rater.id, id_].open_questions for id_ in forms),
            revoked=own.revoked_at is not None,
            state=state_of(session, own),
            renewed=own.standing == "handed",
        )
        for rater, own in newest.items()
    )
