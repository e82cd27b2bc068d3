"""Whether a candidate build may pass."""
