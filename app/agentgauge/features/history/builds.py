"""A project's variants seen as a line of builds, for its history and its gate."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.matches.samples import opponents
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import IS_BUILD, VariantUpdate, order_of, shown
from agentgauge.features.samples.older import metrics_of
from agentgauge.features.samples.samples import gather_by_id
from agentgauge.features.samples.windows import roster_of
from agentgauge.features.trees import trees
from agentgauge.features.trees.trees import StoredTree
from agentgauge.journal.figures import FIGURES
from agentgauge.journal.samples import PREFIX
from agentgauge.records.samples import Evidence
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database, batches
from agentgauge.store.tables.projects import VariantRow
from agentgauge.wording import listing, quoted


@dataclass(frozen=True, slots=True)
class Build:
    """A variant, seen as one of a line of builds. An `accepted` build's drop is meant, so it counts as good.

    `is_build` is false for a fixed opponent, and for a variant that only stands for a sweep's cell or a parent run.
    It is never the candidate.
    """

    id: int
    name: str
    date: datetime
    commit: str
    note: str
    is_baseline: bool
    accepted: bool
    is_build: bool


@dataclass(frozen=True, slots=True)
class Lineup:
    """Names a project's variants and their marks, which is cheap however many there are.

    `ids` has them all by name, oldest first. `others` are those that are no builds.
    """

    ids: Mapping[str, int]
    pinned: str | None
    accepted: Set[str]
    left_out: Set[str]
    others: Set[str]

    def counted(self, also: Collection[str | None] = ()) -> list[str]:
        """List the variants that are not left out, and `also` these."""
        out = self.left_out - set(also)
        return [name for name in self.ids if name not in out]

    def builds(self, also: Collection[str | None] = ()) -> list[str]:
        """List the builds that are not left out, and `also` these variants."""
        out = (self.left_out | self.others) - set(also)
        return [name for name in self.ids if name not in out]


def lineup_of(db: Database, caller: Caller, project_id: int) -> Lineup:
    row = VariantRow
    marks = row.is_baseline, row.accepted, row.left_out, ~IS_BUILD
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        marked = session.execute(
            shown(project_id).with_only_columns(row.name, *marks).where(or_(*marks))
        ).all()
    pinned, accepted, left_out, others = ({each[0] for each in marked if each[at]} for at in range(1, 5))
    others |= opponents(db, project_id).fixed
    return Lineup(roster_of(db, project_id).ids, min(pinned, default=None), accepted, left_out, others)


def builds_of(
    db: Database, caller: Caller, project_id: int, names: Collection[str] | None = None
) -> list[Build]:
    """Describe these variants, or else all that are not left out, oldest first."""
    row = VariantRow
    query = shown(project_id).with_only_columns(
        row.name, row.id, row.commit, row.note, row.is_baseline, row.accepted, IS_BUILD
    )
    parts = [~row.left_out] if names is None else [row.name.in_(some) for some in batches(names)]
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        found = {own["name"]: own for part in parts for own in session.execute(query.where(part)).mappings()}
        dates = order_of(session, project_id)
    builds = (Build(**found[name], date=date) for name, date in dates.items() if name in found)
    fixed = opponents(db, project_id).fixed
    return [replace(build, is_build=False) if build.name in fixed else build for build in builds]


def is_ordered_by_hand(db: Database, caller: Caller, *, project_id: int) -> bool:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return session.scalars(select(shown(project_id).where(VariantRow.place.is_not(None)).exists())).one()


def mend(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    positions: Mapping[int, int],
    changes: Mapping[int, VariantUpdate],
) -> None:
    """Move builds to `positions`, where 1 is the oldest, and then apply `changes`. Both are by id.

    A pin that is set here holds even if a newer build is accepted with it.
    """
    with db.write(turn=f"order of {project_id}") as session:
        project_for(session, caller, project_id, "write")
        rows = {
            row.id: row for row in variants.in_order(session, project_id, session.scalars(shown(project_id)))
        }
        if unknown := {*positions, *changes} - rows.keys():
            raise NotFound(f"This project has no variant {min(unknown)}. Reload the page.")
        if positions:
            order = _moved(rows, positions)
            _set_places(session, project_id, order)
            moved = listing(quoted(rows[id_].name) for id_ in order if id_ in positions)
            activity.note(session, caller, project_id, f"moved {moved} in the order of builds")
            rows = {id_: rows[id_] for id_ in order}
        for id_ in sorted(filter(changes.__contains__, rows), key=lambda id_: bool(changes[id_].is_baseline)):
            variants.edit(session, caller, rows[id_], changes[id_])


def order_all(db: Database, caller: Caller, *, project_id: int, by_names: bool) -> None:
    """Forget any order set by hand. Unless `by_names`, fix the builds in order of stated date or arrival."""
    by_date = shown(project_id).with_only_columns(VariantRow.id).order_by(None)
    with db.write(turn=f"order of {project_id}") as session:
        project_for(session, caller, project_id, "write")
        order = [] if by_names else list(session.scalars(by_date.order_by(VariantRow.date, VariantRow.id)))
        _set_places(session, project_id, order)
        activity.note(
            session, caller, project_id, f"ordered the builds by {'names' if by_names else 'arrival'}"
        )


def _moved(rows: Mapping[int, VariantRow], positions: Mapping[int, int]) -> list[int]:
    order, taken = [id_ for id_ in rows if id_ not in positions], dict[int, str]()
    for id_ in sorted(positions, key=positions.__getitem__):
        name, position = quoted(rows[id_].name), positions[id_]
        if not 1 <= position <= len(rows):
            raise BadInput(f"The position of {name} must be from 1 to {len(rows):,}, not {position:,}.")
        if taken.setdefault(position, name) != name:
            raise BadInput(f"{taken[position]} and {name} cannot both move to position {position:,}.")
        order.insert(position - 1, id_)
    return order


def _set_places(session: Session, project_id: int, order: list[int]) -> None:
    session.execute(update(VariantRow).where(VariantRow.project_id == project_id).values(place=None))
    if order:
        session.execute(update(VariantRow), [{"id": id_, "place": place} for place, id_ in enumerate(order)])


def evidence_of(
    db: Database, caller: Caller, project_id: int, tree: Tree, builds: Mapping[int, str], *, of_many: bool
) -> Evidence:
    """Gather some builds' evidence for a tree. The caller has been checked.

    Where they are a few `of_many`, a journal's figure that none of them has counts 0, since older builds may have it.
    """
    evidence = gather_by_id(db, caller, project_id, tree.metrics, builds)
    absent = tree.metrics - {sample.metric.name for sample in evidence.samples}
    if figures := of_many and absent & {PREFIX + key for key in FIGURES}:
        zeros = gather_by_id(db, caller, project_id, figures, builds, is_part=True).samples
        return replace(evidence, samples=[*evidence.samples, *zeros])
    return evidence


def names_to_suggest(
    db: Database, caller: Caller, project_id: int, tree: Tree, evidence: Evidence
) -> list[str]:
    """List the project's metrics if the evidence lacks one of the tree's, which may be mistyped."""
    if tree.metrics <= {sample.metric.name for sample in evidence.samples}:
        return []
    return metrics_of(db, caller, project_id=project_id).names


def tree_of(db: Database, caller: Caller, project_id: int, tree_id: int | None) -> StoredTree:
    stored = trees.of_project(db, caller, project_id=project_id, tree_id=tree_id)
    if stored is None:
        raise BadInput(
            "This project has no tree to score its builds with. Add one under Trees.", field="tree"
        )
    return stored
