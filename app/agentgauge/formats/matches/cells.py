"""What the cells of a table of matches say: players' names, results in words or numbers, and a game's setting."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import cast, get_args

from agentgauge.errors import BadInput
from agentgauge.formats.base import InputFile, Role
from agentgauge.formats.cells import MISSING, is_missing, parse_number
from agentgauge.formats.dates import Dates, UnclearDate
from agentgauge.formats.matches.headings import CHOICES, RESULTS, named, words_of
from agentgauge.formats.spreadsheet import unescaped
from agentgauge.formats.tables.rows import Table
from agentgauge.records.matches import Match, Side, SideOrder
from agentgauge.wording import quoted

Cells = Sequence[str]

_WON = ("win", "wins", "won", "w", "winner", "victory", "true", "yes")
_LOST = ("loss", "lose", "loses", "lost", "l", "loser", "defeat", "false", "no")
_DRAWN = (
    *("draw", "drawn", "drew", "d", "x", "=", "½", "tie", "tied", "stalemate", "nobody", "no one"),
    *("both", "neither", "equal", "same", "even", "no preference", "no difference", "about the same", "a=b"),
    *("tie (bothbad)", "both bad", "both_bad", "no winner"),
)
POINTS = dict.fromkeys(_WON, 1.0) | dict.fromkeys(_LOST, 0.0) | dict.fromkeys(_DRAWN, 0.5)
_UNFINISHED = frozenset(
    {"*", "?", "unfinished", "unterminated", "incomplete", "aborted", "abandoned", "cancelled", "canceled"}
    | {"void", "crash", "crashed", "error", "failed", "timeout", "running", "pending", "in progress", "skip"}
    | {"skipped", "scheduled", "postponed", "queued", "not started", "not played", "unplayed", "ongoing"}
    | {"interrupted"}
)
_SCORE_LINE = re.compile(r"(\d+(?:[.,]5)?|1/2|½)\s*[-–:]\s*(\d+(?:[.,]5)?|1/2|½)")

_SETTING: dict[Role, tuple[str, ...]] = {
    "scenario": ("scenario", "map", "level", "arena", "layout", "env", "environment"),
    "seed": ("seed", "opening", "fen", "deal", "prompt", "task", "item"),
    "rater": ("rater", "judge", "annotator", "participant", "respondent", "voter", "evaluator", "reviewer"),
    "criterion": ("criterion", "criteria", "aspect", "dimension"),
    "state": ("state", "status", "termination"),
    "time": ("date", "played", "timestamp", "datetime"),
}
_BESIDE = ("name", "game", "match", "map", "env", "at", "number", "no", "address")
_BESIDE_SEED = ("random", "rng", "world", "level", "board", "episode", "eval", "start", "starting", "book")
# These are raters only on a sheet of choices, or beside a winner. There, a numbered worker is a process.
_PEOPLE = ("user", "subject", "email", "worker")
_OPENINGS = [(start, place) for start in ("start", "starting", "initial") for place in ("position", "pos")]
_REMARKS = RESULTS | {"state", "status", "termination", "type", "reason"}
_DRAW_REMARKS = frozenset({"draw", "drawn", "d", "tie", "tied", "stalemate", "1/2-1/2", "½-½"})


def is_unfinished(cell: str) -> bool:
    return is_missing(cell) or cell.lower() in _UNFINISHED


def score_line(cell: str) -> tuple[float, float] | None:
    """Read both sides' scores from a cell such as `2:1` or `1/2-1/2`."""
    if (found := _SCORE_LINE.fullmatch(cell)) is None:
        return None
    first, second = (
        0.5 if part in ("1/2", "½") else float(part.replace(",", ".")) for part in found.groups()
    )
    return first, second


def name_in(cell: str) -> str:
    """Read a name. Only an empty cell has none, since an ablation may well be called "None"."""
    return unescaped(cell)


