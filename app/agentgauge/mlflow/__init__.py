"""MLflow's tracking protocol under /mlflow: a thin door onto the services. Each module has a `router`."""
