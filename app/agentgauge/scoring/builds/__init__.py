"""Follows a score from build to build, and finds where it dropped."""
