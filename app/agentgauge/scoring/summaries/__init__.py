"""Small summaries of builds, which stand in for their runs where a project has too many to score at once."""
