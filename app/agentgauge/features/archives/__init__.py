"""A project as one file, and backups of a whole server."""
