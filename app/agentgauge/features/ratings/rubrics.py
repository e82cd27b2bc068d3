"""Keeps a project's rubrics with their versions, and the traits of its game.

Every change adds a version, and no version is ever altered.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, Conflict, NotFound
from agentgauge.rating.checks import checked
from agentgauge.rating.library import BUILT_IN
from agentgauge.rating.rubric import Rubric, Traits
from agentgauge.store.database import Database
from agentgauge.store.lengths import check_revision
from agentgauge.store.tables.ratings import RubricRow, RubricVersionRow, TraitsRow
from agentgauge.wording import listing, quoted


@dataclass(frozen=True, slots=True)
class RubricVersion:
    """One version of a rubric. A built-in rubric that the project has not used yet has no `created_at`.

    Deleting a rubric adds a version too, which is marked `deleted`.
    """

    version: int
    rubric: Rubric
    author: str = "AgentGauge"
    created_at: datetime | None = None
    deleted: bool = False


@dataclass(frozen=True, slots=True)
class RubricVersions:
    """Every version of one rubric, oldest first. `id` is None while it has no row."""

    id: int | None
    versions: tuple[RubricVersion, ...]

    @property
    def newest(self) -> RubricVersion:
        return self.versions[-1]

    def at(self, version: int | None) -> RubricVersion:
        if version is None:
            return self.newest
        if not 1 <= version <= len(self.versions):
            name, newest = quoted(self.newest.rubric.name), self.newest.version
            raise NotFound(f"The rubric {name} has no version {version}. Its newest is {newest}.")
        return self.versions[version - 1]


def list_rubrics(
    db: Database, caller: Caller, *, project_id: int, deleted: bool = False
) -> list[RubricVersion]:
    """List the newest version of each: the built-in ones, then the project's own. Or those that are `deleted`."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return newest_of_each(session, project_id, deleted=deleted)


def get(db: Database, caller: Caller, *, project_id: int, key: str) -> RubricVersions:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return lineage_of(session, project_id, key)


def create(db: Database, caller: Caller, *, project_id: int, rubric: Rubric) -> RubricVersion:
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        return add(session, caller, project_id, rubric).newest


def change(
    db: Database, caller: Caller, *, project_id: int, key: str, rubric: Rubric, seen: int | None = None
) -> RubricVersion:
    """Save a rubric as its next version.

    `seen` is the version that was edited. A rubric that is just as it was adds no version.
    """
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if rubric.key not in ("", key):
            raise BadInput(f"Trees know this rubric as {quoted(key)}, so its key cannot change.", field="key")
        return revise(
            session, caller, in_use(session, project_id, key), rubric.model_copy(update={"key": key}), seen
        )


