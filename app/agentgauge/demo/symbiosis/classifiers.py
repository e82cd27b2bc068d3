"""A classifier system: rules that vote on moves, learn from rewards, and breed.

A situation is `BITS` bits. A rule's condition gives each bit as 0, 1 or "don't care": `care` masks the
bits that it looks at, and `bits` holds what it wants there.
"""

import numpy as np

from agentgauge.records.arrays import Bools, Floats, Ints

ACTIONS = 4
BITS = 12
RULES = 32

_PLACES = 1 << np.arange(BITS)
_SITUATIONS = np.arange(1 << BITS)
_CARE_SHARE = 0.5
_EXPLORATION = 0.1
_LEARNING_RATE = 0.3
_OFFSPRING = 3
_MUTATION = 0.08


class Classifiers:
    """The rules that one species shares. They start random, and stay so unless it `learns`."""

    def __init__(self, random: np.random.Generator, *, learns: bool) -> None:
        self._random = random
        self.learns = learns
        self.care = self._random_bits(_CARE_SHARE, RULES)
        self.bits = self._random_bits(0.4, RULES) & self.care
        self.actions = random.integers(ACTIONS, size=RULES)
        self.strengths = np.zeros(RULES)

    def match(self, situations: Ints) -> Bools:
        """Find which rules match each animat's situation, as (animats, rules)."""
        matches: Bools = (situations[:, None] & self.care) == self.bits
        return matches

    def choose(self, matches: Bools) -> Ints:
        """The move for which the matching rules' strengths add up highest; now and then any move."""
        votes = matches @ (np.eye(ACTIONS)[self.actions] * self.strengths[:, None])
        exploring = self._random.random((len(matches), 1)) < _EXPLORATION
        noise = self._random.random(votes.shape)
        chosen: Ints = np.where(exploring, noise, votes + 1e-3 * noise).argmax(axis=1)
        return chosen

    def reinforce(self, matches: Bools, moves: Ints, rewards: Floats) -> None:
        """The rules that spoke for a move share the gap between its reward and their vote."""
        if not self.learns:
            return
        spoke = (matches & (self.actions == moves[:, None])).astype(np.float64)
        surprise = (rewards - spoke @ self.strengths) / np.maximum(spoke.sum(axis=1), 1)
        self.strengths += _LEARNING_RATE * (surprise @ spoke) / np.maximum(spoke.sum(axis=0), 1)

    def evolve(self, unknown: Ints) -> None:
        """Replace the rules that say least by children of those that say most, for or against a move.

        If there were `unknown` situations, which no rule matched, one newcomer is made to cover one.
        """
        if not self.learns:
            return
        fitness = np.abs(self.strengths)
        mothers, fathers = self._random.choice(
            RULES, (2, _OFFSPRING), p=(fitness + 1e-6) / (fitness + 1e-6).sum()
        )
        from_father = self._random_bits(0.3, _OFFSPRING)
        care = (self.care[fathers] & from_father) | (self.care[mothers] & ~from_father)
        bits = (self.bits[fathers] & from_father) | (self.bits[mothers] & ~from_father)
        care &= ~self._random_bits(3 * _MUTATION, _OFFSPRING)
        care |= self._random_bits(_MUTATION, _OFFSPRING)
        bits ^= self._random_bits(_MUTATION, _OFFSPRING)
        mutated = self._random.random(_OFFSPRING) < 3 * _MUTATION
        actions = np.where(mutated, self._random.integers(ACTIONS, size=_OFFSPRING), self.actions[mothers])
        if len(unknown):
            bits[0] = self._random.choice(unknown)
        weakest = np.argsort(fitness, kind="stable")[:_OFFSPRING]
        self.care[weakest], self.bits[weakest], self.actions[weakest] = care, bits & care, actions
        self.strengths[weakest] = 0

    def completeness(self) -> float:
        """The share of all pairs of a situation and a move on which some rule has a say."""
        matches = self.match(_SITUATIONS)
        return float(np.mean([matches[:, self.actions == move].any(axis=1) for move in range(ACTIONS)]))

    def generality(self) -> float:
        """The share of "don't care" among the rules' conditions."""
        return 1 - float(np.bitwise_count(self.care).mean()) / BITS

    def _random_bits(self, share: float, rules: int) -> Ints:
        return (self._random.random((rules, BITS)) < share) @ _PLACES
