"""Invitations that show two variants side by side, and ask which is better."""
