"""Rubrics, rating forms, invitations, sheets, and what the ratings add up to."""
