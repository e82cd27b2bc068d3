"""Rubrics, the forms that raters fill, invitations to them, and the results."""
