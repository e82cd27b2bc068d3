"""The one rule for which builds a view takes by default: all of a small project's, and a long project's newest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import NotFound
from agentgauge.features.runs.variants import in_order, shown
from agentgauge.store.database import Database, batches
from agentgauge.store.nesting import HOLDS_NO_ATTEMPT
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import NestingRow, RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.wording import listing, quoted

# A window takes builds until it holds this many values, but never fewer or more builds than these.
WINDOW_VALUES = 50_000
FEWEST_BUILDS = 50
MOST_BUILDS = 500

_VALUES_IN_A_JOURNAL = 20
_COUNTED_AT_ONCE = 50
# Only nested runs can be no attempts, and this is asked just once.
_ANY_NESTED = select(NestingRow.run_id).correlate(None).exists()


@dataclass(frozen=True, slots=True)
class Roster:
    """A project's variants. `ids` has them all by name, in the order of builds, and `counted` those in verdicts."""

    ids: dict[str, int]
    counted: tuple[str, ...]

    def named(self, names: Collection[str], field: str = "variant") -> dict[int, str]:
        """Return these variants by id, in the order of builds. An unknown name is refused."""
        wanted = set(names)
        if missing := wanted - self.ids.keys():
            choices = listing(map(quoted, self.ids), most=20) or "none"
            raise NotFound(
                f"This project has no variant {quoted(min(missing))}. It has {choices}.", field=field
            )
        return {id_: name for name, id_ in self.ids.items() if name in wanted}


@dataclass(frozen=True, slots=True)
class BuildWindow:
    """The `names` of the builds that a view takes, and those of the `older` and `newer` ones. All are oldest first."""

    names: tuple[str, ...]
    older: tuple[str, ...] = ()
    newer: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return len(self.older) + len(self.names) + len(self.newer)

    @property
    def is_whole(self) -> bool:
        return not (self.older or self.newer)

    @property
    def before_for_older(self) -> str | None:
        """The `before` of the window that precedes this one, if there is one."""
        return self.names[0] if self.older else None

    @property
    def before_for_newer(self) -> str | None:
        """The `before` of the window that follows this one. It is None where that is the newest."""
        step = max(len(self.names), FEWEST_BUILDS)
        return self.newer[step] if step < len(self.newer) else None

    @property
    def words(self) -> str:
        """Say what it covers, as "the newest 50 of 3,650 builds"."""
        if not self.newer:
            return f"the newest {len(self.names):,} of {self.total:,} builds"
        return f"the {len(self.names):,} of {self.total:,} builds that come just before {self.newer[0]}"


def window_of(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    before: str | None = None,
    among: Collection[str] | None = None,
) -> BuildWindow:
    """Find the newest builds, or those just `before` one, `among` these or else among all that count.

    A project of up to two windows is taken whole.
    """
    with db.read() as session:
        project_for(session, caller, project_id, "read")
    return window_in(db, roster_of(db, project_id), before=before, among=among)


def window_in(
    db: Database, roster: Roster, *, before: str | None = None, among: Collection[str] | None = None
) -> BuildWindow:
    names = roster.counted if among is None else tuple(roster.named(among).values())
    end = len(names)
    if before is not None:
        roster.named([before], "before")
        places = {name: place for place, name in enumerate(roster.ids)}
        end = sum(places[name] < places[before] for name in names)
    size = (
        end if end <= FEWEST_BUILDS else _size(db, [roster.ids[n] for n in names[:end][::-1][:MOST_BUILDS]])
    )
    start = 0 if before is None and end <= 2 * size else end - size
    return BuildWindow(names[start:end], names[:start], names[end:])


def roster_of(db: Database, project_id: int) -> Roster:
    """List a project's variants, for services that have checked the caller."""
    columns = (VariantRow.id, VariantRow.name, VariantRow.left_out | (_ANY_NESTED & HOLDS_NO_ATTEMPT))
    with db.read() as session:
        known = in_order(session, project_id, session.execute(shown(project_id).with_only_columns(*columns)))
    return Roster({name: id_ for id_, name, _ in known}, tuple(name for _, name, out in known if not out))


def values_in(session: Session, variant_ids: Sequence[int]) -> list[int]:
    """Count each variant's values: one for each run and series, and a few for each journal."""
    series = select(func.count()).where(SeriesRow.run_id == RunRow.id).scalar_subquery()
    journals = select(func.count()).where(JournalRow.run_id == RunRow.id).scalar_subquery()
    query = select(RunRow.variant_id, func.sum(1 + series + _VALUES_IN_A_JOURNAL * journals))
    query = query.where(~RunRow.hidden).group_by(RunRow.variant_id)
    found = {
        id_: int(values)
        for ids in batches(variant_ids)
        for id_, values in session.execute(query.where(RunRow.variant_id.in_(ids)))
    }
    return [found.get(id_, 0) for id_ in variant_ids]


def _size(db: Database, newest_first: Sequence[int]) -> int:
    size = held = 0
    with db.read() as session:
        for ids in batches(newest_first, _COUNTED_AT_ONCE):
            for values in values_in(session, ids):
                size, held = size + 1, held + values
                if size >= FEWEST_BUILDS and held >= WINDOW_VALUES:
                    return size
    return size
