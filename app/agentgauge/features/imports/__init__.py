"""Imports of files, which are uploaded as a draft, previewed, stored and undone."""
