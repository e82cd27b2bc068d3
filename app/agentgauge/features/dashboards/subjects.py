"""What a pin shows, stored by id so that it outlasts renames and never passes to anything else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from agentgauge.access.roles import Caller, project_for
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import VariantRow
from agentgauge.store.tables.ratings import RubricRow

# The tables whose rows a view's parameters give by name.
_NAMES = {
    "variants": select(VariantRow.name, VariantRow.id).where(~VariantRow.hidden),
    "rubrics": select(RubricRow.key, RubricRow.id),
}


@dataclass(frozen=True, slots=True)
class PinSubject:
    """A view's name, its parameters, and the id of one of its charts or None for its verdict.

    A parameter that refers to something is stored under that thing's table, as in
    `{"metric": "speed", "tree": {"trees": 3}, "variant": {"variants": [5, 8]}}`.
    """

    view: str
    parameters: dict[str, Any]
    chart: str | None = None


def ids_by_name(db: Database, caller: Caller, *, project_id: int, table: str) -> Mapping[str, int] | None:
    """The ids of the project's rows by their names, or None for a table whose rows parameters give by id."""
    if table not in _NAMES:
        return None
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return dict(session.execute(_NAMES[table].filter_by(project_id=project_id)).all())


def renumbered(parameters: Mapping[str, Any], new_id: Callable[[str, int], int]) -> dict[str, Any]:
    """Stored parameters with each row's id replaced. A node's id holds within its tree, and stays."""

    def follow(table: str, ids: Any) -> Any:
        if table == "nodes":
            return ids
        return [new_id(table, id_) for id_ in ids] if isinstance(ids, list) else new_id(table, ids)

    return {
        key: {table: follow(table, ids) for table, ids in value.items()} if isinstance(value, dict) else value
        for key, value in parameters.items()
    }
