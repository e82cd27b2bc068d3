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


def _tidied(numbered: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, text in numbered:
        if text.strip(" \t,;"):
            yield number, (_SAVED_BY_A_SPREADSHEET.prepare(text) if text[0] == '"' else text).strip()
