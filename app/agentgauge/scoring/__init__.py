"""Scores metric trees, from samples to a verdict, with plain functions on arrays and records."""
