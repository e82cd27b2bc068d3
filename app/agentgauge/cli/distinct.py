"""Telling which runs of several files are the same, with no database in between."""

from collections.abc import Iterator

from agentgauge.formats.reading import Reading
from agentgauge.identity.incoming import incoming
from agentgauge.identity.ledger import Ledger
from agentgauge.identity.versions import RunVersion, standing
from agentgauge.records.runs import Run


class DistinctRuns:
    """Iterate over it, once, for the parts of runs. `versions` then has those that make up each distinct run."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.versions: list[list[RunVersion]] = []

    def __iter__(self) -> Iterator[Run]:
        files = list(self._reading.formats)
        with incoming([file.name for file in files]) as new:
            for file in files:
                for run in self._reading.runs_of(file):
                    new.add(run, file.name, named="run" in file.roles.values())
                    yield run
            ledger = Ledger(lambda versions: list(map(new.tracks, versions)), files[0].options.overlap)
            for file in files:
                for note in ledger.admit(new.sources[file.name]) if file.name in new.sources else ():
                    file.warn(note.code, note.cause, hint=note.hint)
        self.versions = [own for versions in ledger.runs.values() if (own := standing(versions))]
