"""Journals, one file for each format."""

from agentgauge.formats.base import Format
from agentgauge.formats.journals import aiwolf, classic, json_events, pattern, robocup, table_events

# The first to recognise a file reads it: a pattern is the user's word, and a table takes almost any text.
FORMATS: tuple[Format, ...] = (
    pattern.FORMAT,
    json_events.FORMAT,
    json_events.CHAT_FORMAT,
    classic.FORMAT,
    aiwolf.FORMAT,
    robocup.FORMAT,
    table_events.FORMAT,
)
