"""What a league has had from files and programs, in the form in which a new file is compared with it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.features.matches.leagues import players_in
from agentgauge.features.matches.matches import left_out_numbers
from agentgauge.identity.matches import NONE, Fingerprints, MatchFile, MatchLedger, mixed
from agentgauge.records.arrays import Bools, Ints
from agentgauge.store import match_packing as packing
from agentgauge.store import matches as stored_matches
from agentgauge.store.tables.imports import ImportFileRow
from agentgauge.store.tables.matches import MatchChunkRow


class Earlier:
    """A league's matches so far. The `ledger` also has those of undone imports, since a redo brings them back.

    There is room for the matches that are `coming`. Until they are stored, their numbers start at `first_free`.
    """

    def __init__(self, session: Session, project_id: int, league: str, coming: int) -> None:
        chunk = MatchChunkRow
        query = select(chunk.id, chunk.import_id, chunk.hidden, chunk.last)
        query = query.filter_by(project_id=project_id, league=league).order_by(chunk.hidden, chunk.id.desc())
        heads = session.execute(query).all()
        self.first_free = max((head.last for head in heads), default=0) + 1
        size = self.first_free + coming
        # These are by number, and have each match's latest account.
        self._hashes, self._is_held = np.zeros((size, 4), np.int64), np.zeros(size, np.bool_)
        is_hashed, counts = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
        by_file: defaultdict[tuple[int, str], list[Ints]] = defaultdict(list)
        benched = players_in(session, project_id)[1]
        for head in heads:
            table = stored_matches.read(session, head.id)
            for name, numbers in _by_file(table) if head.import_id else ():
                by_file[head.import_id, name].insert(0, numbers)
            table = table.filter(~is_hashed[packing.numbers_of(table)])
            numbers = packing.numbers_of(table)
            self._hashes[numbers], is_hashed[numbers] = hashes_of(table), True
            self._is_held[numbers] = not head.hidden
            counts[numbers] = self._is_held[numbers] & ~packing.has_any(table, benched)
        counted = np.setdiff1d(np.flatnonzero(counts), left_out_numbers(session, project_id)).astype(np.int64)
        self.ledger = MatchLedger(Fingerprints(self._hashes), counted)
        digests = _digests(session, project_id)
        for key in sorted(by_file):
            self.ledger.know(MatchFile(key[1], digests.get(key), np.concatenate(by_file.pop(key))))

    def accounts(self, numbers: Ints) -> tuple[Bools, Fingerprints]:
        """Tell which of these matches are in view, and return what is known of each."""
        return self._is_held[numbers], Fingerprints(self._hashes[numbers])

    def admit(self, file: MatchFile, prints: Fingerprints) -> None:
        """Take a file's matches for held, so that the next file of the same import is compared with them too."""
        self._hashes[file.numbers], self._is_held[file.numbers] = prints.hashes, True
        self.ledger.know(file)


def hashes_of(table: pa.Table) -> Ints:
    """Work out the `Fingerprints` of matches. They hold only within this process."""
    if not len(table):
        return np.empty((0, 4), np.int64)
    lineup = mixed(_of_lists(table, "players"), _of_lists(table, "sizes"))
    dated = table["date"].cast(pa.int64()).fill_null(NONE).to_numpy()
    fixture = mixed(lineup, dated)
    for column in ("scenario", "seed", "rater"):
        labels = packing.labels_of(table[column])
        fixture = mixed(fixture, np.array([*map(hash, labels.names), NONE], np.int64)[labels.codes])
    results = packing.flat(table, "results")
    is_unfinished = np.logical_or.reduceat(np.isnan(results), _starts(packing.lengths(table, "results")))
    outcome = np.where(is_unfinished, NONE, mixed(_of_lists(table, "results"), _of_lists(table, "scores")))
    return np.column_stack([lineup, fixture, dated, outcome])


def _of_lists(table: pa.Table, column: str) -> Ints:
    lengths = packing.lengths(table, column)
    # Adding zero makes minus zero plain.
    values = (np.nan_to_num(packing.flat(table, column).astype(np.float64), nan=np.inf) + 0.0).view(np.int64)
    places = np.arange(len(values)) - np.repeat(_starts(lengths), lengths)
    return np.add.reduceat(mixed(mixed(values, 1), places), _starts(lengths))


def _starts(lengths: Ints) -> Ints:
    return np.cumsum(lengths) - lengths


def _by_file(table: pa.Table) -> Iterator[tuple[str, Ints]]:
    """Yield the numbers of each file's matches, which lie together in a chunk."""
    files = packing.labels_of(table["file"])
    parts = np.split(packing.numbers_of(table).copy(), np.flatnonzero(np.diff(files.codes)) + 1)
    return zip(files.names, parts, strict=True)


def _digests(session: Session, project_id: int) -> dict[tuple[int, str], str]:
    file = ImportFileRow
    with_matches = select(MatchChunkRow.import_id).filter_by(project_id=project_id)
    rows = session.execute(
        select(file.import_id, file.name, file.digest).where(file.import_id.in_(with_matches))
    )
    return {(import_id, name): digest for import_id, name, digest in rows}
