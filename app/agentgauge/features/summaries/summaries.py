"""Loads many builds' summaries side by side, and sees to those that are missing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agentgauge.access.roles import Caller, project_for
from agentgauge.features.matches.samples import unseen_metrics
from agentgauge.features.samples.windows import Roster, roster_of
from agentgauge.features.summaries import shelves
from agentgauge.features.summaries.shelves import Shelf
from agentgauge.features.summaries.wishes import wishes_of
from agentgauge.records.grouping import grouped
from agentgauge.scoring.summaries.panorama import Panorama
from agentgauge.scoring.summaries.summary import Detail, Gist, definitions
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database, batches
from agentgauge.store.memo import do_not_keep, stop_if_abandoned

# What to do about missing summaries: `make` them all; make a few and `ask` the worker for more, if there is one;
# or make a few and `leave` the store as it is.
Missing = Literal["make", "ask", "leave"]

MADE_BY_A_PAGE = 20
MOST_BYTES = 120 * 2**20

_MADE_IN_ONE_TURN = 10
_BYTES_A_CELL = 64


@dataclass(frozen=True, slots=True)
class Summaries:
    """Holds the builds' `panorama`, or else the number of builds that are `pending`.

    There is neither for a rater who may not see all the ratings yet, or where it would take over `MOST_BYTES`.
    """

    panorama: Panorama | None = None
    pending: int = 0


def load(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    tree: Tree,
    names: Collection[str],
    missing: Missing = "make",
    running: bool = False,
    roster: Roster | None = None,
) -> Summaries:
    """Load the summaries of these builds for a whole tree, in the order of builds."""
    shelf = Shelf(project_id, definitions(tree))
    if not _may_see(db, caller, shelf):
        return Summaries()
    variants = (roster or roster_of(db, project_id)).named(names)
    stamps = shelves.stamps_of(db, shelf, variants)
    if waiting := _pending(db, shelf, stamps, missing):
        do_not_keep()
        return Summaries(pending=waiting)
    reader = _Reader(db, caller, stamps, keep=missing != "leave")
    if not reader.read(shelf, list(stamps)):
        return Summaries()
    unfinished = [id_ for id_, gist in reader.gists.items() if running and gist.unfinished]
    if not reader.read(replace(shelf, running=True), unfinished):
        return Summaries()
    ids = list(variants)
    panorama = Panorama(
        tuple(variants.values()),
        shelf.leaves,
        [reader.gists[id_] for id_ in ids],
        lambda rows: reader.details([ids[row] for row in rows]),
    )
    return Summaries(panorama if len(ids) * len(panorama.scenarios) * _BYTES_A_CELL <= MOST_BYTES else None)


def _may_see(db: Database, caller: Caller, shelf: Shelf) -> bool:
    with db.read() as session:
        project_for(session, caller, shelf.project_id, "read")
        unseen = unseen_metrics(session, caller, shelf.project_id)
    return not any(metric.startswith(unseen) for metric in shelf.metrics)


def _pending(db: Database, shelf: Shelf, stamps: dict[int, str], missing: Missing) -> int:
    """Count the summaries that a page should not wait for. No worker makes those of builds that are under way."""
    wishes = None if missing == "leave" else wishes_of(db)
    waiting = 0
    if missing == "leave" or (missing == "ask" and wishes):
        lacking = shelves.lacking(db, shelf, stamps)
        if len(lacking) > MADE_BY_A_PAGE:
            waiting = len(set(lacking) - shelves.under_way(db, shelf.project_id))
    if wishes:
        wishes.add(shelf, is_awaited=waiting > MADE_BY_A_PAGE)
    return waiting if waiting > MADE_BY_A_PAGE else 0


class _Reader:
    """Reads the summaries that have these stamps, and makes those that it does not find."""

    def __init__(self, db: Database, caller: Caller, stamps: dict[int, str], *, keep: bool) -> None:
        self.db, self.caller, self.stamps, self.keep = db, caller, stamps, keep
        self.gists: dict[int, Gist] = {}
        self._shelves: dict[str, Shelf] = {}
        self._keys: dict[int, str] = {}
        self._unkept: dict[int, Detail] = {}
        self._size = 0

    def read(self, shelf: Shelf, ids: Sequence[int]) -> bool:
        """Add these variants' gists. Returns false as soon as they are too large."""
        self._shelves[shelf.key] = shelf
        self._keys |= dict.fromkeys(ids, shelf.key)
        rest = {id_: self.stamps[id_] for id_ in ids}
        for id_, gist in shelves.gists(self.db, shelf, dict(rest)):
            del rest[id_]
            if not self._take(id_, gist):
                return False
        for some in batches(rest, _MADE_IN_ONE_TURN):
            stop_if_abandoned()
            # The worker, or another reader, may have got there meanwhile.
            found = dict(shelves.gists(self.db, shelf, {id_: rest[id_] for id_ in some}))
            if not all(self._take(id_, found.get(id_) or self._make(shelf, id_)) for id_ in some):
                return False
        return True

    def details(self, ids: Sequence[int]) -> list[Detail]:
        found = dict(self._unkept)
        for key, own in grouped((id_ for id_ in ids if id_ not in found), self._keys.__getitem__).items():
            found |= shelves.details(self.db, self._shelves[key], {id_: self.stamps[id_] for id_ in own})
        return [found.get(id_) or self._again(id_) for id_ in ids]

    def _take(self, id_: int, gist: Gist) -> bool:
        self.gists[id_] = gist
        self._size += len(gist.cells)
        return self._size <= MOST_BYTES

    def _make(self, shelf: Shelf, id_: int) -> Gist:
        gist, detail = shelves.make(self.db, self.caller, shelf, id_, keep=self.keep)
        if gist.running or not self.keep:
            self._unkept[id_] = detail
        return gist

    def _again(self, id_: int) -> Detail:
        """Make the detail of a build whose row has gone. What it has gained since its gist was read is left out."""
        _, detail = shelves.make(self.db, self.caller, self._shelves[self._keys[id_]], id_, keep=self.keep)
        return detail.within(self.gists[id_].scenarios)
