"""Joining a journal to the measurements of the same run, where they come in two files."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from agentgauge.errors import BadInput
from agentgauge.formats.base import Format, InputFile, Role
from agentgauge.formats.measurements import table
from agentgauge.records.runs import Run

_TABLES_CONSULTED = 5
_PLACING: tuple[Role, ...] = ("scenario", "task", "run")


def introduce(formats: Mapping[InputFile, Format]) -> None:
    """Let each journal find out which columns place the runs of the tables beside it."""

    @cache
    def placing() -> dict[str, Role]:
        columns: dict[str, Role] = {}
        for file in [file for file, found in formats.items() if found is table.FORMAT][:_TABLES_CONSULTED]:
            with suppress(BadInput, OSError):  # It is refused when its turn comes.
                layout = table.layout_of(file)
                columns |= {layout.header[i]: role for role in _PLACING for i in layout.all(role)}
        return columns

    for file in formats:
        file.placing_beside = placing


@dataclass(slots=True)
class _Half:
    origin: str
    is_journal: bool
    seed: str | None


class Joiner:
    """Joins a journal's runs to the runs of the same name in a table.

    Runs are one if a column of each file names them alike, in one variant, scenario and task, with no other seed. A
    run joins the only namesake that came before it, if just one of the two is a journal. Halves that are less
    alike, or that come apart, are matched when they are scored: see `journal.matching`.
    """

    def __init__(self) -> None:
        self._halves: defaultdict[object, list[_Half]] = defaultdict(list)
        self._origins: dict[object, str] = {}

    def joined(self, run: Run, file: InputFile) -> Run:
        """The part of a run, with the origin of its other half if it has one."""
        if run.identity not in self._origins:
            self._origins[run.identity] = self._origin(run) if "run" in file.roles.values() else run.origin
        origin = self._origins[run.identity]
        return run if origin == run.origin else replace(run, origin=origin)

    def _origin(self, run: Run) -> str:
        own = _Half(run.origin, run.journal is not None, run.seed)
        namesakes = self._halves[run.variant, run.scenario, run.task, run.name, run.occasion]
        namesakes.append(own)
        first = namesakes[0]
        same_seed = None in (first.seed, own.seed) or first.seed == own.seed
        fits = len(namesakes) == 2 and first.is_journal != own.is_journal and same_seed
        return first.origin if fits else own.origin
