"""The role of each of a table's columns: as its format suggests, unless the user says otherwise."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from agentgauge.errors import naming_options
from agentgauge.formats.base import EVENT_ROLES, InputFile, Role, find_column
from agentgauge.formats.naming import chosen_seed, seed_kind
from agentgauge.formats.tables.header import USUAL_NAMES
from agentgauge.formats.tables.rows import Table
from agentgauge.records.grouping import grouped
from agentgauge.records.runs import is_seed, variant_name
from agentgauge.wording import listing, quoted

# What times mean for a run's rows where there are no steps. A "clock" orders them. So does the time "elapsed",
# which also stands in for their steps. Independent "matches" all count, whenever they were played. With "none",
# a metric named `time` is how long each row took.
Order = Literal["clock", "elapsed", "matches", "none"]

_SINGLE: tuple[Role, ...] = ("step", "time", "agent", "state", "name", "value", "unit")
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))([eE][-+]?\d+)?")
_INDEX = re.compile(r"(Unnamed: \d+(\.\d+)?)?")


Settings = Mapping[str, set[str]]


@dataclass(frozen=True)
class TableLayout:
    """The roles of a table's columns.

    `roles` has one for each column. The other fields are for formats that know more of theirs. `renamed` gives a
    column's metric and agent where they are not just its name. `shared` are columns of the whole system that repeat
    on each agent's row. `by_parameters` names a variant `q=0.5` even where one column tells variants apart.
    `episodes` says that each row is one. With `outcomes`, the state column's `failed` is a result, and no crash. In
    a `plain` table, rows that share their place in a run may be repeated measurements; in a trainer's log, the
    later is a correction. `seeds` are the columns that may hold the seed, where the rows have settled that. A
    `series` has no run column, and yet its times show its rows to be one run.
    """

    header: Sequence[str]
    roles: Sequence[Role]
    renamed: Mapping[int, tuple[str, str | None]] = field(default_factory=dict)
    shared: frozenset[int] = frozenset()
    by_parameters: bool = False
    episodes: bool = False
    order: Order = "clock"
    outcomes: bool = False
    plain: bool = False
    seeds: Sequence[int] | None = None
    series: bool = False

    def all(self, role: Role) -> list[int]:
        return self._columns.get(role, [])

    def one(self, role: Role) -> int | None:
        return next(iter(self.all(role)), None)

    def metric_and_agent(self, column: int) -> tuple[str, str | None]:
        return self.renamed.get(column, (self.header[column], None))

    @cached_property
    def seed(self) -> int | None:
        named = (*self.all("run"), *self.all("parameter"))
        seeds = {
            self.header[index]: index
            for index in named
            if (is_seed(self.header[index]) if self.seeds is None else index in self.seeds)
        }
        run_columns = [self.header[index] for index in self.all("run")]
        chosen = chosen_seed(list(seeds), run_columns, bool(self.all("task")))
        return None if chosen is None else seeds[chosen]

    @cached_property
    def by_row(self) -> bool:
        """Whether each row is a run of its own, since nothing says otherwise."""
        return not (self.all("run") or self.all("step") or self.all("agent") or self.series)

    @cached_property
    def clock(self) -> int | None:
        """The column of times. Without steps, a metric named `time` also puts a run's rows in order."""
        if self.all("time") or self.all("step") or self.order == "none":
            return self.one("time")
        found = find_column([self.header[index] for index in self.all("metric")], "time")
        return None if found is None else self.all("metric")[found]

    def variant_of(self, cells: Sequence[str]) -> str:
        """The variant that the cells of the variant columns name."""
        if len(cells) == 1 and not self.by_parameters:
            return cells[0]
        named = {
            self.header[index]: setting(cell) for index, cell in zip(self.all("variant"), cells, strict=True)
        }
        return variant_name(named) or ", ".join(cells)

    @cached_property
    def _columns(self) -> dict[Role, list[int]]:
        return grouped(range(len(self.roles)), lambda column: self.roles[column])


def setting(cell: str) -> str:
    """A parameter's value, the same whichever decimal mark the file was saved with."""
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell


def chosen_roles(file: InputFile, header: Sequence[str]) -> dict[int, Role]:
    """The roles that the user gave to columns of this file."""
    found = ((find_column(header, name), role) for name, role in file.options.roles.items())
    return {index: role for index, role in found if index is not None}


