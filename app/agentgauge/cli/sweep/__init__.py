"""`agentgauge sweep`: the anytime test, with no server."""
