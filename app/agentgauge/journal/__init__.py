"""Turns a journal's events into evidence for the five criteria."""
