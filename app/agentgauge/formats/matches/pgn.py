"""PGN files, of which only the games' headers are read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from agentgauge.formats.base import Format, InputFile, no_runs
from agentgauge.formats.text import head, lines
from agentgauge.records.matches import Match, Side
from agentgauge.wording import quoted

_TAG = re.compile(r'\[\s*(\w+)\s+"((?:[^"\\]|\\.|"(?!\s*\]))*+)"\s*\]')
_POINTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "½-½": 0.5, "*": None, "0-0": None}
_USUAL_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w"

# Each tag's line and value.
_Tags = dict[str, tuple[int, str]]


def _recognises(file: InputFile) -> bool:
    return all(re.search(rf'(?m)(?:^|\])\s*\[{tag} "', head(file)) for tag in ("White", "Black"))


def _matches(file: InputFile) -> Iterator[Match]:
    tags: _Tags = {}
    has_moves = False
    for line, text in lines(file):
        found = _TAG.findall(text) if text.lstrip().startswith("[") else []
        for name, value in found:
            if has_moves or name in tags:
                yield _match(file, tags)
                tags, has_moves = {}, False
            tags[name] = line, re.sub(r"\\(.)", r"\1", value).strip()
        has_moves |= bool(tags and text.strip() and not found)
    if tags and (has_moves or tags.keys() >= {"White", "Black"}):
        yield _match(file, tags)


def _match(file: InputFile, tags: _Tags) -> Match:
    start, said = (
        min(tags.values())[0],
        {name: value for name, (_, value) in tags.items() if value not in ("", "?")},
    )
    for colour in ("White", "Black"):
        if colour not in said:
            raise file.refusal(
                f"this game does not say who played {colour}.", tags.get(colour, (start, ""))[0]
            )
    if (result := said.get("Result", "*")) not in _POINTS:
        raise file.refusal(f"{quoted(result)} is no result. Write 1-0, 0-1, 1/2-1/2 or *.", tags["Result"][0])
    points = None if said.get("Termination", "").lower() == "unterminated" else _POINTS[result]
    sides = Side((said["White"],), points), Side((said["Black"],), None if points is None else 1 - points)
    position = "" if said.get("FEN", "").startswith(_USUAL_START) else said.get("FEN")
    opening = ", ".join(said[name] for name in ("Opening", "Variation") if name in said)
    date = None
    with suppress(KeyError, ValueError):
        date = datetime.strptime(said["Date"], "%Y.%m.%d").replace(tzinfo=UTC)
    return Match(sides, "sides", said.get("Variant"), position or opening or said.get("ECO"), date=date)


FORMAT = Format("pgn", "games in PGN", _recognises, no_runs, kinds=frozenset({"text"}), matches=_matches)
