"""Making a dashboard together with its pins, and perhaps a link: all of it, or none."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, check_role
from agentgauge.features.dashboards import boards, links, pins
from agentgauge.features.dashboards.boards import Dashboard
from agentgauge.features.dashboards.links import DashboardLink
from agentgauge.features.dashboards.pins import NewPin
from agentgauge.store.database import Database
from agentgauge.store.tables.dashboards import DashboardRow, PinRow


@dataclass(frozen=True, slots=True)
class SharedDashboard:
    """A new dashboard with its link, whose `secret` cannot be read again."""

    dashboard: Dashboard
    link: DashboardLink
    secret: str


def compose(db: Database, caller: Caller, *, project_id: int, name: str, new: Sequence[NewPin]) -> Dashboard:
    check_role(db, caller, project_id=project_id)
    rows = _prepared(db, caller, project_id, name, new)
    with db.write() as session:
        return boards.view(session, _insert(session, caller, project_id, name, rows))


def share(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    name: str,
    new: Sequence[NewPin],
    label: str = "",
    days: int | None = None,
) -> SharedDashboard:
    check_role(db, caller, project_id=project_id)
    links.check_terms(label, days)
    rows = _prepared(db, caller, project_id, name, new)
    with db.write() as session:
        board = _insert(session, caller, project_id, name, rows)
        link, secret = links.insert(session, caller, board, label, days)
        return SharedDashboard(boards.view(session, board), link, secret)


def _prepared(
    db: Database, caller: Caller, project_id: int, name: str, new: Sequence[NewPin]
) -> list[PinRow]:
    """Prepare the pins. That may save a verdict, so a bad name is refused first."""
    boards.checked_board_name(name)
    return [pins.prepare(db, caller, project_id, each) for each in new]


def _insert(session: Session, caller: Caller, project_id: int, name: str, rows: list[PinRow]) -> DashboardRow:
    board = boards.insert(session, caller, project_id, name)
    for row in rows:
        pins.insert(session, caller, board, row)
    return board