class MatchCells:
    """Reads the cells that every layout has, and refuses a bad one by its line and column."""

    def __init__(self, file: InputFile, table: Table, chosen: Mapping[int, Role]) -> None:
        self.file, self.table = file, table
        self.header = ["" if place in chosen else name for place, name in enumerate(table.header)]
        self.setting: dict[Role, list[int]] = {}
        for role, words in _SETTING.items():
            given = [place for place, own in chosen.items() if own == role]
            beside = _BESIDE + _BESIDE_SEED * (role == "seed")
            self.setting[role] = given or named(self.header, words, beside=beside)[:1]
        openings = [at for at, name in enumerate(self.header) if words_of(name) in _OPENINGS]
        self.setting["seed"] = self.setting["seed"] or openings[:1]
        self.setting["rater"] = self.setting["rater"] or self._people()[:1]
        if not self.setting["criterion"] and self.setting["rater"]:
            # A few questions that recur are criteria. Many are items, on which answers agree as on a seed.
            question = named(self.header, ("question",))[:1]
            is_numbered = any(any(map(str.isdigit, cells[at])) for at in question for cells in table.sample)
            self.setting["seed" if is_numbered else "criterion"] = (
                self.setting["seed"] * is_numbered or question
            )
        self._remarks = [at for at, name in enumerate(self.header) if _REMARKS.intersection(words_of(name))]
        self._ended = named(self.header, ("finished", "completed", "complete"), beside=("game", "match"))[:1]
        self.score_lines = named(self.header, ("score", "result"))
        self._video = named(self.header, ("video", "replay"), beside=("url", "link"))[:1]
        self._order = named(self.header, ("order",))[:1]
        self._dates = Dates(file.options.time_format, self._date_cells, file.warn)

    def _people(self) -> list[int]:
        words, found = (
            set(chain.from_iterable(map(words_of, self.header))),
            named(self.header, _PEOPLE, beside=_BESIDE),
        )
        if words & CHOICES:
            return found
        processes = [at for at in found if "worker" in words_of(self.header[at])]
        is_numbered = all(
            len(cells[at]) < 12 and cells[at][-1:].isdigit()
            for at in processes
            for cells in self.table.sample
        )
        return [at for at in found if "winner" in words and not (at in processes and is_numbered)]

    def refusal(self, cause: str, line: int, place: int, hint: str = "") -> BadInput:
        return self.file.refusal(cause, line, self.table.header[place], hint=hint)

    def distinct(self, places: Iterable[int]) -> set[str]:
        """Go through the whole file for the different cells of these columns."""
        wanted = list(places)
        return {
            str(cell) for block in self.table.blocks() for at in wanted for cell in block.columns[at].distinct
        }

    def parsed(self, cell: str) -> float | None:
        if (mark := self.file.options.decimal) is not None:
            return parse_number(cell, mark)
        first = parse_number(cell, "," if self.table.separator == ";" and "," in cell else ".")
        return parse_number(cell, ",") if first is None else first

    def number(self, line: int, cells: Cells, place: int) -> float | None:
        """Read a score or a rank. There is none in an unfinished game."""
        if is_unfinished(cell := cells[place]):
            return None
        if (value := self.parsed(re.sub(r"(?<=\d)(st|nd|rd|th)$", "", cell))) is None:
            raise self.refusal(
                f"{quoted(cell)} is not a number.", line, place, "Leave it empty if the game did not end."
            )
        return value if math.isfinite(value) else None

    def says_draw(self, cells: Cells) -> bool:
        """Say whether a column such as `status` or `result` calls this game a draw."""
        return any(cells[at].lower() in _DRAW_REMARKS for at in self._remarks)

    def was_stopped(self, cells: Cells, sides: tuple[Side, ...]) -> bool:
        """Say whether a row's state leaves its game unfinished. One that was won on time is finished."""
        if len(sides) == 2 and any(cells[at].lower() in ("false", "no", "0") for at in self._ended):
            return True
        state = " ".join(cells[at] for at in self.setting["state"]).lower().replace("_", " ")
        return state in _UNFINISHED and (state != "timeout" or len({side.result for side in sides}) == 1)

    def match(self, cells: Cells, sides: tuple[Side, ...], order: SideOrder) -> Match:
        """Put these sides in their row's setting. Choices with no rater's name are taken to be one person's."""
        scenario, seed, rater, criterion, _, date = (
            " ".join(
                filter(None, (name_in(cells[at]) for at in places if self._order or cells[at] not in MISSING))
            )
            or None
            if places
            else None
            for places in self.setting.values()
        )
        if self.was_stopped(cells, sides):
            sides = tuple(Side(side.players, None, side.score if sides[1:] else None) for side in sides)
        if self._order and cells[self._order[0]] in get_args(SideOrder):
            order = cast(SideOrder, cells[self._order[0]])
        elif self.setting["rater"] and not rater:
            rater = "unnamed"
        video = next((cells[at] for at in self._video if cells[at].startswith(("http://", "https://"))), None)
        return Match(sides, order, scenario, seed, rater, criterion, self._date(date), video)

    def note_roles(self, roles: Mapping[Role, Iterable[int]]) -> None:
        """Tell the preview how each column was read."""
        by_place = {at: role for role, places in (*self.setting.items(), *roles.items()) for at in places}
        for at, name in enumerate(self.table.header):
            if name:
                self.file.roles[name] = by_place.get(at, "ignore")
                self.file.examples[name] = list(
                    dict.fromkeys(row[at] for row in self.table.sample if row[at])
                )[:3]

    def _date(self, text: str | None) -> datetime | None:
        """Read a date. One that is in doubt is left out, since no rating rests on it."""
        try:
            moment = self._dates.read(text) if text else None
        except UnclearDate:
            self._dates = Dates("%Y-%m-%d")
            return None
        return moment and moment.replace(tzinfo=moment.tzinfo or UTC)

    def _date_cells(self) -> Iterable[tuple[str, str]]:
        return (("", cell) for cell in sorted(self.distinct(self.setting["time"])))
