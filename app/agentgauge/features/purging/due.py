"""Which of a project's deleted things are due to be purged. What a live thing still needs never is."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, SQLColumnExpression, exists, select
from sqlalchemy.orm import Session

from agentgauge.formats.ratings.sheets import ANONYMOUS
from agentgauge.store.tables.dashboards import CommentRow, DashboardRow, PinRow
from agentgauge.store.tables.imports import ImportRow
from agentgauge.store.tables.ratings import RaterRow, RatingRow, RatingSheetRow, RubricRow, RubricVersionRow
from agentgauge.store.tables.sweeps import SweepRow
from agentgauge.store.tables.trees import SavedVerdictRow, TreeRow

_Deletable = CommentRow | DashboardRow | PinRow | RaterRow | RatingRow | SweepRow | TreeRow


@dataclass(frozen=True, slots=True)
class PurgeScope:
    """What a project had deleted `before` a moment or, in a purge by hand, at any time."""

    project_id: int
    before: datetime | None = None

    def reaches(self, deleted_at: SQLColumnExpression[datetime | None]) -> ColumnElement[bool]:
        deleted = deleted_at.is_not(None)
        return deleted if self.before is None else deleted & (deleted_at <= self.before)

    def picks(self, table: type[_Deletable]) -> ColumnElement[bool]:
        return (table.project_id == self.project_id) & self.reaches(table.deleted_at)


@dataclass(frozen=True, slots=True)
class PurgeKind:
    noun: str
    table: type[_Deletable | RubricRow | ImportRow]
    condition: Callable[[Session, PurgeScope], ColumnElement[bool]]

    def due(self, session: Session, scope: PurgeScope, limit: int | None = None) -> list[int]:
        return list(session.scalars(select(self.table.id).where(self.condition(session, scope)).limit(limit)))


def _plain(noun: str, table: type[_Deletable]) -> PurgeKind:
    return PurgeKind(noun, table, lambda _, scope: scope.picks(table))


def _trees(_session: Session, scope: PurgeScope) -> ColumnElement[bool]:
    """Pick the deleted trees that nothing needs.

    A saved verdict is part of its tree, and a pin goes on showing a deleted tree's verdict.
    """
    staying = (PinRow.project_id == scope.project_id, ~scope.picks(PinRow), ~scope.picks(DashboardRow))
    pinned = PinRow.parameters["tree", "trees"].as_integer() == TreeRow.id
    return (
        scope.picks(TreeRow)
        & ~exists().where(PinRow.dashboard_id == DashboardRow.id, *staying, pinned)
        & ~exists().where(SavedVerdictRow.tree_id == TreeRow.id)
    )


def _ratings(_session: Session, scope: PurgeScope) -> ColumnElement[bool]:
    """Pick the deleted ratings, and those of deleted raters.

    A later export's anonymous rows are known only by their ratings, so a deleted one's stay as a name does.
    """
    raters = select(RaterRow.id).where(scope.picks(RaterRow))
    if scope.before is not None:
        raters = raters.where(~RaterRow.key.startswith(ANONYMOUS))
    return scope.picks(RatingRow) | RatingRow.rater_id.in_(raters)


def _raters(_session: Session, scope: PurgeScope) -> ColumnElement[bool]:
    """Pick the deleted raters.

    A deleted rater's name keeps their rows out of a survey's later exports, so only a person may erase it.
    """
    if scope.before is None:
        return scope.picks(RaterRow)
    return scope.picks(RaterRow) & ~exists().where(RatingSheetRow.project_id == scope.project_id)


def _rubrics(session: Session, scope: PurgeScope) -> ColumnElement[bool]:
    """Pick the deleted rubrics. A rubric stays while a deleted rating under it can be restored."""
    version = RubricVersionRow
    is_newest = (version.rubric_id == RubricRow.id, version.version == RubricRow.version)
    deleted = exists().where(*is_newest, version.deleted, scope.reaches(version.created_at))
    rated = (
        RatingRow.rubric_id == RubricRow.id,
        RatingRow.submitted_at.is_not(None),
        ~_ratings(session, scope),
    )
    return (RubricRow.project_id == scope.project_id) & deleted & ~exists().where(*rated)


def _imports(_session: Session, scope: PurgeScope) -> ColumnElement[bool]:
    own = (ImportRow.project_id == scope.project_id) & (ImportRow.stage == "undone") & ~ImportRow.hidden
    return own if scope.before is None else own & scope.reaches(ImportRow.undone_at)


# In the order in which they are purged.
KINDS = (
    _plain("comment", CommentRow),
    _plain("pin", PinRow),
    _plain("dashboard", DashboardRow),
    PurgeKind("tree", TreeRow, _trees),
    _plain("sweep", SweepRow),
    PurgeKind("rating", RatingRow, _ratings),
    PurgeKind("rater", RaterRow, _raters),
    PurgeKind("rubric", RubricRow, _rubrics),
    PurgeKind("import", ImportRow, _imports),
)
