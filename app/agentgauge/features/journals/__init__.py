"""Runs' journals, and the evidence in them."""
