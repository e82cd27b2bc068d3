"""Which lines of a text log begin an event, which go on with the message above, and which are neither."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from agentgauge.formats.base import InputFile
from agentgauge.formats.journals.fields import EventLayout, log_lines, tidied
from agentgauge.formats.journals.runs import Entry, Skipped
from agentgauge.formats.text import lines
from agentgauge.wording import count, quoted

Match = Callable[[str], dict[str, str] | None]

_MOST_LINES = 2_000
_NO_MATCH = "it does not match the pattern"
_WORDS_IN_A_NAME = 3
_NAMED = re.compile(r"[\[<]?(\w[\w ]{0,40}?) ?(?:[:>\]]|->)")
_DIGITS = re.compile(r"\d+")
# How programs begin their own lines: with a date or a time, a level, or an error's trace.
_OTHER_RECORD = re.compile(
    r"[\[(<]? *(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T_-]+\d|(?:[A-Z][a-z]{2} +){0,2}(?:\d\d? )?\d\d?:\d\d:\d\d"
    r"|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL)\b)"
    r"|Traceback \(most recent|Exception in thread|[\w.]*Exception:|UnityEngine\.|\S+:\d+: \w*Warning:"
)


@dataclass(slots=True)
class _Message:
    """A message that may go on. `written` is its first line, and `below` the lines after that."""

    line: int
    written: str
    fields: dict[str, str]
    below: list[str] = field(default_factory=list)
    in_code: bool = False


def whole_messages(file: InputFile, match: Match, layout: EventLayout, ends_in_text: bool) -> Iterator[Entry]:
    """The log's entries. A message runs on to the next event, or to a line that some logger evidently wrote."""
    if ends_in_text:
        return _MultilineLog(file, match, layout).entries()
    return ((line, match(text) or Skipped(text, _NO_MATCH)) for line, text in log_lines(file))


class _MultilineLog:
    def __init__(self, file: InputFile, match: Match, layout: EventLayout) -> None:
        self._file = file
        self._match = match
        self._time = layout.time
        self._text, self._kind, self._agent = (
            layout.key_of.get(key, "") for key in ("text", "kind", "agent")
        )
        self._speakers: set[str] = set()
        self._joined = 0
        self._first_joined = ""

    def entries(self) -> Iterator[Entry]:
        held: _Message | None = None
        for line, written in lines(self._file):
            text = tidied(written)
            fields = self._fields(text) if text else None
            if held and self._goes_on(held, written, text, fields):
                self._join(held, line, written if text else "")
                continue
            if held:
                yield self._whole(held)
            held = None
            if fields and fields.get(self._kind, "message").casefold() == "message":
                held = _Message(line, written, fields, in_code=text.count("```") % 2 == 1)
                self._speakers.add(fields.get(self._agent, ""))
            elif text:
                yield line, fields or Skipped(text, _NO_MATCH)
        if held:
            yield self._whole(held)
        if self._joined:
            self._file.warn(
                "joined_lines",
                f"{count(self._joined, 'line')} went to the message above, starting with {self._first_joined}.",
            )

    def _fields(self, text: str) -> dict[str, str] | None:
        """Match a line against the pattern.

        A message may begin on the line below its speaker, so a stand-in for its text is tried too.
        """
        if fields := self._match(text):
            return fields
        fields = self._match(f"{text} …")
        return fields | {self._text: ""} if fields and fields[self._text].strip() == "…" else None

    def _goes_on(self, held: _Message, written: str, text: str, fields: dict[str, str] | None) -> bool:
        if len(held.below) >= _MOST_LINES:
            return False
        if fields and not self._is_prose(held, written, fields):
            return False
        return not self._begins_like(held, text) and (held.in_code or not _OTHER_RECORD.match(text))

    def _is_prose(self, held: _Message, written: str, fields: dict[str, str]) -> bool:
        """Whether a line fits the pattern only by chance, as `[1] Smith: a study` and `Here is the plan:` may."""
        if self._time:
            own, usual = (len(_DIGITS.findall(found[self._time])) for found in (fields, held.fields))
            return own < (2 if usual > 2 or ":" in held.fields[self._time] else min(usual, 1))
        agent = fields.get(self._agent, "")
        if agent in self._speakers:
            return False
        if held.in_code or (written[0].isspace() and not held.written[0].isspace()):
            return True
        is_heading = bool(held.fields[self._text]) and not fields[self._text]
        return written.startswith(f"{agent}:") and (is_heading or len(agent.split()) > _WORDS_IN_A_NAME)

    def _begins_like(self, held: _Message, text: str) -> bool:
        """Whether a line begins as the message's own does, and so is an event that the pattern has missed."""
        first = tidied(held.written)
        if not self._time:
            named = _NAMED.match(text)
            return named is not None and (named[1] in self._speakers or named[1] in held.fields.values())
        before, time, after = first.partition(held.fields[self._time])
        shape = r"[\d.]++".join(map(re.escape, re.split(r"[\d.]+", before + time + after[:1])))
        return re.match(shape, text) is not None

    def _join(self, held: _Message, line: int, written: str) -> None:
        held.below.append(written.rstrip())
        held.in_code ^= written.count("```") % 2 == 1
        if written:
            self._joined += 1
            self._first_joined = self._first_joined or f"line {line}, {quoted(written.strip())}"

    def _whole(self, held: _Message) -> Entry:
        if held.below:
            held.fields[self._text] = "\n".join([held.fields[self._text], *held.below]).strip()
        return held.line, held.fields if held.fields[self._text] else Skipped(held.written, _NO_MATCH)
