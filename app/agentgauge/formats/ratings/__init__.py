"""Spreadsheets of ratings."""
