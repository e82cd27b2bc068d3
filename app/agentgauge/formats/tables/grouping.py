"""Which run each row of a table belongs to."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from sys import intern
from typing import NamedTuple

import numpy as np

from agentgauge.errors import naming_options
from agentgauge.formats.base import InputFile, Role
from agentgauge.formats.cells import MISSING
from agentgauge.formats.naming import name_and_occasion
from agentgauge.formats.paths import own_name
from agentgauge.formats.points import PointBuffer
from agentgauge.formats.tables.columns import Column
from agentgauge.formats.tables.layout import TableLayout, setting
from agentgauge.formats.tables.rows import RowBlock
from agentgauge.formats.tables.states import state_of
from agentgauge.records.arrays import Codes, Ints
from agentgauge.records.runs import Run, plain_name
from agentgauge.scoring.segments import Segments
from agentgauge.wording import listing, quoted

_WHOLE = re.compile(r"-?\d+[.,]0")
_RUNS_AT_HAND = 10_000


class _Place(NamedTuple):
    variant: str
    scenario: str
    task: str


class RowGrouper:
    """Assigns each row to a run.

    Registers each new run with `points`. A parameter that changes within a run is dropped. Without a run column, a
    file that has each variant once in each scenario or task is one run of it, so all those share the file's name.
    Rows that repeat a place are numbered, and share no name.
    """

    def __init__(
        self, file: InputFile, layout: TableLayout, points: PointBuffer, *, has_repeats: bool
    ) -> None:
        self._file, self._layout, self._points = file, layout, points
        self._has_repeats, self._own_name = has_repeats, own_name(file)
        self._codes: dict[tuple[_Place, tuple[str, ...] | int], int] = {}
        self._by_cells: dict[tuple[str, ...], int] = {}
        roles: tuple[Role, ...] = ("variant", "scenario", "task", "run")
        self._naming = [index for role in roles for index in layout.all(role)]
        self._parameters = list(layout.all("parameter"))
        self._repeats: Counter[tuple[_Place, str]] = Counter()
        self._numbered: Counter[str] = Counter()
        # Runs with equal parameters share one mapping of them.
        self._shared: Callable[[tuple[tuple[str, str], ...]], dict[str, str]] = lru_cache(_RUNS_AT_HAND)(dict)
        self._stated: set[int] = set()
        # A level or a task is counted, whereas a scenario may be named after a setting such as 1.0.
        chosen = "scenario" in file.options.roles.values()
        self._as_typed = {
            i for i in layout.all("scenario") if chosen or plain_name(layout.header[i]) == "scenario"
        }

    def runs_of(self, block: RowBlock) -> Codes:
        layout = self._layout
        if layout.by_row:
            firsts = groups = np.arange(len(block))
            run_of = self._next_repeat
        else:
            keys = [*self._naming, *layout.all("state"), *self._parameters]
            firsts, groups = distinct_rows([block.columns[index] for index in keys], len(block))
            run_of = self._known_run
        codes = np.array([run_of(block, row) for row in firsts.tolist()], np.int32)
        self._drop_changing(block, firsts, codes)
        self._note_states(block, firsts, codes)
        return codes.take(groups)

    def finish(self, worded: Collection[str]) -> None:
        """Warn of doubtful runs and variants. `worded` are the metrics that hold text."""
        layout = self._layout
        self._warn_of_spellings()
        if layout.by_row and not layout.all("task") and max(self._repeats.values(), default=0) > 1:
            each = "each repeat of a metric" if layout.all("name") else "each row"
            spare = [layout.header[c] for c in layout.all("metric") if layout.header[c] in worded]
            spare += [layout.header[c] for c in layout.all("parameter")]
            names = "" if layout.all("variant") else listing(map(quoted, spare[:3]), last="or")
            advice = "If a column does, such as a session's number, name it with"
            hint = naming_options(advice, "--run-by", "--step-by")
            if names:
                hint += naming_options(f" If {names} is the variant, name it with", "--variant-by")
            cause = f"no column names a run, step or agent, so {each} is taken as a run of its own."
            self._file.warn("run_per_row", cause, hint=hint)

    def _warn_of_spellings(self) -> None:
        first: dict[str, str] = {}
        for name in dict.fromkeys(place.variant for place, _ in self._codes):
            other = first.setdefault(unicodedata.normalize("NFKC", name).casefold().strip("*. "), name)
            if other != name:
                self._file.warn(
                    "spellings",
                    f"{quoted(other)} and {quoted(name)} were read as two variants.",
                    hint="If they are one, spell them alike.",
                )
                return

    def _known_run(self, block: RowBlock, row: int) -> int:
        cells = tuple([block.columns[index][row] for index in self._naming])
        if cells not in self._by_cells:
            if len(self._by_cells) >= _RUNS_AT_HAND:
                self._by_cells.clear()
            self._by_cells[cells] = self._named_run(block, row)
        return self._by_cells[cells]

    def _named_run(self, block: RowBlock, row: int) -> int:
        layout, place = self._layout, self._place(block, row)
        cells = {layout.header[i]: self._required(block, row, i, "run") for i in layout.all("run")}
        if (key := (place, tuple(cells.values()))) not in self._codes:
            seed = None if layout.seed is None else layout.header[layout.seed]
            name, occasion = name_and_occasion(cells, seed, place.task)
            name = name or (self._own_name if place.scenario or place.task else self._file.label)
            self._codes[key] = self._new_run(block, row, place, name, occasion)
        return self._codes[key]

    def _next_repeat(self, block: RowBlock, row: int) -> int:
        place = self._place(block, row)
        counted = (place, self._cell(block, row, self._layout.one("name")))
        self._repeats[counted] += 1
        if (key := (place, self._repeats[counted])) not in self._codes:
            self._numbered[place.variant] += 1
            name = str(self._numbered[place.variant])
            if place.scenario or place.task:
                # Another file may hold the variant's other scenarios or tasks, and it also counts from 1.
                is_repeat = self._has_repeats or self._repeats[counted] > 1
                name = f"{self._own_name} {name}" if is_repeat else self._own_name
            self._codes[key] = self._new_run(block, row, place, name)
        return self._codes[key]

    def _place(self, block: RowBlock, row: int) -> _Place:
        scenario, task = self._layout.all("scenario"), self._layout.all("task")
        # Very many runs may share these names.
        return _Place(
            intern(str(self._variant(block, row))),
            intern(str(self._joined(block, row, scenario))) if scenario else "",
            intern(str(self._joined(block, row, task))) if task else "",
        )

    def _joined(self, block: RowBlock, row: int, columns: Sequence[int]) -> str:
        cells = ((index, block.columns[index][row]) for index in columns)
        return ", ".join(cell if index in self._as_typed else _whole(cell) for index, cell in cells if cell)

    def _new_run(self, block: RowBlock, row: int, place: _Place, name: str, occasion: str = "") -> int:
        layout = self._layout
        seed = self._cell(block, row, layout.seed)
        # One column that simply names the variant is no parameter.
        varied = layout.all("variant") if layout.by_parameters or len(layout.all("variant")) > 1 else []
        named = sorted({*varied, *self._parameters, *([] if layout.seed is None else [layout.seed])})
        run = Run(
            variant=place.variant,
            name=intern(str(name)),
            parameters=self._shared(
                tuple(
                    (layout.header[i], setting(block.columns[i][row])) for i in named if block.columns[i][row]
                )
            ),
            seed=intern(str(_whole(seed))) if seed not in ("", "None") else None,
            scenario=place.scenario or None,
            task=place.task or None,
            occasion=occasion,
        )
        return self._points.new_run(run)

    def _note_states(self, block: RowBlock, rows: Ints, codes: Codes) -> None:
        # A run has crashed if any of its rows says so, and is running until one says that it has ended.
        if (column := self._layout.one("state")) is None:
            return
        runs, cells = self._points.runs, block.columns[column]
        for row, code in zip(rows.tolist(), codes.tolist(), strict=True):
            if cells[row] not in MISSING:
                state = state_of(cells[row], outcomes=self._layout.outcomes) or "finished"
                if code not in self._stated or state == "crashed" or runs[code].state == "running":
                    runs[code] = replace(runs[code], state=state)
                self._stated.add(code)

    def _variant(self, block: RowBlock, row: int) -> str:
        columns = self._layout.all("variant")
        if self._layout.by_parameters or len(columns) > 1:
            cells = [block.columns[index][row] for index in columns]
        else:
            cells = [self._required(block, row, index, "variant") for index in columns]
        return self._layout.variant_of(cells) if columns else self._file.label

    def _required(self, block: RowBlock, row: int, index: int, role: str) -> str:
        if not (cell := block.columns[index][row]):
            cause = f"the cell is empty, so this row has no {role}."
            hint = naming_options("Fill it in, or drop the column with", "--ignore")
            raise self._file.refusal(cause, block.lines[row], self._layout.header[index], hint=hint)
        return cell

    @staticmethod
    def _cell(block: RowBlock, row: int, index: int | None) -> str:
        return "" if index is None else block.columns[index][row]

    def _drop_changing(self, block: RowBlock, rows: Ints, codes: Codes) -> None:
        runs = self._points.runs
        for index in list(self._parameters):
            name, cells = self._layout.header[index], block.columns[index]
            for row, code in zip(rows.tolist(), codes.tolist(), strict=True):
                if (value := setting(cells[row])) and runs[code].parameters.get(name, value) != value:
                    self._drop(index, runs[code], block.lines[row])
                    break

    def _drop(self, index: int, run: Run, line: int) -> None:
        name, runs = self._layout.header[index], self._points.runs
        self._parameters.remove(index)
        for code, known in enumerate(runs):
            kept = {key: value for key, value in known.parameters.items() if key != name}
            runs[code] = replace(
                known, parameters=kept, seed=None if index == self._layout.seed else known.seed
            )
        self._file.warn(
            "column_left_out",
            f"this changes within the run {quoted(run.name)}, so it is no parameter and was left out.",
            line,
            name,
            hint=naming_options("If it tells runs or variants apart, say so with", "--run-by", "--variant-by")
            + naming_options(" If it is measured, use", "--metric"),
        )


def _whole(cell: str) -> str:
    """Write 1.0 as 1, since a column with one gap comes out of pandas so and must still pair with 1, 2."""
    return cell[:-2] if _WHOLE.fullmatch(cell) else cell


def distinct_rows(columns: Sequence[Column], size: int) -> tuple[Ints, Ints]:
    """The first row of each distinct combination of cells, in order; and each row's place in that list."""
    groups = np.zeros(size, np.int64)
    for column in columns:
        if len(column.distinct) > 1:
            if int(groups.max()) * len(column.distinct) > 1 << 61:
                groups = np.unique(groups, return_inverse=True)[1]
            groups *= len(column.distinct)
            groups += column.coded()[0]
    if not groups.any():
        return np.zeros(1, np.int64), groups
    alike = Segments.of(groups)
    _, firsts, places = np.unique(groups[alike.starts], return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return alike.starts[firsts[order]], alike.spread(np.argsort(order)[places])
