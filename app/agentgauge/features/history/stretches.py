"""Keeps the results of the gate's stretches of builds, for services that have checked the caller."""

from collections.abc import Mapping
from contextlib import suppress

from sqlalchemy import delete, func, select

from agentgauge.errors import Unavailable
from agentgauge.scoring.gates.lines import StretchResult
from agentgauge.store.database import Database
from agentgauge.store.tables.gates import GateResultRow
from agentgauge.store.tables.projects import ProjectRow

# A project keeps the results of this many trees and options: those that were last added to.
MOST_QUESTIONS = 16


def load(db: Database, project_id: int, question: str, ids: Mapping[str, int]) -> dict[str, StretchResult]:
    """Return the kept results by each stretch's first build. `ids` has the builds' ids by name."""
    row, names = GateResultRow, {id_: name for name, id_ in ids.items()}
    query = select(row.first, row.key, row.good, row.passed).filter_by(
        project_id=project_id, question=question
    )
    with db.read() as session:
        return {
            names[first]: StretchResult(key, None if good is None else names[good], passed)
            for first, key, good, passed in session.execute(query)
            if first in names and (good is None or good in names)
        }


def keep(
    db: Database, project_id: int, question: str, ids: Mapping[str, int], first: str, result: StretchResult
) -> None:
    """Keep a result in place of the stretch's earlier one. A full disk only makes the next gate slower."""
    row, good = GateResultRow, None if result.good is None else ids[result.good]
    place = {"project_id": project_id, "question": question, "first": ids[first]}
    questions = select(row.question).filter_by(project_id=project_id).group_by(row.question)
    with suppress(Unavailable), db.write(turn=f"gate results of {project_id}") as session:
        # The project may have been purged meanwhile.
        if session.get(ProjectRow, project_id, with_for_update={"read": True, "key_share": True}) is None:
            return
        session.execute(delete(row).filter_by(**place))
        session.add(row(**place, key=result.key, good=good, passed=dict(result.passed)))
        if old := session.scalars(questions.order_by(func.max(row.id).desc()).offset(MOST_QUESTIONS)).all():
            session.execute(delete(row).where(row.project_id == project_id, row.question.in_(old)))
