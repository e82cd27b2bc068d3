"""Comments on dashboards, verdicts and their nodes."""
