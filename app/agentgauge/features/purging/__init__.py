"""Removing for good what was deleted or undone."""
