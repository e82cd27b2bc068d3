"""The anytime test: will a group of agents gain more from seeing further or from talking further?

`rules` says what happens in an episode, and `kernel` plays the same episodes fast. A `plan` names
the cells of a sweep, `running` plays its `chunks` on one of the `engines` and adds them to a
`tally`, and `analyses` reads the tally.
"""
