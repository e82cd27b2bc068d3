"""MLflow's tracking protocol, and matching what it logs with a project's variants."""
