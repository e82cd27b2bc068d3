"""Turning a shared link into a rater's own, so that a person is one rater and nobody takes another's place.

Typing a name proves nothing. A guest shows that they are an earlier rater by one of that rater's own links
or by being signed in, or else asks an editor to confirm it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from agentgauge.access.credentials import digest, new_secret
from agentgauge.access.roles import Caller, allows, role_in
from agentgauge.errors import BadInput, Conflict
from agentgauge.features.ratings import links, members, raters
from agentgauge.features.ratings.veil import veiled
from agentgauge.rating.answers import likeness, name_key
from agentgauge.rating.masking import Verbatim
from agentgauge.store import choices as stored_choices
from agentgauge.store.database import Database
from agentgauge.store.tables.ratings import InvitationRow, RaterRow, RatingRow, Standing
from agentgauge.store.tables.users import UserRow
from agentgauge.wording import quoted

SHORTEST_KEY = 16

Claim = Literal["returning", "namesake"]


class NameTaken(Conflict):
    """The guest must say whether they are the earlier rater of this name."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"Somebody here is already called {quoted(name)}. If that is you, give one of your earlier "
            'links in own_links, or send the claim "returning" to have the organiser let you in. '
            'If you are another person, send the claim "namesake".',
            field="name",
        )


@dataclass(frozen=True, slots=True)
class GuestDetails:
    """What a guest says and shows. Players give no `name`.

    `key` is a random text that stays the same when the request is sent again. `claim` answers `NameTaken`.
    `user` is whoever is signed in in the guest's browser. With `goes_on`, they are whoever `recognise` finds.
    """

    name: str = ""
    own_links: Sequence[str] = ()
    key: str = ""
    claim: Claim | None = None
    user: Caller | None = None
    goes_on: bool = False


@dataclass(frozen=True, slots=True)
class ReturningRater:
    """Somebody who is known in this project, by the own link `proof` or, if that is empty, by their account.

    With `is_current`, that link is from this very invitation, and still opens. `request` is its number while it waits.
    """

    name: str
    proof: Verbatim[str] = ""
    is_current: bool = False
    request: int | None = None


@dataclass(frozen=True, slots=True)
class OwnLink:
    secret: Verbatim[str]


@veiled
def recognise(
    db: Database,
    guest: Caller,
    *,
    own_links: Sequence[str],
    user: Caller | None = None,
    name: str | None = None,
) -> list[ReturningRater]:
    """Find the raters who hold these secrets, newest first, and then the member who is signed in.

    A `name` keeps only its bearers.
    """
    with db.read() as session:
        link = links.opened(session, guest, "read")
        found: dict[int | None, ReturningRater] = {}
        for secret, own in _held(session, link, own_links).items():
            rater, state = session.get_one(RaterRow, own.rater_id), links.state_of(session, own)
            is_current = own.parent_id == link.id and state in ("open", "waiting")
            waits = own.standing == "waiting"
            if (is_current or not waits) and (name is None or raters.answers_to(session, rater, name)):
                found.setdefault(
                    rater.id, ReturningRater(rater.name, secret, is_current, own.id if waits else None)
                )
        if (
            user
            and _is_member(session, link, user)
            and (name is None or likeness(name) == likeness(user.name))
        ):
            as_rater = raters.with_key(session, link.project_id, raters.user_key(user))
            found.setdefault(as_rater.id if as_rater else None, ReturningRater(user.name))
        return list(found.values())


@veiled
def has_begun(db: Database, guest: Caller) -> bool:
    """Whether this own link's rater has answers or drafts."""
    with db.read() as session:
        link = links.opened(session, guest, "read", waiting_too=True)
        return _opens_answers(session, link, link.rater_id)


@veiled
def join(db: Database, guest: Caller, arrival: GuestDetails) -> OwnLink:
    """Give a guest their own link. The same arrival with the same key gets the same one."""
    with db.write() as session:
        link = links.opened(session, guest, "rate")
        if link.rater_id is not None:
            raise Conflict("This link is one rater's own. Others need the link that was sent to everyone.")
        held, proof = _proof_for(session, link, arrival)
        if proof is not None:
            links.confirm(session, proof)
        if proof is not None and proof.parent_id == link.id:
            if links.maker_left(session, proof):
                proof.maker_id = link.maker_id
            return OwnLink(held)
        secret = _secret_for(guest, arrival)
        if links.with_secret(session, secret) is not None:
            return OwnLink(secret)
        if proof is None:
            _add(session, link, secret, *_newcomer(session, link, arrival))
        else:
            rater = session.get_one(RaterRow, proof.rater_id)
            _add(session, link, secret, rater, "joined").merger_id = proof.merger_id
        return OwnLink(secret)


def _proof_for(
    session: Session, link: InvitationRow, arrival: GuestDetails
) -> tuple[str, InvitationRow | None]:
    """The secret and the own link that show the guest to be who they say, if they hold one."""
    if arrival.claim != "namesake":
        for secret, own in _held(session, link, arrival.own_links).items():
            if own.standing == "waiting":
                continue
            rater = session.get_one(RaterRow, own.rater_id)
            if link.player or arrival.goes_on or raters.answers_to(session, rater, arrival.name):
                return secret, own
    return "", None


