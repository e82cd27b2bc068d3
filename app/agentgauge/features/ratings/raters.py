"""The people who rate: finding them again, and deleting what one of them said."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, distinct, exists, func, or_, select
from sqlalchemy import delete as delete_from
from sqlalchemy.orm import Session, aliased

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for, row_for, user_id
from agentgauge.errors import BadInput, Conflict
from agentgauge.features.ratings.rubrics import check_not_deleted, lineage_by_id
from agentgauge.rating.answers import likeness, name_key
from agentgauge.rating.checks import NAME_LENGTH, check_text
from agentgauge.store import choices as stored_choices
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import InvitationRow, OfferedPairRow, RaterMergerRow, RaterRow, RatingRow
from agentgauge.wording import count, listing, quoted

# By the first word of a rater's key. Any other rater is a row of a sheet that gave no name.
_KINDS = {
    "name": "by name",
    "user": "member",
    "former": "member before the import",
    "rejoined": "member before the import",
    "player": "player",
}
_HAS_NAME = or_(*(RaterRow.key.startswith(f"{kind}:") for kind in ("name", "user", "former")))
_IS_MERGED = exists().where(RaterMergerRow.rater_id == RaterRow.id)
_PERSON_ID = func.coalesce(RaterMergerRow.into_id, RaterRow.id)
_PLAYER = re.compile(r"Player ([0-9]{1,15})")
_NUMBERED = re.compile(r" \(\d+\)$")


@dataclass(frozen=True, slots=True)
class MergedRater:
    id: int
    name: str
    kind: str


@dataclass(frozen=True, slots=True)
class StoredRater:
    """A rater, as the list of raters shows them.

    `kind` says in words how the rater is known. `merged` are the raters who turned out to be this one. `choices`
    counts their answers to "A or B?".
    """

    id: int
    name: str
    variants: int
    kind: str
    merged: tuple[MergedRater, ...]
    choices: int


def list_raters(
    db: Database, caller: Caller, *, project_id: int, window: Window, deleted: bool = False
) -> Page[StoredRater]:
    """List the raters, newest first, each with the number of variants rated.

    With `deleted`, those who can be restored.
    """
    gone = RaterRow.deleted_at.is_not(None)
    stands = RatingRow.submitted_at.is_not(None) & RatingRow.deleted_at.is_(None)
    query = (
        select(RaterRow.id, RaterRow.name, RaterRow.key, func.count(distinct(RatingRow.variant_id)))
        .outerjoin(RatingRow, (RatingRow.rater_id == RaterRow.id) & stands)
        .where(RaterRow.project_id == project_id, gone if deleted else ~gone, ~_IS_MERGED)
        .group_by(RaterRow.id, RaterRow.name, RaterRow.key)
        .order_by(RaterRow.id.desc())
    )
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        merged = defaultdict(list)
        for into_id, row in session.execute(_merged().where(RaterRow.project_id == project_id)):
            merged[into_id].append(MergedRater(row.id, row.name, _kind(row.key)))

        chosen = select(OfferedPairRow.rater_id).filter_by(project_id=project_id)
        choices = Counter(session.scalars(chosen.where(stored_choices.IS_CHOICE)))

        def view(id_: int, name: str, key: str, variants: int) -> StoredRater:
            return StoredRater(id_, name, variants, _kind(key), tuple(merged[id_]), choices[id_])

        return page_of(session, query, window, view)


def doubts(db: Database, caller: Caller, *, project_id: int) -> list[str]:
    """A sentence for each name that several raters have, who may be one person counted twice."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        by_name: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for row, person_id in _with_names(session, project_id):
            by_name[likeness(row.name)][person_id] = row.name
    return [
        f"{count(len(people), 'rater')} are called {quoted(next(iter(people.values())))}, and each counts. "
        "If they are one person, merge them."
        for people in by_name.values()
        if len(people) > 1
    ]


