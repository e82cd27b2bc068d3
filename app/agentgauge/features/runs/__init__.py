"""Variants, their runs, and the measurements of those runs."""
