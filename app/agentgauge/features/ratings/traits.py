"""The traits of a project's game."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.rating.traits import Traits
from agentgauge.store.checks import check_revision
from agentgauge.store.database import Database
from agentgauge.store.tables.ratings import TraitsRow


@dataclass(frozen=True, slots=True)
class StoredTraits:
    traits: Traits
    revision: int


def get(db: Database, caller: Caller, *, project_id: int) -> StoredTraits:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return traits_of(session, project_id)


def put(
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
