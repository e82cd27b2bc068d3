"""Describes an experiment's design: what was attempted, what came back, what is independent and what is paired."""
