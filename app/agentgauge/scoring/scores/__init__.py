"""A tree scored on evidence: from samples to every node's score for every variant."""