def usual_roles(table: Table, chosen: Mapping[int, Role]) -> list[Role]:
    """The roles of a plain table's columns: those chosen, and for the rest by their names."""
    roles = dict(chosen)
    for role, names in USUAL_NAMES.items():
        free = ["" if index in roles else name for index, name in enumerate(table.header)]
        if role not in roles.values() and (index := find_column(free, *names)) is not None:
            roles[index] = role
    long = {"name", "value"} <= set(roles.values())
    for index, role in list(roles.items()):
        # In a wide table these are ordinary names for metrics: `value`, `unit`, or `time` taken.
        ordinary = role in ("name", "value", "unit") or (role == "time" and table.find("time") == index)
        if ordinary and not long and index not in chosen:
            del roles[index]
    return [roles.get(index) or _spare_role(name, long) for index, name in enumerate(table.header)]


def overruled(file: InputFile, header: Sequence[str], suggested: Sequence[Role]) -> list[Role]:
    """A format's own roles with the user's in their place. A column that loses its role stays useful."""
    chosen = chosen_roles(file, header)
    taken = set(chosen.values()) - {"metric", "parameter", "ignore"}
    spare: dict[Role, Role] = {"variant": "parameter", "run": "parameter", "step": "metric"}
    return [
        chosen.get(index) or (spare.get(role, "ignore") if role in taken else role)
        for index, role in enumerate(suggested)
    ]


def check(file: InputFile, layout: TableLayout) -> None:
    """Refuse roles that cannot be read together, and note them for the preview."""
    file.roles = {name: role for name, role in zip(layout.header, layout.roles, strict=True) if name}
    check_single(file, list(zip(layout.header, layout.roles, strict=True)), (*_SINGLE, *EVENT_ROLES))
    if any(map(layout.all, EVENT_ROLES)):
        raise file.refusal(
            "a journal needs a column for the agent, and one for the kind of event or its text."
        )
    if bool(layout.all("name")) != bool(layout.all("value")):
        raise file.refusal("a long table needs both a column of metric names and a column of values.")
    if not layout.all("metric") and not layout.all("value"):
        raise file.refusal(
            "no column is left to hold measurements.",
            hint=naming_options("Add one, or name it with", "--metric"),
        )


def check_single(file: InputFile, columns: Collection[tuple[str, Role]], single: Sequence[Role]) -> None:
    for role in single:
        if len(names := [quoted(name) for name, given in columns if given == role]) > 1:
            noun = "recipient" if role == "to" else role
            raise file.refusal(f"only one column can be the {noun}, but {listing(names)} are.")


def is_index(name: str) -> bool:
    """Whether a column has no name, or the one that pandas gives to such a column."""
    return _INDEX.fullmatch(name) is not None


def _spare_role(name: str, long: bool) -> Role:
    if is_index(name):
        return "ignore"
    return "parameter" if long or seed_kind(name) is not None else "metric"


# Variants made from the parameters that vary, for the formats that run a grid of them.


def varying(file: InputFile, settings_of: Callable[[InputFile], Settings]) -> set[str]:
    """The parameters, less any seed, that take several values in the files of this format.

    Two halves of one grid, each with its own fixed `n`, must not fall into the same variants.
    """
    first = file.peers[0] if file.peers else file
    if first.varying is None:
        values: dict[str, set[str]] = {}
        for peer in file.peers or [file]:
            for name, found in settings_of(peer).items():
                values.setdefault(name, set()).update(found)
            if peer is not file:
                peer.memo.clear()
        first.varying = {name for name, found in values.items() if len(found) > 1 and not is_seed(name)}
    return first.varying


def grid_layout(
    file: InputFile,
    header: Sequence[str],
    roles: Sequence[Role],
    varied: set[str],
    shared: frozenset[int] = frozenset(),
) -> TableLayout:
    """The layout in which the varied ones among the parameters name the variant."""
    suggested: list[Role] = [
        "variant" if role == "parameter" and name in varied else role
        for name, role in zip(header, roles, strict=True)
    ]
    return TableLayout(header, overruled(file, header, suggested), shared=shared, by_parameters=True)
