"""A project as one file, which imports whole into any server, on either database."""
