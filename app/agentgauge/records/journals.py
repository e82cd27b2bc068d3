"""A run's log of events."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Journal:
    """A stretch of one run's events."""
