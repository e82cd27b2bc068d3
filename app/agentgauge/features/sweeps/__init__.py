"""Sweeps of the anytime test."""
