"""Measurements, one module for each format."""
