"""Says where `agentgauge.anytime` is, which is the one public module that the light client lacks."""

raise ModuleNotFoundError(
    "agentgauge.anytime needs all of AgentGauge, and only its client is installed. "
    "With Python 3.11 or newer, run `pip install .` in AgentGauge's clone.",
    name=__name__,
)
