"""The REST API under /api/v1: a thin door onto the services. Each module has a `router`."""
