"""Finds a gate's baseline, and the builds whose evidence it needs.

The last good build is found by gating the builds in turn, a stretch at a time. Where a stretch ends depends only on
the names up to there, and its result only on the builds that are read for it, so a result that was kept is the very
one that would be worked out.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from zlib import crc32

import numpy as np

from agentgauge.scoring.gates.lines import BuildLine, StretchResult
from agentgauge.scoring.gates.options import GateOptions, contenders, is_relative, wants_last_good
from agentgauge.scoring.gates.runner import GateRunner
from agentgauge.scoring.gates.track import FEWEST_BUILDS, LEVEL_BUILDS, NOISE_BUILDS
from agentgauge.scoring.trees.tree import Tree

SHORTEST_STRETCH, LONGEST_STRETCH = 20, 40
# One name in so many starts a stretch. So leaving out an old build moves only the ends that are near it.
_STARTING_NAMES = 8
# Relative scores are taken among as many builds as have about this many samples, and never among fewer builds.
RELATIVE_SAMPLES, FEWEST_RELATIVE = 50_000, 50


class Replay:
    """Works towards the baseline of one gate. Builds are known by their places in the line."""

    def __init__(self, tree: Tree, line: BuildLine, options: GateOptions) -> None:
        self.tree, self.line, self.options = tree, line, options
        self.candidate, self._named = contenders(line.names, options)
        self.is_relative = is_relative(tree, options)
        self._places = {name: place for place, name in enumerate(line.names)}
        self._new, self._seeks = self._places[self.candidate], wants_last_good(line.names, options)
        accepted = (self._places.get(name, self._new) for name in line.marks.accepted)
        self._good = max((place for place in accepted if place < self._new), default=None)
        self._start = 0 if self._good is None else self._good + 1

    @np.errstate(all="ignore")
    def advance(self, most: int | None = None) -> int:
        """Go through the stretches before the candidate's, and work out at `most` this many that were not kept.

        Return how many builds of those stretches are still to be gone through.
        """
        while self._stretches[1:]:
            stretch = self._stretches[0]
            read = self._read_for(stretch)
            kept = self.line.kept.get(self.line.names[stretch.start])
            if kept is not None and kept.key == self._key(stretch, read):
                self._good = None if kept.good is None else self._places[kept.good]
            elif most == 0:
                break
            else:
                self._go_through(stretch, read)
                most = most and most - 1
            del self._stretches[0]
        return self._stretches[-1].start - self._stretches[0].start

    @np.errstate(all="ignore")
    def finish(self) -> tuple[GateRunner, str | None]:
        """Return the builds among which the candidate is gated, and its baseline.

        The last good build is the last that passes when all are gated in turn, or was accepted. Until one does, it
        is the first that has a score, so that a drop from it still shows.
        """
        names, new = self.line.names, self._new
        if not self._seeks:
            read = {new, *self._compared}
            if self._named is not None:
                read.add(old := self._places[self._named])
                if new >= FEWEST_BUILDS:
                    read.update(_before(new, NOISE_BUILDS), _before(old, LEVEL_BUILDS))
            return self._runner(read), self._named
        self.advance()
        stretch = self._stretches[0]
        runner = self._go_through(stretch, {*self._read_for(stretch), *self._compared})
        return runner, names[new - 1 if self._good is None else self._good] if new else None

    @cached_property
    def _compared(self) -> range:
        """The builds that relative scores are taken among: all of them or, of very many, the candidate's nearest."""
        names = self.line.names
        if not self.is_relative:
            return range(0)
        most = FEWEST_RELATIVE
        if len(names) > most:
            some, metrics = (
                _around(self._new, FEWEST_BUILDS, len(names)),
                self.tree.under(self.options.node).metrics,
            )
            samples = self.line.gather(names[some.start : some.stop]).samples
            size = sum(sample.metric.name in metrics for sample in samples)
            most = max(most, RELATIVE_SAMPLES * len(some) // max(size, len(some) * len(metrics)))
        return _around(self._new, most, len(names))

    @cached_property
    def _stretches(self) -> list[range]:
        """The stretches that are still to be gone through. The last ends with the candidate."""
        if not self._seeks or len(self._compared) == len(self.line.names):
            return [range(self._new + 1)]
        return [each for each in stretches(self.line.names[: self._new + 1]) if each.stop > self._start]

    def _read_for(self, stretch: range) -> set[int]:
        """Return the builds of a stretch, those that give them a track record, and the last good one with its own."""
        good = () if self._good is None else (self._good, *_before(self._good, LEVEL_BUILDS))
        return {*stretch, *_before(stretch.start, NOISE_BUILDS), *good}

    def _runner(self, read: Collection[int]) -> GateRunner:
        evidence = self.line.gather([self.line.names[place] for place in sorted(read)])
        return GateRunner(self.tree, evidence, self.options, self.line.marks)

    def _go_through(self, stretch: range, read: Collection[int]) -> GateRunner:
        """Gate the builds of a stretch in turn, up to the candidate, and keep the result."""
        names, key, runner = self.line.names, self._key(stretch, read), self._runner(read)
        kept, passed = self.line.kept.get(names[stretch.start]), dict[str, bool]()
        at = {self._places[name]: place for place, name in enumerate(runner.builds)}

        def passes(place: int, good: int) -> bool:
            if runner.passes_plainly(at[place], at[good]):
                return True
            pair = self._described((place, good)), self.is_relative and key
            record = runner.track.grounds(at[place], at[good]) if place >= FEWEST_BUILDS else b""
            grounds = _digest(repr(pair).encode() + record)
            known = kept.passed.get(grounds) if kept else None
            passed[grounds] = runner.passes(at[place], at[good]) if known is None else known
            return passed[grounds]

        for place in self._gated_in(stretch):
            if runner.has_score(at[place]) if self._good is None else passes(place, self._good):
                self._good = place
        result = StretchResult(key, None if self._good is None else names[self._good], passed)
        # The candidate's stretch is read in any case, so only its close looks are worth keeping.
        if self._new not in stretch or (passed and (kept is None or passed != kept.passed)):
            self.line.keep(names[stretch.start], result)
        return runner

    def _gated_in(self, stretch: range) -> range:
        return range(max(stretch.start, self._start), min(stretch.stop, self._new))

    def _key(self, stretch: range, read: Collection[int]) -> str:
        names = self.line.names
        gated, good = self._gated_in(stretch), self._good is not None and names[self._good]
        grounds = names[gated.start : gated.stop], good, self._described(sorted(read))
        return _digest(repr(grounds).encode())

    def _described(self, places: Sequence[int]) -> list[tuple[str, str | None, bool, bool]]:
        stamps, marks, names = self.line.stamps, self.line.marks, (self.line.names[at] for at in places)
        return [(name, stamps.get(name), name in marks.accepted, name in marks.left_out) for name in names]


def stretches(names: Sequence[str]) -> Iterator[range]:
    """Cut a line of builds into stretches. The first is longer, since no builds are read before it."""
    start, counted_from = 0, NOISE_BUILDS
    for place, name in enumerate(names):
        length = place - counted_from
        if length >= SHORTEST_STRETCH and (
            length == LONGEST_STRETCH or crc32(name.encode(errors="replace")) % _STARTING_NAMES == 0
        ):
            yield range(start, place)
            start = counted_from = place
    yield range(start, len(names))


def _before(place: int, most: int) -> range:
    return range(max(place - most, 0), place)


def _around(place: int, most: int, length: int) -> range:
    """Return so many places up to this one or, where there are fewer, the first so many."""
    return _before(min(max(place + 1, most), length), most)


def _digest(grounds: bytes) -> str:
    return blake2b(grounds, digest_size=12).hexdigest()
