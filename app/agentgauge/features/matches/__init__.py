"""Matches: keeping them, and the ratings of their players."""
