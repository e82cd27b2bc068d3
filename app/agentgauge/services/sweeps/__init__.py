"""Sweeps of the anytime test: `lifecycle` starts and stops them, `results` holds what they played, and
`cells` replays one cell or attaches it to a variant. `uploads` takes in a sweep that was played elsewhere."""
