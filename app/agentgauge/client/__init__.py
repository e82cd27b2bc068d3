"""The side that talks to a server. It runs inside users' simulations, so it imports nothing heavy."""