def set_weights(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    key: str,
    game_type: str | None = None,
    weights: Mapping[str, float] | None = None,
    seen: int | None = None,
) -> RubricVersion:
    """Start from a game type's weights, if one is given, and then set those in `weights`."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        lineage = in_use(session, project_id, key)
        rubric = lineage.newest.rubric
        rubric = (rubric.for_game_type(game_type) if game_type else rubric).with_weights(weights or {})
        return revise(session, caller, lineage, rubric, seen)


def newest_of_each(session: Session, project_id: int, *, deleted: bool = False) -> list[RubricVersion]:
    """Return the newest version of each rubric that is in use, or of each that is `deleted`."""
    newest = (lineage_of(session, project_id, key).newest for key in _keys(session, project_id))
    return [version for version in newest if version.deleted == deleted]


def lineage_of(session: Session, project_id: int, key: str) -> RubricVersions:
    """Return every version of the rubric with this key."""
    row = session.scalar(select(RubricRow).where(RubricRow.project_id == project_id, RubricRow.key == key))
    if row is not None:
        return lineage_by_id(session, row.id)
    if key in BUILT_IN:
        return RubricVersions(None, (RubricVersion(1, BUILT_IN[key]),))
    known = listing(map(quoted, _keys(session, project_id)))
    raise NotFound(f"This project has no rubric {quoted(key)}. It has {known}.", field="rubric")


def lineage_by_id(session: Session, rubric_id: int) -> RubricVersions:
    query = select(RubricVersionRow).where(RubricVersionRow.rubric_id == rubric_id)
    return RubricVersions(
        rubric_id, tuple(map(_view, session.scalars(query.order_by(RubricVersionRow.version))))
    )


def in_use(session: Session, project_id: int, key: str) -> RubricVersions:
    """Return the rubric, giving it a row if it has none. A later release then cannot change it under its ratings."""
    lineage = lineage_of(session, project_id, key)
    check_not_deleted(lineage)
    if lineage.id is not None:
        return lineage
    return _insert(session, project_id, lineage.newest.rubric, lineage.newest.author)


def check_not_deleted(lineage: RubricVersions) -> None:
    """Refuse a deleted rubric, on which no rating or invitation may come to rest."""
    if lineage.newest.deleted:
        name = quoted(lineage.newest.rubric.name)
        raise Conflict(f"The rubric {name} is deleted. Restore it under Ratings → Rubrics.", field="rubric")


def add(session: Session, caller: Caller, project_id: int, rubric: Rubric) -> RubricVersions:

    rubric = checked(rubric)
    check_key_is_free(session, project_id, rubric.key)
    activity.note(session, caller, project_id, f"made the rubric {quoted(rubric.name)}")
    return _insert(session, project_id, rubric, caller.name)


def revise(
    session: Session, caller: Caller, lineage: RubricVersions, rubric: Rubric, seen: int | None
) -> RubricVersion:
    """Add the next version of a rubric that is `in_use`."""
    newest = lineage.newest
    check_revision(seen, newest.version, f"the rubric {quoted(newest.rubric.name)}")
    if newest.rubric.game_type and newest.rubric.weights.keys() - rubric.weights.keys():
        # Two game types may differ only in a criterion that is now removed.
        rubric = rubric.preferring(newest.rubric.game_type.key)
    rubric = checked(rubric, retired={c.key for past in lineage.versions for c in past.rubric.criteria})
    if rubric == newest.rubric:
        return newest
    row = session.get_one(RubricRow, lineage.id)
    activity.note(
        session,
        caller,
        row.project_id,
        f"saved version {row.version + 1} of the rubric {quoted(rubric.name)}",
    )
    return append(session, row, rubric, caller.name)


def check_key_is_free(session: Session, project_id: int, key: str) -> None:
    if any(stored.rubric.key == key for stored in newest_of_each(session, project_id)):
        message = f"This project already has a rubric with the key {quoted(key)}. Choose another name."
        raise Conflict(message, field="name")


def append(
    session: Session, row: RubricRow, rubric: Rubric, author: str, *, deleted: bool = False
) -> RubricVersion:

    row.version += 1
    document = rubric.model_dump(mode="json")
    stored = RubricVersionRow(
        rubric_id=row.id, version=row.version, document=document, author=author, deleted=deleted
    )
    session.add(stored)
    session.flush()
    return _view(stored)


def _insert(session: Session, project_id: int, rubric: Rubric, author: str) -> RubricVersions:
    """Store a rubric's first version. A rubric that takes the key of a deleted one carries on its versions."""
    place = {"project_id": project_id, "key": rubric.key}
    row = session.scalar(select(RubricRow).filter_by(**place)) or RubricRow(version=0, **place)
    session.add(row)
    session.flush()
    append(session, row, rubric, author)
    return lineage_by_id(session, row.id)


def _view(row: RubricVersionRow) -> RubricVersion:
    return RubricVersion(
        row.version, Rubric.model_validate(row.document), row.author, row.created_at, row.deleted
    )


def _keys(session: Session, project_id: int) -> list[str]:
    own = select(RubricRow.key).where(RubricRow.project_id == project_id).order_by(RubricRow.id)
    return list(dict.fromkeys([*BUILT_IN, *session.scalars(own)]))


@dataclass(frozen=True, slots=True)
class StoredTraits:
    traits: Traits
    revision: int


def get_traits(db: Database, caller: Caller, *, project_id: int) -> StoredTraits:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return traits_of(session, project_id)


def put_traits(
    db: Database, caller: Caller, *, project_id: int, traits: Traits, revision: int | None = None
) -> StoredTraits:
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        current = traits_of(session, project_id).revision
        check_revision(revision, current, "the game's traits")
        session.merge(TraitsRow(project_id=project_id, revision=current + 1, **dict(traits)))
        activity.note(session, caller, project_id, "changed the game's traits")
        return StoredTraits(traits, current + 1)


def traits_of(session: Session, project_id: int) -> StoredTraits:
    """Load a project's traits, without checking access."""
    row = session.get(TraitsRow, project_id)
    if row is None:
        return StoredTraits(Traits(), 0)
    return StoredTraits(Traits.model_validate(row, from_attributes=True), row.revision)
