"""A score build after build, and where it fell."""
