"""Removing for good what was deleted or undone: by hand, after a time, and from archives."""
