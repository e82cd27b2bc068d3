"""Decides which variant is better, why, and how sure that is."""
