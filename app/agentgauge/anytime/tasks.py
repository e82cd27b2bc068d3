"""Draws the luck of each repeat: Good's path, where the agents start, and how they break ties.

All of it is a hash of (seed, repeat), so every cell meets the same tasks, whichever thread or machine
plays it. The hashes are spelled out because NumPy does not promise to keep its generators' streams.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
Places = NDArray[np.int16]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_KEY, _LENGTH, _ORIGIN, _MOVES, _LEADER, _STARTS = range(6)
SCRAMBLERS = (0x85EBCA6B, 0xC2B2AE35)


@dataclass(frozen=True, eq=False)
class Tasks:
    """Holds some repeats' tasks.

    `luck` has a word for each repeat, from which all the rest is drawn. `lengths` counts the cells of Good's
    path. `starts` is (repeats, agents + 1, 2), with the leader last. `keys` go to `roll`.
    """

    side: int
    luck: Words
    lengths: Places
    starts: Places
    keys: NDArray[np.uint32]

    @cached_property
    def walks(self) -> Places:
        """Good's unwrapped path, as (repeats, 2 * side - 1, 2), of which the first `lengths` cells count."""
        return self._walk(2 * self.side - 1)

    def path(self, index: int) -> list[tuple[int, int]]:
        return [(x, y) for x, y in (self.walks[index, : self.lengths[index]] % self.side).tolist()]

    def goods(self, iterations: int) -> Places:
        """Return Good's unwrapped place at each time, as (repeats, iterations + 1, 2). It walks there and back.

        Only the cells that it has time to reach are drawn, so a wide grid costs no more than a narrow one.
        """
        reached = min(iterations + 1, 2 * self.side - 1)
        period = 2 * self.lengths[:, None]
        phase = np.arange(iterations + 1, dtype=np.int32) % period
        cells = np.minimum(phase, period - 1 - phase) + reached * np.arange(len(self.luck))[:, None]
        return np.asarray(np.take(self._walk(reached).reshape(-1, 2), cells, axis=0))

    def _walk(self, cells: int) -> Places:
        steps = _uniform(self.luck, _ORIGIN, 1, self.side), _uniform(self.luck, _MOVES, cells - 1, 3) - 1
        return np.concatenate(steps, axis=1).cumsum(axis=1, dtype=np.int16)


def draw_tasks(seed: int, repeats: range, side: int, agents: int) -> Tasks:
    """Draw the tasks of `repeats`. A larger group has the same paths, and its first agents the same starts."""
    seeds = _split_mix(np.array([seed], dtype=np.uint64), np.zeros(1, dtype=np.uint64))
    luck = _split_mix(seeds, np.arange(repeats.start, repeats.stop, dtype=np.uint64))
    starts = _uniform(luck, _STARTS, agents, side), _uniform(luck, _LEADER, 1, side)
    return Tasks(
        side=side,
        luck=luck,
        lengths=side + _uniform(luck, _LENGTH, 1, side)[:, 0, 0],
        starts=np.concatenate(starts, axis=1),
        keys=_pairs(luck, _KEY, 1)[:, 0, 0],
    )


def roll(key: int, turn: int) -> int:
    """Return 32 random bits for one body's turn. They need no state, so a turn with no tie costs nothing."""
    return _scramble(key ^ _scramble(turn))


def rolls(keys: NDArray[np.uint32], turns: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Apply `roll` over arrays."""
    return _scramble_all(keys ^ _scramble_all(turns))


def complexity(path: Sequence[tuple[int, int]]) -> int:
    """Return the Lempel–Ziv (1976) complexity: how many phrases, each a copy of earlier cells plus one more."""
    letters: dict[tuple[int, int], str] = {}
    text = "".join(letters.setdefault(cell, chr(len(letters))) for cell in path)
    phrases = start = 0
    for end in range(1, len(text) + 1):
        if end == len(text) or text.find(text[start:end], 0, end - 1) < 0:
            phrases, start = phrases + 1, end
    return phrases


def _pairs(luck: Words, purpose: int, count: int) -> NDArray[np.uint32]:
    """Return the first `count` pairs of 32-bit words of each repeat's stream for a purpose."""
    stream = _split_mix(luck, np.array([purpose], dtype=np.uint64))
    words = _split_mix(stream[:, None], np.arange(count, dtype=np.uint64))
    return words.astype("<u8", copy=False).view("<u4").reshape(len(luck), count, 2)


def _uniform(luck: Words, purpose: int, count: int, below: int) -> Places:
    return (_pairs(luck, purpose, count) % below).astype(np.int16)


def _split_mix(states: Words, positions: Words) -> Words:
    """Return SplitMix64's output at `positions` of the streams that start from `states`."""
    words = states + (positions + np.uint64(1)) * _GOLDEN
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


def _scramble(word: int) -> int:
    """Apply MurmurHash3's 32-bit finaliser."""
    word = (word ^ word >> 16) * SCRAMBLERS[0] % 2**32
    word = (word ^ word >> 13) * SCRAMBLERS[1] % 2**32
    return word ^ word >> 16


def _scramble_all(words: NDArray[np.uint32]) -> NDArray[np.uint32]:
    words = (words ^ words >> 16) * np.uint32(SCRAMBLERS[0])
    words = (words ^ words >> 13) * np.uint32(SCRAMBLERS[1])
    return np.asarray(words ^ words >> 16, dtype=np.uint32)
