"""Accounts, signing in, tokens, and projects' members."""
