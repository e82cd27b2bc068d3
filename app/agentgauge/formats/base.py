"""What every format is given, and what it must provide."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path, PurePath
from typing import Any, Literal, Protocol, TypeVar

from agentgauge.errors import BadInput, Diagnostic, Hint, Place
from agentgauge.formats.source import TABLES, FileHead, Kind, open_source
from agentgauge.records.limits import Limits
from agentgauge.records.matches import Match
from agentgauge.records.runs import Overlap, Run, plain_name

T = TypeVar("T")

# "metric" is a column of measurements. A long table has "name" and "value" instead, and maybe "unit".
Role = Literal[
    "variant",
    "run",
    "step",
    "time",
    "agent",
    "scenario",
    "task",
    "state",
    "parameter",
    "metric",
    "name",
    "value",
    "unit",
    "kind",
    "to",
    "text",
    "player",
    "result",
    "match",
    "side",
    "seed",
    "rater",
    "criterion",
    "ignore",
]
# These name the fields of a journal's events, and mean nothing in a table of measurements.
EVENT_ROLES: tuple[Role, ...] = ("kind", "to", "text")
# Any of these makes a table one of matches.
MATCH_ROLES: tuple[Role, ...] = ("player", "result", "match", "side", "seed", "rater", "criterion")


class NothingToRead(BadInput):
    """A file of a known format that holds no data. In a folder, it is skipped."""


@dataclass(frozen=True)
class ReadOptions:
    """The choices that the user makes about reading files; the rest is found from the content.

    Saved as JSON, this is a mapping. `roles` maps a column's name to its role. `variant` puts every run in one
    variant of that name. `overlap` overrules what becomes of runs that an earlier file has too. `time_format` is in
    strptime's codes.
    """

    roles: Mapping[str, Role] = field(default_factory=dict)
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    pattern: str | None = None
    variant_from: Literal["folder", "file"] | None = None
    variant: str | None = None
    sheet: str | None = None
    format: str | None = None
    delimiter: str | None = None
    overlap: Overlap | None = None
    time_format: str | None = None


@dataclass(eq=False)
class InputFile:
    """One file to read, with the options in force and what reading it has found.

    `name` is the file as messages call it, and its runs' `origin`. `label` is the variant of a file
    that names none: its stem, or the nearest folder that differs where stems are equal. `location` is
    where it lies on the user's machine, as far as that is known.
    """

    path: Path
    name: str
    label: str
    folder: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)
    limits: Limits = field(default_factory=Limits)
    location: PurePath = field(default_factory=PurePath)

    warnings: list[Diagnostic] = field(default_factory=list, init=False)
    # Each column's role as it was read, and a few of its cells, for the preview.
    roles: dict[str, Role] = field(default_factory=dict, init=False)
    examples: dict[str, list[str]] = field(default_factory=dict, init=False)
    bytes_read: int = field(default=0, init=False)
    # The files of the same format that are read with this one, and the parameters that vary among them.
    peers: Sequence["InputFile"] = field(default=(), init=False, repr=False)
    varying: set[str] | None = field(default=None, init=False)
    # For a journal: the scenario, task and run columns of the tables that are read with it.
    placing_beside: Callable[[], Mapping[str, Role]] = field(default=dict, init=False, repr=False)
    memo: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def source(self) -> FileHead:
        return open_source(self.path)

    def refusal(
        self, cause: str, line: int | None = None, column: str | None = None, *, hint: Hint = ""
    ) -> BadInput:
        return BadInput(cause, place=Place(self.name, line, column), hint=hint)

    def warn(
        self, code: str, cause: str, line: int | None = None, column: str | None = None, *, hint: Hint = ""
    ) -> None:
        """Add a warning, once, however many passes over the file meet its cause."""
        warning = Diagnostic(code, cause, Place(self.name, line, column), hint)
        if warning not in self.warnings:
            self.warnings.append(warning)


class Warn(Protocol):
    """A file's `warn`, for readers that need nothing else of the file."""

    def __call__(self, code: str, cause: str, *, hint: Hint = "") -> None: ...


def no_warning(code: str, cause: str, *, hint: Hint = "") -> None:
    """A `Warn` for input that has no file."""


@dataclass(frozen=True)
class Bundle:
    """Files that are read as one, such as the parts of a resumed training. The first stands for them all.

    One that `leads` says what variant and run it is for the other logs of the same training too.
    """

    files: Sequence[InputFile]
    read: Callable[[], Iterator[Run]]
    leads: bool = False


@dataclass(frozen=True)
class Format:
    """A file format, with the functions that recognise and read it.

    `recognises` looks at the start of a file. `read` streams it, a large run in successive parts. `columns` lists
    the names that roles may refer to, where those are not a table's header. `bundles` is given the files of this
    format and then all the files, and finds those that are read together instead of by `read`. A format is asked
    only about files of its `kinds`. One that has `matches` needs no runs, and then its `read` is `no_runs`.
    """

    name: str
    title: str
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile], Iterator[Run]]
    columns: Callable[[InputFile], Sequence[str]] | None = None
    bundles: Callable[[Sequence[InputFile], Sequence[InputFile]], Iterable[Bundle]] | None = None
    kinds: frozenset[Kind] = TABLES
    matches: Callable[[InputFile], Iterator[Match]] | None = None


def no_runs(_file: InputFile) -> Iterator[Run]:
    """The `read` of a format that holds only matches."""
    return iter(())


def once_per_file(find: Callable[[InputFile], T]) -> Callable[[InputFile], T]:
    """Remember what `find` says of a file, since every format asks the same questions of it."""

    @wraps(find)
    def remembered(file: InputFile) -> T:
        if find not in file.memo:
            file.memo[find] = find(file)
        found: T = file.memo[find]
        return found

    return remembered


def find_column(header: Sequence[str], *names: str) -> int | None:
    """The index of the first of `names` in `header`. An exact match beats one by `plain_name`.

    A column without a name answers to the one that pandas gives it, such as `Unnamed: 0`.
    """
    plain = [plain_name(column or f"Unnamed: {index}") for index, column in enumerate(header)]
    for name in names:
        if name in header:
            return header.index(name)
        if plain_name(name) in plain:
            return plain.index(plain_name(name))
    return None
