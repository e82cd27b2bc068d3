"""The open format as JSON Lines or JSON."""

from collections.abc import Iterator

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.journals.columns import Columns
from agentgauge.formats.journals.fields import Fields, opened
from agentgauge.formats.journals.json_source import Fits, holds, json_entries, usual_keys
from agentgauge.formats.journals.runs import runs_of
from agentgauge.records.runs import Run


def _is_event(file: InputFile) -> Fits:
    def fits(fields: Fields) -> bool:
        return opened(Columns.among(file, list(fields)).event(fields))[1].is_event

    return fits


def _keys(file: InputFile) -> list[str]:
    return usual_keys(file, _is_event(file))


def _read(file: InputFile) -> Iterator[Run]:
    keys = _keys(file)
    columns = Columns.among(file, keys)
    file.roles = columns.shown(keys)
    return runs_of(file, lambda _: json_entries(file, _is_event(file)), columns)


FORMAT = Format("events", "a journal in JSON", lambda file: holds(file, _is_event(file)), _read, _keys)
