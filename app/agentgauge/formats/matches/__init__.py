"""Reads matches from tables, PGN files and RoboCup logs."""
