"""Manages accounts, signing in, tokens, and projects' members."""
