"""Metric trees: making, editing and weighing them, and their versions."""
