"""Puts a run's points in order, reduces them to numbers, and thins them to curves."""
