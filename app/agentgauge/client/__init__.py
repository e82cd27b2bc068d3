"""The collector and the API client, which run inside users' programs.

It runs inside users' simulations, so it imports nothing heavy.
"""
