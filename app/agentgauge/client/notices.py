"""The collector's warnings. It logs, because `warnings.warn` raises under `-W error`."""

from __future__ import annotations

import logging

from agentgauge.wording import visible

_log = logging.getLogger("agentgauge")
_MOST = 50


class Notices:
    """Says each thing once, so that a fault inside a loop does not flood the simulation's output."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def say(self, message: str) -> None:
        if message not in self._said and len(self._said) < _MOST:
            self._said.add(message)
            _log.warning("AgentGauge: %s", visible(message))
