"""Dashboards: the boards themselves, their pins, and their read-only links."""
