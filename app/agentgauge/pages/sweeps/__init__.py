"""A project's sweeps: starting one, and its results."""
