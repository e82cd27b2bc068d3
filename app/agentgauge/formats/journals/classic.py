"""The classic journal: `Wed Aug 21 16:08:14 2002: [Output Salesman] : Good Morning.`"""

import re
from collections.abc import Iterator

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.dates import Dates, UnclearDate
from agentgauge.formats.journals.fields import first_log_lines, log_lines
from agentgauge.formats.journals.runs import Entry, Skipped, runs_of

_KINDS = {"output": "message", "input": "input", "gemo": "emotion", "gaff": "affection"}
_NUMBER = r"(?:[-*] )?(?:\d++(?:[.):]?\s++|[.)](?=[A-Za-z])))?"
_EVENT = re.compile(
    _NUMBER + r"(?P<time>(?=[^\[]{0,40}\d:\d\d)[^\[]{4,60}+)"
    r"\[\s*+(?P<tag>[^\s\]]++)(?P<agent>[^\]]*+)\]\s*+:?(?P<text>.*)"
)
_CTIME = re.compile(_NUMBER + r"(?:mon|tue|wed|thu|fri|sat|sun) ++[a-z]{3} ++\d", re.IGNORECASE)
_TAGGED = re.compile(_NUMBER + r"\[(?:output|input|gemo|gaff) ", re.IGNORECASE)
_SHAPE = "it is not like `Wed Aug 21 16:08:14 2002: [Output Agent] : Text`"


def _recognises(file: InputFile) -> bool:
    return any(
        _CTIME.match(found[0]) or (found["tag"].casefold() in _KINDS and _is_dated(file, found))
        for found in map(_EVENT.fullmatch, first_log_lines(file))
        if found and found["agent"].strip()
    )


def _entries(file: InputFile) -> Iterator[Entry]:
    """Yield the journal's entries. An event is held back until the prose after it, which is its note, has ended."""
    held: tuple[int, dict[str, str]] | None = None
    prose: list[str] = []
    for line, text in log_lines(file):
        found = _EVENT.fullmatch(text)
        if found and (_CTIME.match(text) or found["tag"].casefold() in _KINDS or _is_dated(file, found)):
            if held:
                yield held[0], held[1] | {"note": " ".join(prose)}
            held, prose = (line, _fields(found)), []
        elif held is None or _CTIME.match(text) or _TAGGED.match(text):
            yield line, Skipped(text, _SHAPE)
        else:
            prose.append(text)
    if held:
        yield held[0], held[1] | {"note": " ".join(prose)}


def _is_dated(file: InputFile, found: re.Match[str]) -> bool:
    try:
        return Dates(file.options.time_format).read(_time(found)) is not None
    except UnclearDate:
        return True


def _time(found: re.Match[str]) -> str:
    return " ".join(found["time"].split()).rstrip(" :")


def _fields(found: re.Match[str]) -> dict[str, str]:
    kind = _KINDS.get(found["tag"].casefold(), found["tag"])
    return {"time": _time(found), "agent": found["agent"], "kind": kind, "text": found["text"]}


FORMAT = Format("classic", "a classic journal", _recognises, lambda file: runs_of(file, _entries))