def delete(db: Database, caller: Caller, *, rater_id: int, for_good: bool = False) -> None:
    """Take a rater's answers out of everything, and end their links. Only `for_good` cannot be undone."""
    with db.write() as session:
        row = row_for(session, caller, RaterRow, rater_id, "write", "rater")
        known_as = identities(session, person(session, row))
        for each in known_as:
            each.deleted_at = now()
        stored_choices.recount_raters(session, row.project_id, [each.id for each in known_as])
        for each in known_as if for_good else ():
            session.delete(each)
        # Without the name, which would outlive an erasure.
        activity.note(
            session, caller, row.project_id, f"{'erased' if for_good else 'deleted'} a rater's answers"
        )


def restore(db: Database, caller: Caller, *, rater_id: int) -> None:
    with db.write() as session:
        row = person(session, row_for(session, caller, RaterRow, rater_id, "write", "rater"))
        rated = select(RatingRow.rubric_id).filter_by(rater_id=row.id, deleted_at=None).distinct()
        for rubric_id in session.scalars(rated).all():
            check_not_deleted(lineage_by_id(session, rubric_id))
        for each in identities(session, row):
            if with_key(session, row.project_id, each.key) not in (None, row):
                raise Conflict(f"{quoted(each.name)} has rated again since. Delete the newer answers first.")
            each.deleted_at = None
        stored_choices.recount_raters(session, row.project_id, [row.id])
        activity.note(session, caller, row.project_id, "restored a rater's answers")


def user_key(caller: Caller) -> str:

    return f"user:{user_id(caller)}"


def is_caller(caller: Caller) -> ColumnElement[bool]:
    """Build the condition on `RaterRow` for the raters that a signed-in caller is."""
    own, key = aliased(RaterRow), user_key(caller)
    merged = select(RaterMergerRow.into_id).join(own, own.id == RaterMergerRow.rater_id)
    return (RaterRow.key == key) | RaterRow.id.in_(merged.where(own.key == key))


def key_for(session: Session, project_id: int, name: str) -> str:
    """Return the key of the rater by this name, whether or not there is one yet."""
    return usual_keys(session, project_id, [name_key(name)])[name_key(name)]


def checked_key_for(session: Session, project_id: int, name: str, field: str) -> str:
    """Check a typed name, and return its rater's key."""
    check_text(name, "The rater's name", field, NAME_LENGTH, required=True)
    if not likeness(name):
        raise BadInput("The rater's name has nothing that can be seen. Type it again.", field=field)
    return key_for(session, project_id, name)


def usual_keys(session: Session, project_id: int, keys: Iterable[str]) -> dict[str, str]:
    """Map each key of a name to the key under which the project knows that name.

    Where two raters are stored whose names are alike, each is found by their own spelling.
    """
    query = select(RaterRow.key, RaterRow.deleted_at).filter_by(project_id=project_id)
    query = query.where(RaterRow.key.startswith("name:"))
    stored = session.execute(query.order_by(RaterRow.deleted_at.is_not(None), RaterRow.id)).all()
    present = {key for key, deleted_at in stored if deleted_at is None}
    first = {likeness(key): key for key, _ in reversed(stored)}
    return {
        key: key if key in present else first.setdefault(likeness(key), key)
        for key in dict.fromkeys(keys)
        if key.startswith("name:")
    }


def with_key(session: Session, project_id: int, key: str) -> RaterRow | None:
    """Find the rater whom this key leads to."""
    found = (RaterRow.project_id == project_id, RaterRow.key == key, RaterRow.deleted_at.is_(None))
    row = session.scalar(select(RaterRow).where(*found))
    return row and person(session, row)


def ids_by_key(session: Session, project_id: int) -> dict[str, int]:
    """Map every key to the id of the rater whom it leads to. Several may lead to one rater."""
    return dict(session.execute(_people(project_id).with_only_columns(RaterRow.key, _PERSON_ID)).all())


def called(session: Session, project_id: int, name: str) -> RaterRow | None:
    """Find the rater by this name or, if there is none, a member of this name who has rated."""
    key = key_for(session, project_id, name)
    members = _people(project_id).where(_HAS_NAME, ~RaterRow.key.startswith("name:"))
    found = (
        person(session, row) for row in session.scalars(members).all() if likeness(row.name) == likeness(name)
    )
    return with_key(session, project_id, key) or next(found, None)


