"""The services behind MLflow's tracking protocol."""
