"""Analyses a sweep's tally. Each analysis is a function from a `Surface` to rows; `tables` lists them."""
