"""The Verdict page, and verdicts saved from it."""

from agentgauge.pages.verdicts.live import router

__all__ = ["router"]
