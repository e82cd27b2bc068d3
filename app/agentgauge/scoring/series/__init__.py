"""A run's points: put in order, reduced to numbers, and thinned to curves."""
