"""`agentgauge sweep`: the anytime test, with no server."""

from agentgauge.cli.sweep.command import app

__all__ = ["app"]
