"""AgentGauge: which version of a multi-agent system is better, why, and how sure you can be."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentgauge.client.league import LiveLeague, start_league
    from agentgauge.client.run import LiveRun, start_run

__version__ = "0.1.0"
__all__ = ["LiveLeague", "LiveRun", "start_league", "start_run"]

if sys.version_info < (3, 12):
    # This cannot wait for the first run: `sys.exit(main())` looks up `sys.exit` before `main` starts one.
    from agentgauge.client import exits

    exits.watch()


def __getattr__(name: str) -> object:
    # On first use, so that the commands which need no server do not load httpx.
    if name in __all__:
        from agentgauge.client import league, run

        return getattr(league if name.lower().endswith("league") else run, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
