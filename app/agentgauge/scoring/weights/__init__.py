"""Finds a group's weights from answers to pairwise questions, or from known outcomes."""
