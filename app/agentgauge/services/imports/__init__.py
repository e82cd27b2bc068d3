"""Imports: files are uploaded as a draft, previewed, stored out of view, and then shown all at once."""
