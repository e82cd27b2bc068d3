"""A project's dashboards: showing, pinning, arranging and sharing."""
