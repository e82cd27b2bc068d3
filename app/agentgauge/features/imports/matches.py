"""Takes in the matches of an import's files. One that the project already has keeps its number, and counts once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from sqlalchemy.orm import Session

from agentgauge.errors import Diagnostic, Place, TooLarge, naming_options
from agentgauge.features.imports.summary import MOST_LISTED, MatchesSummary, PlayerSummary
from agentgauge.features.matches import matches, recognition
from agentgauge.features.matches.checks import check_matches
from agentgauge.features.matches.keys import key_of, title_of
from agentgauge.features.runs import variants
from agentgauge.identity.matches import NONE, Fingerprints, MatchFile
from agentgauge.matches.duels import MOST_DUELS
from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Match
from agentgauge.store import match_packing as packing
from agentgauge.store import matches as stored_matches
from agentgauge.store.database import batches
from agentgauge.wording import count, quoted


@dataclass
class _Part:
    """What one file gives to one league. Its `tables` are packed, and have the import's own numbers as players.

    Once it is judged, it says which of its matches are `kept`, and has their `numbers`. Those that are new to the
    project are -1, -2 and so on.
    """

    file: str
    league: str
    tables: list[bytes] = field(default_factory=list)
    numbers: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    kept: Bools = field(default_factory=lambda: np.empty(0, np.bool_))


class IncomingMatches:
    """Holds an import's matches, packed. `add` each file's, `judge` them, and then `store` them.

    Judging gives the `summary`, and `notes` by the file's name.
    """

    def __init__(self) -> None:
        self.summary: MatchesSummary | None = None
        self.notes: dict[str, list[Diagnostic]] = {}
        self._files: set[str] = set()
        self._total = 0
        self._parts: dict[tuple[str, str], _Part] = {}
        self._players: dict[str, int] = {}
        self._fresh = 0

    def add(self, file: str, found: Iterable[Match], on_progress: Callable[[], None]) -> None:
        self._files.add(file)
        before = self._total
        for some in batches(found, stored_matches.MATCHES_IN_CHUNK):
            check_matches(some, where=file, start=self._total - before + 1)
            self._total += len(some)
            if self._total > MOST_DUELS:
                raise TooLarge(f"an import takes up to {MOST_DUELS:,} matches.", place=Place(file))
            if newcomers := [name for name in matches.players_of(some) if name not in self._players]:
                self._players |= {name: place for place, name in enumerate(newcomers, len(self._players))}
                matches.check_players(self._players)
            for league, own in grouped(some, key_of).items():
                table = packing.table_of(own, np.zeros(len(own), np.int64), self._players, file)
                self._parts.setdefault((file, league), _Part(file, league)).tables.append(packing.pack(table))
            on_progress()

    def judge(
        self, session: Session, project_id: int, digests: Mapping[str, str], *, keep_both: bool
    ) -> None:
        """Find out which of the matches the project has, or another of these files."""
        if not self._parts:
            return
        owners = [variants.receiving(session, project_id, name.strip()) for name in self._players]
        ids = np.array([owner.id if owner else -place for place, owner in enumerate(owners, 1)])
        self.summary, self.notes, self._fresh = MatchesSummary(), {}, 0
        games = np.zeros(len(ids), np.int64)
        for league, parts in grouped(self._parts.values(), lambda part: part.league).items():
            self.summary.leagues.append(title_of(league))
            earlier = recognition.Earlier(session, project_id, league, self._total)
            for part in parts:
                hashes = []
                for table in map(packing.unpack, part.tables):
                    players = packing.flat(table, "players")
                    games += packing.appearances(table, len(ids))
                    hashes.append(recognition.hashes_of(packing.with_players(table, ids[players])))
                prints = Fingerprints(np.concatenate(hashes))
                self._judge(part, prints, digests.get(part.file), earlier, self.summary, keep_both)
        by_name: Counter[str] = Counter()
        for name, owner, played in zip(self._players, owners, games.tolist(), strict=True):
            by_name[owner.name if owner else name.strip()] += played
        self.summary.player_count = len(by_name)
        self.summary.players = [PlayerSummary(*each) for each in list(by_name.items())[:MOST_LISTED]]

    def _judge(
        self,
        part: _Part,
        prints: Fingerprints,
        digest: str | None,
        earlier: recognition.Earlier,
        summary: MatchesSummary,
        keep_both: bool,
    ) -> None:
        ledger = earlier.ledger
        numbers = (
            np.zeros(len(prints), np.int64) if keep_both else ledger.recognise(part.file, digest, prints)
        )
        is_fresh, twin = numbers == 0, ledger.twin(digest)
        numbers[is_fresh] = earlier.first_free + self._fresh + np.arange(is_fresh.sum())
        self._fresh += int(is_fresh.sum())
        is_held, held = earlier.accounts(numbers)
        # An older state of a file takes no result away.
        part.kept = ~(is_held & (prints.outcome == NONE) & (held.outcome != NONE))
        is_updated = is_held & part.kept & (prints.whole != held.whole)
        if twin and is_held.all() and not is_updated.any():
            part.kept[:] = False
        else:
            earlier.admit(MatchFile(part.file, digest, numbers[part.kept]), prints[part.kept])
        part.numbers = np.where(numbers < earlier.first_free, numbers, earlier.first_free - numbers - 1)
        summary.total += len(prints)
        summary.unfinished += int((prints.outcome == NONE).sum())
        summary.new += int((~is_held).sum())
        summary.updated += int(is_updated.sum())
        if is_held.any():
            cause = f"{count(int(is_held.sum()), 'match', 'matches')} came before. None counts twice."
            hint = naming_options("If these are other games with the same results, use", "--keep-both")
            self.notes.setdefault(part.file, []).append(Diagnostic("known_matches", cause, hint=hint))
        elif twin and is_fresh.all() and not keep_both and twin.name not in self._files:
            cause = f"this has the same content as {quoted(twin.name)}, but is too short to be sure that it is a copy."
            advice = "Its matches count as further ones. If it is a copy, discard or undo this."
            self.notes.setdefault(part.file, []).append(Diagnostic("copies", cause, hint=advice))

    def store(self, session: Session, project_id: int, import_id: int) -> bool:
        """Store the matches as they were judged, within the caller's transaction. Returns whether there were any."""
        parts = [part for part in self._parts.values() if part.kept.any()]
        if not parts:
            return False
        first = stored_matches.take_numbers(session, project_id, self._fresh)
        ids = np.array(list(matches.player_ids(session, project_id, self._players, hidden=True).values()))
        for league, own in grouped(parts, lambda part: part.league).items():
            tables = (table for part in own for table in _numbered(part, first, ids))
            stored_matches.add_chunks(session, project_id, league, tables, import_id=import_id)
        stored_matches.show_import(session, import_id, shown=True)
        return True


def _numbered(part: _Part, first: int, ids: Ints) -> Iterator[pa.Table]:
    """Yield the matches that are kept, with their numbers and their variants' ids."""
    numbers = np.where(part.numbers > 0, part.numbers, first - part.numbers - 1)
    start = 0
    for table in map(packing.unpack, part.tables):
        own = slice(start, start := start + len(table))
        placed = packing.with_players(table, ids[packing.flat(table, "players")])
        yield placed.set_column(0, "number", pa.array(numbers[own])).filter(part.kept[own])
