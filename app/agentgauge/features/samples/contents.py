"""What a project holds: which of the product's parts it uses, and each variant's evidence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Integer, Select, bindparam, func, literal, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for
from agentgauge.features.ratings.stored import counting
from agentgauge.store.blocks import by_blocks
from agentgauge.store.database import Database
from agentgauge.store.memo import remembered
from agentgauge.store.stamps import project_stamp
from agentgauge.store.tables.dashboards import DashboardRow
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.matches import MatchChunkRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.ratings import RatingRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.store.tables.sweeps import AttachedCellRow, SweepRow
from agentgauge.store.tables.trees import TreeRow


@dataclass(frozen=True, slots=True)
class EvidenceCounts:
    """How much evidence of each kind a variant has."""

    runs: int
    journals: int
    ratings: int
    cells: int

    @property
    def any(self) -> bool:
        return bool(self.runs or self.ratings or self.cells)


def parts_in_use(db: Database, caller: Caller, *, project_id: int) -> frozenset[str]:
    """List the sections of a project's menu that have anything to show."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        found = session.execute(_signs_of_use(), {"project": project_id}).mappings().one()
    # To find that no run has a journal, or that none has a series, takes a look at them all.
    held = remembered(
        db,
        ("held by runs", project_id),
        lambda: by_blocks(db, project_id, _held_by_runs),
        stamp=lambda: project_stamp(db, project_id),
        heavy=False,
    )
    return frozenset(part for part, used in found.items() if used).union(*held)


def _held_by_runs(session: Session, variant_ids: Sequence[int]) -> set[str]:
    runs = select(RunRow.id).where(RunRow.variant_id.in_(variant_ids), ~RunRow.hidden)
    has_series, has_journal = session.execute(
        select(runs.join(SeriesRow).exists(), runs.join(JournalRow).exists())
    ).one()
    return {part for part, used in (("metrics", has_series), ("journals", has_journal)) if used}


def holdings(
    db: Database, caller: Caller, *, project_id: int, variant_ids: Collection[int]
) -> dict[int, EvidenceCounts]:
    chosen = VariantRow.project_id == project_id, VariantRow.id.in_(variant_ids)
    runs = select(RunRow.variant_id, func.count()).join(VariantRow).where(*chosen, ~RunRow.hidden)
    runs = runs.group_by(RunRow.variant_id)
    queries: list[Select[*tuple[Any, ...]]] = [
        runs,
        runs.join(JournalRow, JournalRow.run_id == RunRow.id),
        counting(*chosen)
        .with_only_columns(RatingRow.variant_id, func.count())
        .group_by(RatingRow.variant_id),
        select(AttachedCellRow.variant_id, literal(1)).where(AttachedCellRow.project_id == project_id),
    ]
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        counts = [dict(session.execute(query).all()) for query in queries]
    return {id_: EvidenceCounts(*(count.get(id_, 0) for count in counts)) for id_ in variant_ids}


@cache
def _signs_of_use() -> Select[*tuple[Any, ...]]:
    """Build the query of `parts_in_use` once. Every page runs it, and building it takes longer than running it."""
    project_id = bindparam("project", type_=Integer)
    runs = select(RunRow.id).where(RunRow.project_id == project_id, ~RunRow.hidden)
    variants = select(VariantRow.id).where(VariantRow.project_id == project_id, ~VariantRow.hidden)
    signs = {
        "history": variants.where(VariantRow.is_baseline | (VariantRow.commit != "")),
        "ratings": counting(RatingRow.project_id == project_id),
        "matches": select(MatchChunkRow.id).where(
            MatchChunkRow.project_id == project_id, ~MatchChunkRow.hidden
        ),
        "sweeps": select(SweepRow.id).where(SweepRow.project_id == project_id, SweepRow.deleted_at.is_(None)),
        "dashboards": select(DashboardRow.id).filter_by(project_id=project_id, deleted_at=None),
        "trees": select(TreeRow.id).where(TreeRow.project_id == project_id, TreeRow.deleted_at.is_(None)),
        "runs": runs,
    }
    return select(*(query.exists().label(part) for part, query in signs.items()))
