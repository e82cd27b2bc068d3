"""Reads files into records, with one module for each format. `reading.read_files` is the way in."""
