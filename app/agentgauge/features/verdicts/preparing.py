"""Works out builds' summaries and gates older builds in the background, so that no page has to."""

import logging
from collections.abc import Generator, Hashable, Iterator
from dataclasses import dataclass, field
from math import inf

from sqlalchemy import func, select

from agentgauge.access import credentials
from agentgauge.errors import Refusal
from agentgauge.features.history import gates
from agentgauge.features.samples.windows import roster_of
from agentgauge.features.summaries import shelves
from agentgauge.features.summaries.shelves import Shelf
from agentgauge.features.summaries.wishes import Wishes
from agentgauge.features.trees import trees
from agentgauge.scoring.summaries.summary import definitions
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.store.stamps import matches_stamp, variant_stamps
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.stamps import StampRow

# After this many builds a project is looked at afresh, and the others have their turn.
BUILDS_A_ROUND = 100
STRETCHES_A_ROUND = 10

log = logging.getLogger(__name__)


@dataclass
class _Spell:
    """A project that has work left: its stamps at the last look, and the summaries that were made or tried since."""

    seen: dict[int, str] | None = None
    tried: dict[tuple[str, int], str] = field(default_factory=dict)
    ungated: float = inf


@dataclass
class Preparer:
    """Goes through the projects in rounds. It sums up a build once that has stayed the same for a round."""

    db: Database
    wishes: Wishes
    _marks: dict[int, Hashable] = field(default_factory=dict)
    _spells: dict[int, _Spell] = field(default_factory=dict)

    def round(self) -> Iterator[None]:
        """Yield after each small step of work. Where nothing has changed, a round is one query."""
        query = select(ProjectRow.id, func.sum(StampRow.token)).group_by(ProjectRow.id)
        query = query.outerjoin(StampRow, StampRow.project_id == ProjectRow.id)
        with self.db.read() as session:
            marks = dict(
                session.execute(query.where(ProjectRow.deleted_at.is_(None), ~ProjectRow.hidden)).all()
            )
        waiting = self.wishes.take_waiting()
        self._spells = {
            id_: self._spells.get(id_) or _Spell()
            for id_, mark in marks.items()
            if id_ in self._spells or id_ in waiting or self._marks.get(id_, ()) != mark
        }
        self._marks = dict(marks)
        for project_id, spell in list(self._spells.items()):
            is_left = False
            try:
                is_left = yield from self._prepare(project_id, spell)
            except Refusal as fault:
                log.warning("The builds of project %d could not be summed up: %s", project_id, fault)
            finally:
                if not is_left:
                    del self._spells[project_id]

    def _prepare(self, project_id: int, spell: _Spell) -> Generator[None, None, bool]:
        """Do a round's work on a project, and return whether more is left."""
        db, seen, matches = self.db, spell.seen, matches_stamp(self.db, project_id)
        stamps = {id_: stamp + matches for id_, stamp in variant_stamps(db, project_id).items()}
        spell.seen, spell.ungated = stamps, spell.ungated if stamps == seen else inf
        if seen is None:
            return True
        caller = credentials.administrator(db)
        listed = trees.list_trees(db, caller, project_id=project_id, window=Window()).items
        own = (Shelf(project_id, definitions(trees.get(db, caller, tree_id=it.id).tree)) for it in listed)
        used = list(dict.fromkeys([*own, *self.wishes.shelves(project_id)]))
        roster, going = roster_of(db, project_id), shelves.under_way(db, project_id)
        newest_first = (roster.ids[name] for name in reversed(roster.counted))
        wanted = [id_ for id_ in newest_first if id_ in stamps and id_ not in going]
        lacking = [
            (shelf, id_)
            for shelf in used
            for id_ in shelves.lacking(db, shelf, shelves.stamps_of(db, shelf, wanted))
            if spell.tried.get((shelf.key, id_)) != stamps[id_]
        ]
        for shelf, id_ in [(it, id_) for it, id_ in lacking if seen.get(id_) == stamps[id_]][:BUILDS_A_ROUND]:
            spell.tried[shelf.key, id_] = stamps[id_]
            shelves.make(db, caller, shelf, id_)
            yield
        while shelves.drop_unused(db, project_id, used):
            yield
        return bool(lacking) or (yield from self._gate(project_id, spell))

    def _gate(self, project_id: int, spell: _Spell) -> Generator[None, None, bool]:
        """Gate older builds in turn, and return whether more are left. It stops where its results are not kept."""
        caller = credentials.administrator(self.db)
        for _ in range(STRETCHES_A_ROUND):
            left = gates.catch_up(self.db, caller, project_id=project_id)
            if not 0 < left < spell.ungated:
                return False
            spell.ungated = left
            yield
        return True
