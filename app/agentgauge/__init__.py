"""AgentGauge: which version of a multi-agent system is better, why, and how sure you can be."""

__version__ = "0.1.0"
