"""Journals, one file for each format."""

from agentgauge.formats.base import Format

FORMATS: tuple[Format, ...] = ()
