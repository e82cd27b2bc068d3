"""Queues background work."""
