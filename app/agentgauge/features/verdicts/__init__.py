"""Verdicts, live and saved."""
