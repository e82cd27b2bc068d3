"""The design of the experiment: what was attempted, what came back, what is independent and what is paired."""
