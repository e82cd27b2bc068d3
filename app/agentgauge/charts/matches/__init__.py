"""The charts of a league: players in rows, and grids of their results."""
