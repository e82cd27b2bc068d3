"""RoboCup 2D command logs (.rcl): `12,0<tab>Recv Team_7: (dash 100)(say "…")`."""

import re
from collections.abc import Iterator

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.journals.fields import first_log_lines, log_lines
from agentgauge.formats.journals.runs import Entry, Skipped, runs_of
from agentgauge.formats.matches.robocup import match_in
from agentgauge.records.journals import EVERYONE

_LINE = re.compile(r"(?P<cycle>\d++)(?:,\d++)?\s++(?:Recv ?(?P<agent>[^:]*+):\s*+)?(?P<commands>\(.*)")
_TOKEN = re.compile(r'"[^"]*"|[()]')
_COMMAND = re.compile(r"\s*+([^\s()\"]++)\s*+(.*)")
_SAID = re.compile(r'\(\s*freeform\s*"(.*)"\s*\)|"(.*)"')


def _recognises(file: InputFile) -> bool:
    return any(found and found["agent"] for found in map(_LINE.fullmatch, first_log_lines(file)))


def _entries(file: InputFile) -> Iterator[Entry]:
    for line, text in log_lines(file):
        found = _LINE.fullmatch(text)
        commands = _commands(found["commands"]) if found else []
        if not (found and commands):
            yield line, Skipped(text, "it is not a cycle followed by whole commands in brackets")
            continue
        for name, arguments in commands:
            yield line, {"cycle": found["cycle"], **_event(found["agent"], name, arguments)}


def _commands(text: str) -> list[tuple[str, str]]:
    """Each outermost bracket's name and arguments; none if one is left open. Brackets in quotes are text."""
    commands = []
    depth = start = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "(":
            depth += 1
            start = token.end() if depth == 1 else start
        elif token[0] == ")" and depth:
            depth -= 1
            if not depth and (command := _COMMAND.fullmatch(text, start, token.start())):
                commands.append((command[1], command[2].strip()))
    return [] if depth else commands


def _event(agent: str | None, name: str, arguments: str) -> dict[str, str]:
    if not agent:
        return {"kind": name, "name": arguments}
    if name != "say":
        return {"agent": agent, "kind": "action", "name": name, "text": arguments}
    said = _SAID.fullmatch(arguments)
    text = said[1] or said[2] or "" if said else arguments
    return {"agent": agent, "kind": "message", "to": EVERYONE, "text": text}


FORMAT = Format(
    "robocup", "a RoboCup 2D command log", _recognises, lambda file: runs_of(file, _entries), matches=match_in
)
