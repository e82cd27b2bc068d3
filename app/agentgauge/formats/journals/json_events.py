"""Journals in JSON Lines or JSON: the open format, and chat histories."""

from collections.abc import Iterator

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.journals.columns import Columns
from agentgauge.formats.journals.json_source import CHAT, EVENTS, JsonSource, sample_of, usual_keys
from agentgauge.formats.journals.runs import runs_of
from agentgauge.records.runs import Run


def _is_chat(file: InputFile) -> bool:
    # Asked for by name, this format takes events too, since talk may be written as either.
    found, _ = sample_of(file)
    return found == CHAT or (found == EVENTS and file.options.format == CHAT)


def _read(file: InputFile) -> Iterator[Run]:
    keys = usual_keys(file)
    columns = Columns.among(file, keys)
    if sample_of(file)[0] == EVENTS:
        file.roles = columns.shown(keys)
    return runs_of(file, lambda _: JsonSource(file).entries(), columns)


FORMAT = Format(EVENTS, "a journal in JSON", lambda file: sample_of(file)[0] == EVENTS, _read, usual_keys)
CHAT_FORMAT = Format(CHAT, "a chat history", _is_chat, _read, usual_keys)
