"""Metric trees: from samples to a verdict. Plain functions on arrays and records."""
