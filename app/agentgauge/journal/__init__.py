"""From a journal's events to evidence for the five criteria."""
