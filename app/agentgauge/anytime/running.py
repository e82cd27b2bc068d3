"""Plays a plan a round at a time, so that there is a valid result whenever it is stopped."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from itertools import islice

import numpy as np

from agentgauge.anytime.chunks import Chunk, EpisodeBlock, chunks_of, rounds
from agentgauge.anytime.engines import Engine
from agentgauge.anytime.plan import Plan
from agentgauge.anytime.tally import Tally
from agentgauge.anytime.world import Totals
from agentgauge.wording import count, number

# A standard error from fewer repeats is too rough to stop on.
_LEAST_REPEATS_FOR_TARGET = 32
_CHUNKS_PER_SLOT = 4
_POLL_SECONDS = 0.1


class SweepProgress:
    """Holds a sweep's finished rounds, in `tally`, and what has been played of the next round.

    `kept` are blocks of that round that an earlier attempt had played. Where `episodes` has the totals
    behind the tally, as (rows, repeats), those of each further round are added to it.
    """

    def __init__(
        self,
        plan: Plan,
        tally: Tally | None = None,
        kept: Iterable[tuple[EpisodeBlock, Totals]] = (),
        episodes: Totals | None = None,
    ) -> None:
        self.plan, self.episodes = plan, episodes
        self._begin_round(tally or Tally.empty(plan))
        for block, totals in kept:
            self.add(block, totals)

    def _begin_round(self, tally: Tally) -> None:
        self.tally = tally
        self._goal = self._repeats_needed()
        self._round = next(rounds(self.plan, tally.repeats), range(0))
        self._totals = np.zeros((self.plan.rows, len(self._round)), dtype=np.int32)
        self._played = np.zeros_like(self._totals, dtype=np.bool_)

    def _repeats_needed(self) -> float:
        plan, repeats = self.plan, self.tally.repeats
        if plan.target_se is None or repeats < _LEAST_REPEATS_FOR_TARGET:
            return plan.repeats
        shortfall = min(float(self.tally.scores(plan)[1].max()) / plan.target_se, plan.repeats)
        return min(plan.repeats, repeats * shortfall**2)

    @property
    def finished(self) -> bool:
        return self.tally.repeats >= self._goal

    @property
    def share(self) -> float:
        """How much is done, from 0 to 1. With a target standard error that is a forecast."""
        if self.finished:
            return 1.0
        done = self.tally.repeats + int(np.count_nonzero(self._played)) / self.plan.rows
        return done / max(self._goal, self._round.stop)

    @property
    def result(self) -> Tally:
        """The finished rounds or, until there is one, the cells that the first has reached."""
        if self.tally.repeats or not self._played.any():
            return self.tally
        return replace(self.tally.plus(self.plan, self._totals), known=np.all(self._played, axis=1))

    def shortfalls(self) -> list[str]:
        """Say how the result falls short of what the plan asked for."""
        plan, result = self.plan, self.result
        if not result.known.all():
            return [f"Stopped early: only {result.known.sum():,} of {count(plan.rows, 'cell')} have a score."]
        if not self.finished:
            return [f"Stopped early: every cell has {result.repeats:,} of {count(plan.repeats, 'repeat')}."]
        worst = float(result.scores(plan)[1].max())
        if plan.target_se is not None and not worst <= plan.target_se:
            played = count(result.repeats, "repeat")
            return [f"After {played} a standard error is still {number(worst)}. Allow more."]
        return []

    def remaining(self) -> Iterator[Chunk]:
        """Yield the chunks still to play, in order, should every repeat be needed."""
        for round_ in rounds(self.plan, self.tally.repeats):
            for chunk in chunks_of(self.plan, round_):
                if round_ != self._round or not self._played[self._place(chunk.block)].all():
                    yield chunk

    def add(self, block: EpisodeBlock, totals: Totals) -> None:
        """Take in a block of the round under way. Any other is ignored."""
        if block.repeats[0] in self._round and block.repeats[-1] in self._round:
            self._totals[self._place(block)], self._played[self._place(block)] = totals, True
            if self._played.all():
                if self.episodes is not None:
                    self.episodes = np.hstack([self.episodes, self._totals])
                self._begin_round(self.tally.plus(self.plan, self._totals))

    def _place(self, block: EpisodeBlock) -> tuple[slice, slice]:
        first = block.repeats.start - self._round.start
        return slice(block.rows.start, block.rows.stop), slice(first, first + len(block.repeats))


def run(
    progress: SweepProgress, engine: Engine, stop: threading.Event
) -> Iterator[tuple[EpisodeBlock, Totals]]:
    """Play until finished or told to `stop`, and yield each block once `progress` has it."""
    chunks = progress.remaining()
    under_way: deque[tuple[EpisodeBlock, Future[Totals]]] = deque()
    while not progress.finished and not stop.is_set():
        room = _CHUNKS_PER_SLOT * max(1, engine.slots()) - len(under_way)
        under_way.extend((chunk.block, engine.submit(chunk)) for chunk in islice(chunks, max(0, room)))
        block, future = under_way[0]
        wait([future], _POLL_SECONDS)
        if future.done():
            under_way.popleft()
            totals = engine.result(future)
            progress.add(block, totals)
            yield block, totals
