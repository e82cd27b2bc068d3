"""A project's evidence from every source, as scoring takes it."""
