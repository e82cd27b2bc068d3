"""The Verdict page, and verdicts saved from it."""
