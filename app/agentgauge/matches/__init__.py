"""Rates players from their matches, and says how sure that is, why, and what to play next."""
