"""Metric trees: what they are, their files, and edits to them."""
