"""The pages: a thin door onto the services. Each module has a `router`."""
