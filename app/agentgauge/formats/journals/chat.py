"""Chat histories of LLM agents: a list of `{name, role, content}`."""

from collections.abc import Iterator

from agentgauge.formats.base import Format, InputFile
from agentgauge.formats.journals.columns import Columns
from agentgauge.formats.journals.fields import Fields, as_text
from agentgauge.formats.journals.json_source import holds, json_entries, usual_keys
from agentgauge.formats.journals.runs import Entry, Skipped, runs_of
from agentgauge.records.runs import Run

_SENDERS = ("name", "role", "source")


def _is_turn(fields: Fields) -> bool:
    return "content" in fields and any(fields.get(key) for key in _SENDERS)


def _entries(file: InputFile) -> Iterator[Entry]:
    for line, entry in json_entries(file, _is_turn):
        yield line, entry if isinstance(entry, Skipped) else _message(entry)


def _message(turn: Fields) -> Fields | Skipped:
    sender = next((key for key in _SENDERS if turn.get(key)), None)
    if sender is None:
        return Skipped(as_text(turn), "it has neither a name nor a role")
    rest = {key: value for key, value in turn.items() if key not in (sender, "content")}
    return rest | {"kind": "message", "agent": turn[sender], "text": _text(turn.get("content"))}


def _text(content: object) -> str:
    """Content may be a list of parts. A picture or a tool call is named, not spelt out."""
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(
        as_text(
            part.get("text", f"[{part.get('type', part.get('name', 'part'))}]")
            if isinstance(part, dict)
            else part
        )
        for part in content
    )


def _keys(file: InputFile) -> list[str]:
    return usual_keys(file, _is_turn)


def _read(file: InputFile) -> Iterator[Run]:
    return runs_of(file, _entries, Columns.among(file, _keys(file)))


FORMAT = Format("chat", "a chat history", lambda file: holds(file, _is_turn), _read, _keys)
