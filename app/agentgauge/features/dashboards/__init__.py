"""Dashboards, their pins, and read-only links."""
