"""The runs that can stand for a variant before a rater who must not learn its name, and what is shown of them."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote_plus, urlsplit

from msgspec.structs import replace
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.features.ratings.choice_terms import Shown
from agentgauge.features.ratings.veil import variant_names
from agentgauge.journal.events import Event, event_at
from agentgauge.rating.masking import Mask
from agentgauge.records.journals import Clock, Journal
from agentgauge.store.journals import chunk_at
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow

_NEWEST_RUNS = 200
_LINES_SEARCHED = 20_000
_VIDEO_FILES = (".mp4", ".m4v", ".mov", ".webm", ".ogv")


@dataclass(frozen=True, slots=True)
class ShownRun:
    id: int
    scenario: str | None = None
    task: str | None = None
    seed: str | None = None


@dataclass(frozen=True, slots=True)
class Stretch:
    """The first lines of a journal. Times count from its first event, since a date could tell a build's age."""

    clock: Clock
    events: tuple[Event, ...]
    goes_on: bool


def runs_to_show(
    session: Session, project_id: int, variant_ids: Iterable[int], shows: Shown
) -> dict[int, list[ShownRun]]:
    """List by variant its newest runs that count and have a journal, or a video whose address names no variant.

    A variant that has none is not listed.
    """
    query = select(RunRow.video_url, RunRow.id, RunRow.scenario, RunRow.task, RunRow.seed)
    query = query.where(~RunRow.hidden, ~RunRow.left_out).order_by(RunRow.id.desc()).limit(_NEWEST_RUNS)
    if shows == "videos":
        query, tells = query.where(RunRow.video_url != ""), _name_finder(variant_names(session, project_id))
    else:
        query, tells = query.join(JournalRow).where(JournalRow.events > 0), lambda _: False
    found = {
        id_: [
            ShownRun(run.id, run.scenario, run.task, run.seed)
            for run in session.execute(query.where(RunRow.variant_id == id_))
            if not tells(run.video_url)
        ]
        for id_ in variant_ids
    }
    return {id_: runs for id_, runs in found.items() if runs}


def is_video_file(address: str) -> bool:
    """Tell a file that a browser can play within a page from a page that shows a video."""
    return urlsplit(address).path.lower().endswith(_VIDEO_FILES)


def stretch_of(session: Session, run_id: int, lines: int) -> Stretch:
    """Read what happens first in a journal. Sampled features are left out, unless it has nothing else."""
    journal = session.get_one(JournalRow, run_id)
    told = (row for row in _rows(session, journal) if row[0].labels["kind"][row[1]] != "feature")
    rows = list(islice(told, lines + 1)) or list(islice(_rows(session, journal), lines + 1))
    times = [float(part.times[row]) for part, row in rows[:lines]]
    start = min((time for time in times if not math.isnan(time)), default=0.0)
    events = (
        replace(
            event_at(part, row, line),
            time=round(time - start, 1) if not math.isnan(time) else None,
            extra={},
            file_line=0,
        )
        for line, ((part, row), time) in enumerate(zip(rows, times, strict=False), 1)
    )
    return Stretch("ticks" if journal.clock == "ticks" else "seconds", tuple(events), len(rows) > lines)


def _rows(session: Session, journal: JournalRow) -> Iterator[tuple[Journal, int]]:
    position = 0
    while position < min(journal.events, _LINES_SEARCHED):
        first, part = chunk_at(session, journal.run_id, position)
        yield from ((part, row) for row in range(position - first, len(part)))
        position = first + len(part)


def _name_finder(names: list[str]) -> Callable[[str], bool]:
    """Make the test of whether an address names a variant. In a path, even a lone letter or number reads as one."""
    mask, words = Mask(names), {name.casefold() for name in names}

    def tells(address: str) -> bool:
        plain = unquote_plus(address)
        path = unquote_plus(urlsplit(address).path).casefold()
        return mask(plain) != plain or not words.isdisjoint(re.findall(r"[^\W_]+", path))

    return tells