def _secret_for(guest: Caller, arrival: GuestDetails) -> str:
    if not arrival.key:
        return new_secret()
    if len(arrival.key) < SHORTEST_KEY:
        raise BadInput(f"The key must be at least {SHORTEST_KEY} random characters.", field="key")
    said = (guest.link, arrival.key, name_key(arrival.name), arrival.claim, arrival.goes_on)
    return digest(repr(said))[: len(new_secret())]


def _held(session: Session, link: InvitationRow, secrets: Sequence[str]) -> dict[str, InvitationRow]:
    """The own links that show who their holder is or asks to be, those from this invitation first.

    One still does so after its invitation has ended, but not once somebody else may know its secret.
    """
    found = {
        secret: own
        for secret in secrets
        if (own := links.with_secret(session, secret))
        and own.rater_id
        and (own.project_id, own.player) == (link.project_id, link.player)
        and not links.is_shut_out(session, own)
        and not (own.standing == "handed" and links.maker_left(session, own))
    }
    return dict(sorted(found.items(), key=lambda proof: proof[1].parent_id != link.id))


def _newcomer(session: Session, link: InvitationRow, arrival: GuestDetails) -> tuple[RaterRow, Standing]:
    """The rater for a guest who holds no own link under the name that they gave."""
    project_id, name, user = link.project_id, arrival.name, arrival.user
    if link.player:
        return raters.add_player(session, project_id, new_secret()), "joined"
    if (
        user
        and arrival.claim != "namesake"
        and (arrival.goes_on or likeness(user.name) == likeness(name))
        and _is_member(session, link, user)
    ):
        members.welcome_editor(session, user, project_id)
        return raters.ensure(session, project_id, raters.user_key(user), user.name), "joined"
    key = raters.checked_key_for(session, project_id, name, "name")
    known = raters.called(session, project_id, name)
    member = None if known else _member_called(session, link, name)
    if (known or member) and arrival.claim == "namesake":
        return raters.add_namesake(session, project_id, name), "joined"
    if member:
        known = raters.ensure(session, project_id, raters.user_key(member), member.name)
    if known is None:
        return raters.ensure(session, project_id, key, name), _unproven(arrival)
    if _is_unclaimed(session, link, known, arrival):
        return known, _unproven(arrival)
    if arrival.claim == "returning":
        return known, "waiting"
    raise NameTaken(name.strip())


def _member_called(session: Session, link: InvitationRow, name: str) -> Caller | None:
    """Find the member who has this name.

    A member's name is taken before they have rated, or they would count once signed out and once signed in.
    """
    users = (Caller(*row) for row in session.execute(select(UserRow.id, UserRow.name)).all())
    named = (user for user in users if likeness(user.name) == likeness(name))
    return next((user for user in named if _is_member(session, link, user)), None)


def _unproven(arrival: GuestDetails) -> Standing:
    return "joined" if arrival.key else "tentative"


def _is_unclaimed(session: Session, link: InvitationRow, rater: RaterRow, arrival: GuestDetails) -> bool:
    """Whether the name is known only from sheets, and this link would open none of its answers.

    A request without a key may also be the repeat of one that has saved nothing yet.
    """
    if not all(each.key.startswith("name:") for each in raters.identities(session, rater)):
        return False
    held = session.scalars(select(InvitationRow).filter_by(rater_id=rater.id)).all()
    if any(arrival.key or (own.standing, own.parent_id) != ("tentative", link.id) for own in held):
        return False
    return not _opens_answers(session, link, rater.id)


def _opens_answers(session: Session, link: InvitationRow, rater_id: int | None) -> bool:
    if rater_id and stored_choices.answered_by_rater(session, link.parent_id or link.id).get(rater_id):
        return True
    invited = [variant.id for variant in links.invited_variants(session, link).values()]
    opens = (RatingRow.rubric_id == link.rubric_id) & RatingRow.variant_id.in_(invited)
    private = exists().where(RatingRow.rater_id == rater_id, opens | RatingRow.draft.is_not(None))
    return bool(session.scalar(select(private)))


def _is_member(session: Session, link: InvitationRow, user: Caller) -> bool:
    role = role_in(session, user, link.project_id)
    return not link.player and role is not None and allows(role, "rate")


def _add(
    session: Session, link: InvitationRow, secret: str, rater: RaterRow, standing: Standing
) -> InvitationRow:
    earlier = select(InvitationRow).filter_by(parent_id=link.id, rater_id=rater.id)
    admitted = [own for own in session.scalars(earlier) if own.standing != "waiting"]
    if admitted and all(own.revoked_at for own in admitted):
        raise links.LinkEnded(
            f"The organiser has revoked this link for {quoted(rater.name)}, and only they can let you in again."
        )
    terms = ("project_id", "rubric_id", "player", "hide_names", "expires_at", "maker_id", "choices")
    copied = {term: getattr(link, term) for term in terms}
    own = InvitationRow(
        parent_id=link.id, rater_id=rater.id, digest=digest(secret), standing=standing, **copied
    )
    session.add(own)
    return own
