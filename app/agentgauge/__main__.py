"""`python -m agentgauge` is the `agentgauge` command."""

from agentgauge.cli.main import main

main()
