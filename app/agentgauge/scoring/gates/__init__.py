"""Decides whether a candidate build may pass a gate."""
