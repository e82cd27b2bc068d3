"""What every journal format shares: from its lines to runs, in parts, with the unread lines counted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from agentgauge.formats.base import InputFile, Role, find_column
from agentgauge.formats.cells import Mark
from agentgauge.formats.header import USUAL_NAMES
from agentgauge.formats.journals.builder import Builder
from agentgauge.formats.journals.fields import Fields, as_json, as_text, clean
from agentgauge.formats.journals.times import Unreadable
from agentgauge.formats.layout import chosen_roles
from agentgauge.records.journals import UNREAD_SHOWN, Unread, UnreadLine
from agentgauge.records.runs import Run, is_seed, variant_name
from agentgauge.wording import count, quoted

PART_EVENTS = 20_000

_HELD_EVENTS = 100_000
_SHOWN_CHARACTERS = 300
_RENAMED: dict[Role, str] = {"agent": "agent", "step": "tick", "time": "time"}
_PLACING: tuple[Role, ...] = ("variant", "run", "scenario")


@dataclass(frozen=True, slots=True)
class Skipped:
    """A line that is no event in its format."""

    text: str
    reason: str


# A line's number, and what it holds.
Entry = tuple[int, Fields | Skipped]


@dataclass(frozen=True)
class Columns:
    """The keys that place an event in a variant, run and scenario, and those that the user gave a role."""

    placing: dict[Role, list[str]] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    dropped: frozenset[str] = frozenset()

    @classmethod
    def among(cls, file: InputFile, keys: Sequence[str]) -> "Columns":
        roles = {keys[column]: role for column, role in chosen_roles(file, keys).items()}
        for role in _PLACING:
            free = [key for key in keys if key not in roles]
            if role not in roles.values() and (column := find_column(free, *USUAL_NAMES[role])) is not None:
                roles[free[column]] = role
        placing = {role: [key for key in roles if roles[key] == role] for role in _PLACING}
        renamed = {key: _RENAMED[role] for key, role in roles.items() if role in _RENAMED}
        dropped = {key for key, role in roles.items() if role in (*_PLACING, "ignore")}
        return cls({role: held for role, held in placing.items() if held}, renamed, frozenset(dropped))

    def event(self, fields: Fields) -> Fields:
        if not (self.dropped or self.renamed):
            return fields
        kept = {key: fields[key] for key in fields if key not in self.dropped and key not in self.renamed}
        return kept | {name: fields[key] for key, name in self.renamed.items() if key in fields}


def runs_of(
    file: InputFile, entries: Iterable[Entry], columns: Columns | None = None, mark: Mark | None = None
) -> Iterator[Run]:
    """The file's runs in parts. The lines that gave no event go with the first run."""
    journals = _Journals(file, columns or Columns(), file.options.decimal or mark or ".")
    for line, entry in entries:
        if isinstance(entry, Skipped):
            journals.skip(line, entry)
        elif journals.add(line, entry):
            yield from journals.full_parts()
    yield from journals.last_parts()


class _Journals:
    def __init__(self, file: InputFile, columns: Columns, mark: Mark) -> None:
        self._file = file
        self._columns = columns
        self._mark = mark
        self._keys = [key for keys in columns.placing.values() for key in keys]
        self._open: dict[tuple[str, ...], tuple[Run, Builder]] = {}
        self._read: dict[Builder, Run] = {}
        self._held = 0
        self._unread: list[UnreadLine] = []
        self._unread_count = 0

    def add(self, line: int, fields: Fields) -> bool:
        """Whether it is time to hand over parts."""
        place = tuple([clean(as_text(fields.get(key))) for key in self._keys])
        if place not in self._open:
            self._open[place] = self._run(place), Builder(self._file.warn, self._mark)
        run, builder = self._open[place]
        try:
            builder.add(line, self._columns.event(fields))
        except Unreadable as fault:
            self.skip(line, Skipped(as_json({k: v for k, v in fields.items() if v != ""}), str(fault)))
            return False
        self._read[builder] = run
        self._held += 1
        return len(builder) >= PART_EVENTS or self._held >= _HELD_EVENTS

    def skip(self, line: int, skipped: Skipped) -> None:
        self._unread_count += 1
        if len(self._unread) < UNREAD_SHOWN:
            self._unread.append(
                UnreadLine(line, clean(skipped.text[:_SHOWN_CHARACTERS]), clean(skipped.reason))
            )

    def full_parts(self) -> Iterator[Run]:
        least = 1 if self._held >= _HELD_EVENTS else PART_EVENTS
        for builder, run in self._read.items():
            if len(builder) >= least:
                self._held -= len(builder)
                yield replace(run, journal=builder.take())

    def last_parts(self) -> Iterator[Run]:
        unread = Unread(self._unread_count, tuple(self._unread))
        if unread.count:
            self._report(unread)
        for builder, run in self._read.items():
            if len(builder) or unread.count:
                yield replace(run, journal=builder.take(unread))
                unread = Unread()

    def _report(self, unread: Unread) -> None:
        first = unread.first[0]
        example = f"line {first.file_line}, {quoted(first.text)}: {first.reason}."
        if not self._read:
            raise self._file.refusal(f"no line could be read. The first is {example}")
        which = "It is" if unread.count == 1 else "The first is"
        self._file.warn(f"{count(unread.count, 'line')} could not be read. {which} {example}")

    def _run(self, place: tuple[str, ...]) -> Run:
        cells = dict(zip(self._keys, place, strict=True))
        variant, run, scenario = (
            {key: cells[key] for key in self._columns.placing.get(role, ()) if cells[key]}
            for role in _PLACING
        )
        return Run(
            variant=(variant_name(variant) if len(variant) > 1 else "".join(variant.values()))
            or self._file.label,
            name=", ".join(run.values()) or self._file.path.stem,
            parameters=variant if len(variant) > 1 else {},
            seed=next((value for key, value in run.items() if is_seed(key)), None),
            scenario=", ".join(scenario.values()) or None,
        )
