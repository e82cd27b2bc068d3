"""Files to records, one module for each format. `reading.read_files` is the way in."""
