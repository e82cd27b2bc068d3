"""The lines of a text log."""

from collections.abc import Iterable, Iterator

from agentgauge.formats.base import InputFile
from agentgauge.formats.tables.delimited import Dialect
from agentgauge.formats.text import head_lines, lines

_SAVED_BY_A_SPREADSHEET = Dialect(",", wrapped=True)


def log_lines(file: InputFile) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    return _tidied(lines(file))


def first_log_lines(file: InputFile) -> list[str]:
    return [text for _, text in _tidied(enumerate(head_lines(file)))]


def tidied(text: str) -> str:
    """A line without the space around it and a spreadsheet's padding; empty if that is all."""
    if not text.strip(" \t,;"):
        return ""
    return (_SAVED_BY_A_SPREADSHEET.prepare(text) if text[0] == '"' else text).strip()


def _tidied(numbered: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    return ((number, text) for number, written in numbered if (text := tidied(written)))
