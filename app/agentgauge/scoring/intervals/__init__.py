"""Works out how far a score, or a difference between two, could be off by chance."""