def ensure(session: Session, project_id: int, key: str, name: str) -> RaterRow:

    row = with_key(session, project_id, key)
    if row is None:
        row = RaterRow(project_id=project_id, key=key, name=name.strip())
        session.add(row)
        session.flush()
    return row


def add_namesake(session: Session, project_id: int, name: str) -> RaterRow:
    """Add a rater whose name is taken. The second Ana is "Ana (2)", in sheets too."""
    taken = set(map(likeness, session.scalars(select(RaterRow.key).filter_by(project_id=project_id))))
    stem = _NUMBERED.sub("", name.strip())[: NAME_LENGTH - 10]
    names = (f"{stem} ({number})" for number in range(2, len(taken) + 3))
    free = next(numbered for numbered in names if likeness(name_key(numbered)) not in taken)
    return ensure(session, project_id, name_key(free), free)


def add_player(session: Session, project_id: int, key: str) -> RaterRow:
    """Add a player, with the project's next number."""
    players = select(RaterRow.name).filter_by(project_id=project_id).where(RaterRow.key.startswith("player:"))
    numbers = (int(found[1]) for found in map(_PLAYER.fullmatch, session.scalars(players)) if found)
    return ensure(session, project_id, f"player:{key}", f"Player {max(numbers, default=0) + 1}")


def answers_to(session: Session, row: RaterRow, name: str) -> bool:
    """Whether this is one of the rater's names, with or without a namesake's number."""
    names = [each.name for each in identities(session, row)]
    return likeness(name) in {likeness(form) for own in names for form in (own, _NUMBERED.sub("", own))}


def namesake_warnings(session: Session, project_id: int, keys: Collection[str]) -> list[str]:
    """Warn of those of a sheet's raters whose names could be somebody else's."""
    ids, sought = ids_by_key(session, project_id), set(keys)
    others = [
        f"{quoted(row.name)} ({_kind(row.key)})"
        for row, person_id in _with_names(session, project_id)
        if (key := name_key(_NUMBERED.sub("", row.name))) in sought
        and row.key not in sought
        and person_id != ids.get(key)
    ]
    if not others:
        return []
    return [
        f"A name in this sheet is also that of another rater, who counts apart: {listing(others, 4)}. "
        "If the rows are theirs, merge the two under Ratings → Raters."
    ]


def person(session: Session, row: RaterRow) -> RaterRow:
    """Return the rater into whom this one was merged, or else this one."""
    into_id = session.scalar(select(RaterMergerRow.into_id).filter_by(rater_id=row.id))
    return row if into_id is None else session.get_one(RaterRow, into_id)


def identities(session: Session, row: RaterRow) -> list[RaterRow]:
    """List a rater, and those who were merged into them."""
    return [row, *(each for _, each in session.execute(_merged().where(RaterMergerRow.into_id == row.id)))]


def delete_unused(session: Session, project_id: int) -> None:
    """Delete the raters who have no rating, no link and no part in a merger."""
    uses = (RatingRow.rater_id, InvitationRow.rater_id, RaterMergerRow.rater_id, RaterMergerRow.into_id)
    unused = (~exists().where(column == RaterRow.id) for column in uses)
    session.execute(delete_from(RaterRow).where(RaterRow.project_id == project_id, *unused))


def _people(project_id: int) -> Select[RaterRow, int]:
    """The query for the raters who are not deleted, each with the id of the rater who has their ratings."""
    return (
        select(RaterRow, _PERSON_ID)
        .outerjoin(RaterMergerRow, RaterMergerRow.rater_id == RaterRow.id)
        .where(RaterRow.project_id == project_id, RaterRow.deleted_at.is_(None))
        .order_by(RaterRow.id)
    )


def _with_names(session: Session, project_id: int) -> list[tuple[RaterRow, int]]:
    return [(row, person_id) for row, person_id in session.execute(_people(project_id).where(_HAS_NAME))]


def _merged() -> Select[int, RaterRow]:
    query = select(RaterMergerRow.into_id, RaterRow).join(RaterRow, RaterRow.id == RaterMergerRow.rater_id)
    return query.order_by(RaterMergerRow.id)


def _kind(key: str) -> str:
    return _KINDS.get(key.partition(":")[0], "anonymous")
