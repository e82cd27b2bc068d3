"""Making trees: from a project's metrics, from the library, by editing, and by finding weights."""
