"""A league's matches as a table with a row for each player, which can be imported again."""

from collections.abc import Iterator, Sequence

from agentgauge.access.roles import Caller
from agentgauge.features.matches import listing
from agentgauge.features.matches.leagues import require_league
from agentgauge.records.arrays import Ints
from agentgauge.store.database import Database
from agentgauge.store.matches import MATCHES_IN_CHUNK

COLUMNS = (
    *("match", "side", "player", "result", "score"),
    *("order", "scenario", "seed", "rater", "criterion", "date", "video_url"),
)


def rows(db: Database, caller: Caller, *, project_id: int, league: str) -> Iterator[Sequence[object]]:
    """List the matches that count. It refuses at once, and then holds no transaction while the reader is slow."""
    with db.read() as session:
        require_league(session, caller, project_id, league)
        numbers = listing.numbers_of(session, project_id, league)
    return _rows(db, project_id, league, numbers)


def _rows(db: Database, project_id: int, league: str, numbers: Ints) -> Iterator[Sequence[object]]:
    for start in range(0, len(numbers), MATCHES_IN_CHUNK):
        with db.read() as session:
            part = list(
                listing.numbered(session, project_id, league, numbers[start : start + MATCHES_IN_CHUNK])
            )
        for match in part:
            date = match.date and match.date.isoformat()
            about = (
                match.order,
                match.scenario,
                match.seed,
                match.rater,
                match.criterion,
                date,
                match.video_url,
            )
            for place, side in enumerate(() if match.left_out or match.player_left_out else match.sides, 1):
                yield from (
                    (match.number, place, name, side.result, side.score, *about) for name in side.players
                )
