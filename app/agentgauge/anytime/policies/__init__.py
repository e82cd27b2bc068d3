"""Runs users' own agents in the anytime test.

They implement the `interface`, are found by `loading`, and are put through the `arena` by `playing`.
`environment` offers the same arena to PettingZoo.
"""
