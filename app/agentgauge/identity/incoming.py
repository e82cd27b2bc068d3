"""The runs of the files that are being read, kept as versions whose points can be looked at again."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.identity.merging import Description, with_part
from agentgauge.identity.tracks import Track, journal_track, track_of
from agentgauge.identity.versions import RunFile, RunVersion, depths
from agentgauge.records.grouping import grouped
from agentgauge.records.limits import MEGABYTE
from agentgauge.records.runs import Run
from agentgauge.records.samples import JOURNAL

# A metric, where its points start on the shelf and how many bytes they take, and the track's two flags.
_Piece = tuple[str, int, int, bool, bool]


class Incoming:
    """The versions of runs in the files that are being read.

    A version's `key` and its first `run` are the identity of its parts. Points wait on the `shelf`. `shares` has
    each version with the name of every file that gave a part of it.
    """

    def __init__(self, shelf: IO[bytes], names: Sequence[str]) -> None:
        self.versions: dict[Hashable, RunVersion] = {}
        self.shares: set[tuple[str, RunVersion]] = set()
        self._shelf, self._end = shelf, 0
        self._depths = depths(names)
        self._described: dict[Hashable, Description] = {}
        self._files: dict[Hashable, str] = {}
        self._named: dict[str, bool] = {}
        self._pieces: dict[Hashable, list[_Piece]] = {}

    def add(self, run: Run, file_name: str, *, named: bool) -> None:
        """Add a part of a run. `named` says that a column of the file names its runs."""
        if (version := self.versions.get(key := run.identity)) is None:
            name = f"{run.name} ({run.occasion})" if run.occasion else run.name
            place = (run.variant, run.scenario, run.task)
            version = RunVersion(key, key, place, name, run.seed, run.state, variant=run.variant)
            self.versions[key], self._pieces[key] = version, []
        # A table lists all its runs and a journal only some, so a run that is in both is judged with the table.
        if key not in self._files or (run.series and not version.has_measurements):
            self._files[key] = file_name
        self._named[file_name] = self._named.get(file_name, True) and (named or run.seed is not None)
        self.shares.add((file_name, version))
        said = self._described[key] = with_part(self._described.get(key), run)
        version.seed, version.state = said.seed, said.state
        for series in run.series:
            self._keep(version, series.metric.name, track_of(series))
            if series.steps is not None:
                version.reach = float(np.fmax.reduce(series.steps, initial=version.reach))
        if run.journal is not None:
            self._keep(version, JOURNAL, journal_track(run.journal))

    @cached_property
    def sources(self) -> dict[str, RunFile]:
        """The files that gave runs, by name and in order."""
        own = grouped(self.versions.values(), lambda version: self._files[version.key])
        return {
            name: RunFile(name, "incoming", own[name], self._depths.get(name, 1), named)
            for name, named in self._named.items()
            if name in own
        }

    def reset(self, variants: Mapping[str, Hashable]) -> None:
        """Make each version a run of its own again, in the variant that `variants` gives for its name, if any."""
        for key, version in self.versions.items():
            version.run, version.generation = key, 0
            version.place = (variants.get(version.variant, version.variant), *version.place[1:])

    def tracks(self, version: RunVersion) -> dict[str, Track]:
        parts: dict[str, list[Track]] = {}
        for name, start, size, *flags in self._pieces[version.key]:
            self._shelf.seek(start)
            parts.setdefault(name, []).append(Track(self._shelf.read(size), *flags))
        return {
            name: own[0] if len(own) == 1 else own[0]._replace(data=b"".join(part.data for part in own))
            for name, own in parts.items()
        }

    def _keep(self, version: RunVersion, name: str, track: Track) -> None:
        if track.data:
            try:
                self._shelf.write(track.data)
            except OSError as error:
                raise BadInput(f"The temporary folder cannot hold these runs ({error.strerror}).") from None
            self._pieces[version.key].append((name, self._end, len(track.data), track.stepped, track.worded))
            self._end += len(track.data)
            version.sizes[name] = version.sizes.get(name, 0) + track.size


@contextmanager
def incoming(names: Sequence[str]) -> Iterator[Incoming]:
    """Yield an empty `Incoming` for the files with these `names`.

    Add every run before asking for `sources` or `tracks`.
    """
    with SpooledTemporaryFile(max_size=8 * MEGABYTE) as shelf:
        yield Incoming(shelf, names)
