"""Tells which runs of different files are the same run, and merges them.

The server and `evaluate` both follow `ledger.Ledger`.
"""
