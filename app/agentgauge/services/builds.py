"""A project's variants seen as a line of builds, for its history and its gate."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import or_

from agentgauge.errors import BadInput
from agentgauge.services import trees
from agentgauge.services.access import Caller, project_for
from agentgauge.services.trees import StoredTree
from agentgauge.services.variants import IS_BUILD, shown
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import VariantRow


@dataclass(frozen=True, slots=True)
class Build:
    """An `accepted` build's drop is meant, so it counts as good.

    `is_build` is false for a variant that only stands for a sweep's cell, which is never the candidate.
    """

    id: int
    name: str
    date: datetime
    commit: str
    note: str
    is_baseline: bool
    accepted: bool
    is_build: bool


def builds_of(
    db: Database, caller: Caller, project_id: int, also: Collection[str | None] = ()
) -> list[Build]:
    """Oldest first. Of the variants that are left out, only those that `also` names."""
    row = VariantRow
    query = (
        shown(project_id)
        .with_only_columns(
            row.id, row.name, row.date, row.commit, row.note, row.is_baseline, row.accepted, IS_BUILD
        )
        .where(or_(~row.left_out, row.name.in_([name for name in also if name is not None])))
    )
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return [Build(**values) for values in session.execute(query).mappings()]


def tree_of(db: Database, caller: Caller, project_id: int, tree_id: int | None) -> StoredTree:
    stored = trees.of_project(db, caller, project_id=project_id, tree_id=tree_id)
    if stored is None:
        raise BadInput(
            "This project has no tree to score its builds with. Add one under Trees.", field="tree"
        )
    return stored
