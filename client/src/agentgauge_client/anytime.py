"""Says where `agentgauge.anytime` is, which is the one public module that the light client lacks."""

# With the module's `name` in the error, `from agentgauge import anytime` would drop its words.
raise ModuleNotFoundError(
    "agentgauge.anytime needs all of AgentGauge, and only its client is installed. "
    "With Python 3.11 or newer, run `pip install .` in AgentGauge's clone."
)
