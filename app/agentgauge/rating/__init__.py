"""Rubrics, the score E, and how far raters agree."""
