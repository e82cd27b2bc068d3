"""The length that a journal states for its run: in its end event, or alike on every line."""

from dataclasses import dataclass

import numpy as np

from agentgauge.formats.journals.fields import Fields, parse_json
from agentgauge.journal.lengths import marks_an_end, stated_in
from agentgauge.records.journals import Journal


@dataclass(slots=True)
class Stated:
    """Collects the length that one run's events state.

    `key` is that of a duration which most of the file's events have.
    """

    key: str | None
    _cell: object = None
    _varies: bool = False
    _latest: float | None = None
    _ends: int = 0
    _at_end: float | None = None

    def see_event(self, fields: Fields) -> None:
        if self.key and not self._varies:
            cell = fields.get(self.key) or ""
            self._varies, self._cell = self._cell not in (None, cell), cell

    def see_part(self, part: Journal) -> None:
        if self.key and part.clock != "none" and len(times := part.times[np.isfinite(part.times)]):
            self._latest = max(self._latest or 0, float(times.max()) if part.clock == "seconds" else 0)
        ends = np.flatnonzero(part["kind"].among(*filter(marks_an_end, part["kind"].names)))
        self._ends += len(ends)
        if len(ends) and isinstance(fields := parse_json(part["extra"][ends[-1]]), dict):
            self._at_end = stated_in(fields)

    @property
    def at_end(self) -> float | None:
        """The length in the only end event. Several ends are those of a run's rounds."""
        return self._at_end if self._ends == 1 else None

    @property
    def throughout(self) -> float | None:
        """The length that every line states alike.

        One that changes, or is over before the last event, is how long each event took.
        """
        if self.key is None or self._varies or self._latest is None:
            return None
        seconds = stated_in({self.key: self._cell})
        return seconds if seconds and seconds + 1 >= self._latest else None
