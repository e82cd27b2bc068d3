"""The runs of the files that are being read, kept as versions whose points can be looked at again."""

import struct
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from operator import attrgetter
from tempfile import SpooledTemporaryFile
from typing import IO, cast

import msgspec
import numpy as np

from agentgauge.errors import BadInput
from agentgauge.identity.merging import Description, with_part
from agentgauge.identity.metric_maps import MetricMaps
from agentgauge.identity.tracks import Track, journal_track, track_of
from agentgauge.identity.versions import RunFile, RunVersion, depths
from agentgauge.records.grouping import grouped
from agentgauge.records.limits import MEGABYTE
from agentgauge.records.runs import Identity, Run
from agentgauge.records.samples import JOURNAL

# The head of a part on the shelf: where the part before starts, and each track's metric, bytes and two flags.
_CONTENTS = msgspec.msgpack.Decoder(tuple[int | None, list[tuple[str, int, bool, bool]]])
_LENGTH = struct.Struct("Q")
_PLACES_SHARED = 1000


@dataclass(slots=True, eq=False)
class _Arrival(RunVersion):
    """A version with the file that it is judged with, and the place of its last part on the shelf."""

    file: str = ""
    last_part: int | None = None


class Incoming:
    """The versions of runs in the files that are being read.

    A version's `key` and its first `run` are the identity of its parts. Points wait on the `shelf`, part by part.
    Each part has a list of its tracks and the place of the run's part before, so memory holds only the last place.
    """

    def __init__(self, shelf: IO[bytes], names: Sequence[str]) -> None:
        self.versions: dict[Hashable, _Arrival] = {}
        self._shelf, self._end = shelf, 0
        self._depths = depths(names)
        self._other_files: set[tuple[str, _Arrival]] = set()
        self._named: dict[str, bool] = {}
        self._sizes = MetricMaps[int]()
        self._shared = lru_cache(_PLACES_SHARED)(lambda place: place)

    def add(self, run: Run, file_name: str, *, named: bool) -> Identity:
        """Add a part of a run, and return its key. `named` says that a column of the file names its runs."""
        if (version := self.versions.get(key := run.identity)) is None:
            name = f"{run.name} ({run.occasion})" if run.occasion else run.name
            place = self._shared((run.variant, run.scenario, run.task))
            version = self.versions[key] = _Arrival(
                key, key, place, name, run.seed, run.state, variant=run.variant, file=file_name
            )
        else:
            said = with_part(Description({}, version.seed, None, version.state), run)
            version.seed, version.state = said.seed, said.state
        if version.file != file_name:
            self._other_files.update([(version.file, version), (file_name, version)])
            # A table lists all its runs and a journal only some, so a run that is in both is judged with the table.
            if run.series and not version.has_measurements:
                version.file = file_name
        self._named[file_name] = self._named.get(file_name, True) and (named or run.seed is not None)
        tracks = [(series.metric.name, track_of(series)) for series in run.series]
        for series in run.series:
            if series.steps is not None:
                version.reach = float(np.fmax.reduce(series.steps, initial=version.reach))
        if run.journal is not None:
            tracks.append((JOURNAL, journal_track(run.journal)))
        if tracks := [(name, track) for name, track in tracks if track.data]:
            self._keep(version, tracks)
        return cast(Identity, version.key)

    def shares(self) -> Iterator[tuple[str, RunVersion]]:
        """Yield each version with the name of every file that gave a part of it."""
        yield from ((version.file, version) for version in self.versions.values())
        yield from ((name, version) for name, version in self._other_files if name != version.file)

    @cached_property
    def sources(self) -> dict[str, RunFile]:
        """The files that gave runs, by name and in order."""
        own: dict[str, list[RunVersion]] = grouped(self.versions.values(), attrgetter("file"))
        return {
            name: RunFile(name, "incoming", own[name], self._depths.get(name, 1), named)
            for name, named in self._named.items()
            if name in own
        }

    def reset(self, variants: Mapping[str, Hashable]) -> None:
        """Make each version a run of its own again, in the variant that `variants` gives for its name, if any."""
        for key, version in self.versions.items():
            version.run, version.generation = key, 0
            version.place = self._shared((variants.get(version.variant, version.variant), *version.place[1:]))

    def tracks(self, version: RunVersion) -> dict[str, Track]:
        parts, start = [], self.versions[version.key].last_part
        while start is not None:
            self._shelf.seek(start)
            (length,) = _LENGTH.unpack(self._shelf.read(_LENGTH.size))
            start, listed = _CONTENTS.decode(self._shelf.read(length))
            parts.append([(name, Track(self._shelf.read(size), *flags)) for name, size, *flags in listed])
        pieces: dict[str, list[Track]] = {}
        for name, track in chain.from_iterable(reversed(parts)):
            pieces.setdefault(name, []).append(track)
        return {
            name: own[0] if len(own) == 1 else own[0]._replace(data=b"".join(piece.data for piece in own))
            for name, own in pieces.items()
        }

    def _keep(self, version: _Arrival, tracks: Sequence[tuple[str, Track]]) -> None:
        listed = [(name, len(track.data), track.stepped, track.worded) for name, track in tracks]
        contents = msgspec.msgpack.encode((version.last_part, listed))
        version.last_part = self._end
        try:
            for data in (_LENGTH.pack(len(contents)), contents, *(track.data for _, track in tracks)):
                self._end += self._shelf.write(data)
        except OSError as error:
            raise BadInput(f"The temporary folder cannot hold these runs ({error.strerror}).") from None
        sizes: dict[str, int] = {}
        for name, track in tracks:
            sizes[name] = (sizes.get(name) or version.sizes.get(name, 0)) + track.size
        version.sizes = self._sizes.updated(version.sizes, sizes)


@contextmanager
def incoming(names: Sequence[str]) -> Iterator[Incoming]:
    """Yield an empty `Incoming` for the files with these `names`.

    Add every run before asking for `sources` or `tracks`.
    """
    with SpooledTemporaryFile(max_size=8 * MEGABYTE) as shelf:
        yield Incoming(shelf, names)
