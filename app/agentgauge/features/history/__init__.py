"""A project's builds over time, and its gate."""
