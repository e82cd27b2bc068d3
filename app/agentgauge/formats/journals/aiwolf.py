"""AIWolf game logs: `day,type,…` rows, in which players go by number."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.journals.fields import Fields, first_log_lines, log_lines
from agentgauge.formats.journals.runs import Entry, Skipped, runs_of

_STATUS = re.compile(r'"?\d+"? ?([,;\t]) ?"?status"? ?\1 ?"?\d+"? ?\1 ?"?[A-Z]+"? ?\1 ?"?(?:ALIVE|DEAD)')
_ROW = re.compile(r'"?\d+"? ?[,;\t] ?"?([A-Za-z]+)"? ?[,;\t]')
_EPOCH = re.compile(r"1\d{9}(\d{3})?", re.ASCII)
_TIMED = re.compile(rf"[,;\t]{_EPOCH.pattern}$")
_PASSES = ("Over", "Skip", "ForceSkip")
_ACTIONS = ("vote", "attackVote", "divine", "guard")
_FATES = {"execute": "executed", "attack": "attacked"}


class _Village:
    """The players of one game, as the status rows have told so far."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._names: dict[str, str] = {}
        self._wolves: dict[str, bool] = {}
        self._mentions = re.compile("(?!)")

    def entry(self, text: str) -> Fields | Skipped:
        day, kind, *rest = (*self._cells(text), "", "")
        cells = [cell.strip() for cell in rest]
        while cells and not cells[-1]:
            cells.pop()
        event = self._event(kind.strip(), cells, rest) if day.strip().isdigit() else None
        if event is None:
            return Skipped(text, "it is no row of an AIWolf log")
        return event | {"day": day.strip()}

    def _cells(self, text: str) -> list[str]:
        # The server quotes nothing, so quotes count only where a spreadsheet has evidently set them.
        if text.rstrip(f"{self._separator}0123456789").endswith('"'):
            with suppress(csv.Error):
                return next(csv.reader([text], delimiter=self._separator, skipinitialspace=True))
        return text.split(self._separator)

    def _event(self, kind: str, cells: list[str], unstripped: list[str]) -> dict[str, object] | None:
        if kind == "status" and len(cells) >= 4:
            return self._status(cells)
        if kind in ("talk", "whisper") and len(cells) >= 3:
            return self._speech(kind, self._name(cells[2]), unstripped[3 : len(cells)])
        if kind in _ACTIONS and len(cells) >= 2:
            agent, to = map(self._name, cells[:2])
            return {"kind": "action", "name": kind, "agent": agent, "to": to, "text": " ".join(cells[2:])}
        if kind in _FATES and cells:
            return {"kind": _FATES[kind], "agent": self._name(cells[0]), "text": " ".join(cells[1:])}
        return {"kind": kind, "text": " ".join(cells)} if kind == "result" else None

    def _status(self, cells: list[str]) -> dict[str, object]:
        number, role, state, *_, name = cells
        if number not in self._names:
            self._names[number] = f"{name} {number}" if name in self._names.values() else name
            longest_first = sorted(self._names.values(), key=len, reverse=True)
            names = "|".join(map(re.escape, longest_first))
            self._mentions = re.compile(rf"(?:[@＠]|>> ?)(?:({names})(?![A-Za-z0-9])|Agent\[0*(\d+)\])")
        self._wolves[self._names[number]] = (role, state) == ("WEREWOLF", "ALIVE")
        return {"kind": "status", "agent": self._names[number], "name": state, "text": role}

    def _speech(self, kind: str, agent: str, cells: list[str]) -> dict[str, object]:
        timed = len(cells) > 1 and _EPOCH.fullmatch(cells[-1].strip())
        text = self._separator.join(cells[:-1] if timed else cells).strip()
        event: dict[str, object] = {"agent": agent, "time": cells[-1] if timed else None}
        if text in _PASSES:
            return event | {"kind": "pass", "name": text}
        to = [name or self._name(number) for name, number in self._mentions.findall(text)]
        if kind == "whisper" and not to:
            to = [name for name, is_wolf in self._wolves.items() if is_wolf and name != agent] or [agent]
        return event | {"kind": "message", "name": kind, "to": list(dict.fromkeys(to)), "text": text}

    def _name(self, number: str) -> str:
        """Name a player by number. Nobody, as when no attack took place, is -1."""
        return "" if number.startswith("-") else self._names.get(number, f"Agent {number}")


def _separator(file: InputFile) -> str:
    return next((found[1] for found in map(_STATUS.match, first_log_lines(file)[:20]) if found), "")


def _entries(file: InputFile) -> Iterator[Entry]:
    village = _Village(_separator(file))
    return ((line, village.entry(text)) for line, text in _rows(file))


def _rows(file: InputFile) -> Iterator[tuple[int, str]]:
    # The server writes a talk's line breaks as they are, so its row goes on until the next, or its time.
    start = 0
    talk: list[str] = []
    for line, text in log_lines(file):
        row = _ROW.match(text)
        if talk and (row or _TIMED.search(talk[-1])):
            yield start, "\n".join(talk)
            talk = []
        if talk:
            talk.append(text)
        elif row and row[1] in ("talk", "whisper"):
            start, talk = line, [text]
        else:
            yield line, text
    if talk:
        yield start, "\n".join(talk)


FORMAT = Format(
    "aiwolf",
    "an AIWolf game log",
    lambda file: bool(_separator(file)),
    lambda file: runs_of(file, _entries),
)
