"""Rows of one run that nothing orders: whether they are averaged, and which column seems to tell them apart."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from agentgauge.errors import Hint, Option, naming_options
from agentgauge.formats.base import InputFile, Role
from agentgauge.formats.cells import MISSING
from agentgauge.formats.tables.keys import MOST_CELLS, Keys, hashes
from agentgauge.formats.tables.layout import TableLayout, is_index
from agentgauge.formats.tables.rows import RowBlock, Table
from agentgauge.records.arrays import Ints
from agentgauge.records.grouping import grouped
from agentgauge.records.runs import plain_name
from agentgauge.wording import listing, quoted

_SAMPLED_CELLS = 200_000
# These names say too little to give a column its role, but enough to suggest one.
_LIKELY: dict[Role, str] = {
    "variant": "policy|model|algo|algorithm|method|ai|brain|condition|build|config|system|experiment|version",
    "agent": "player|npc|character|bot|robot|unit|actor|who",
    "task": "id|problem|case|testcase|test|prompt|sample|example|puzzle|query",
    "step": "round|turn|cycle|t|day|wave|lap|update|iter|iteration|epoch|checkpoint|timestep",
    "run": "run|trial|seed|attempt|repeat|rep|fold|episode|game|match|session",
}


class Repeats:
    """Finds the rows that share their place in a run.

    Add each block of a table, and then `settle`. After that, `found` says whether any rows share their place.
    """

    def __init__(self, layout: TableLayout) -> None:
        self._layout = layout
        place = layout.one("step") if layout.all("step") or layout.by_row else layout.clock
        owners: tuple[Role, ...] = ("variant", "scenario", "task", "run", "agent", "name")
        self._key = [*(c for role in owners for c in layout.all(role)), *([] if place is None else [place])]
        self._hashes: list[Ints] = []
        self._rows = 0
        self._stepless = True
        self.found = True

    def add(self, block: RowBlock) -> None:
        if self._rows < MOST_CELLS:
            self._hashes.append(self._places(block))
            self._rows += len(block)
        if self._stepless and (step := self._layout.one("step")) is not None:
            self._stepless = set(block.columns[step].distinct) <= {"0", ""}

    def settle(self, file: InputFile, table: Table) -> bool:
        """Whether rows that share their place in a run are averaged. If so, a warning says which they are."""
        layout, held, self._hashes = self._layout, self._hashes, []
        # MLflow's exports have step 0 where none was given, and their times order them.
        if self._stepless and layout.all("step") and layout.all("time"):
            return False
        ordered = np.concatenate(held)
        del held
        ordered.sort()
        again = ordered[1:][ordered[1:] == ordered[:-1]]
        self.found = bool(len(again))
        if layout.by_row and not layout.all("task"):
            return False
        if not self.found:
            return not layout.all("step") and self._rows >= MOST_CELLS
        repeated, extra = np.unique(again, return_counts=True)
        sample = self._sample(table, repeated, extra + 1)
        if not (rows := self._first_clash(sample)):
            return not layout.all("step") or len(sample) < len(again) + len(repeated)
        column, planned = self._distinguishing_column(sample)
        if layout.by_row:
            if column is not None and planned:
                cause = "rows that repeat a task are taken as its trials."
                file.warn("repeated_rows", cause, hint=self._advice(sample, column))
            return False
        usual = len(rows) > 2 or 2 * len(repeated) > len(ordered) - len(again)
        if layout.all("step") and not (planned or usual):
            # A step that is logged again now and then, as after a restart, is a correction.
            return False
        cause, hint = self._averaged(file, sample, rows), self._advice(sample, column)
        file.warn("averaged", cause, sample.lines[rows[1]], hint=hint)
        return True

    def _places(self, block: RowBlock) -> Ints:
        return hashes(block, self._key, self._layout.one("step"))

    def _sample(self, table: Table, repeated: Ints, sizes: Ints) -> RowBlock:
        """All the rows of the first places that repeat, as far as they fit in a small block.

        `repeated` has those places' hashes in order, and `sizes` how many rows each has.
        """
        most = max(_SAMPLED_CELLS // len(table.header), 100)
        lines: list[int] = []
        columns: list[list[str]] = [[] for _ in table.header]
        followed, room = np.zeros(len(repeated), np.bool_), most
        for block in table.blocks():
            own = self._places(block)
            places = np.searchsorted(repeated, own) % len(repeated)
            repeats = repeated[places] == own
            for place in places[repeats].tolist() if room > 0 else ():
                if room > 0 and not followed[place]:
                    followed[place], room = True, room - sizes[place]
            rows = np.flatnonzero(repeats & followed[places])[: most - len(lines)].tolist()
            lines += (block.lines[row] for row in rows)
            for kept, cells in zip(columns, block.columns, strict=True):
                kept += (cells[row] for row in rows)
            if len(lines) == most:
                break
        return RowBlock(lines, columns)

    def _first_clash(self, sample: RowBlock) -> list[int]:
        """The first rows that share a place and differ in a metric. Rows may also each fill other columns."""
        place_of = self._places(sample).tolist()
        places = grouped(range(len(sample)), lambda row: place_of[row])
        measured = [sample.columns[c] for c in (*self._layout.all("metric"), *self._layout.all("value"))]
        clashes = (
            rows
            for rows in places.values()
            if any(len({cells[r] for r in rows} - MISSING) > 1 for cells in measured)
        )
        return next(clashes, [])

    def _distinguishing_column(self, sample: RowBlock) -> tuple[int | None, bool]:
        """The likeliest column, and whether every run goes through its values as if by a plan."""
        layout = self._layout
        spare = [
            c for c in (*layout.all("metric"), *layout.all("parameter")) if not is_index(layout.header[c])
        ]
        if len(layout.all("metric")) == 1 and not layout.all("value"):
            spare.remove(layout.all("metric")[0])
        keys = Keys([sample], [*self._key, *spare])
        several = keys.count(*self._key) > 1

        def ranked() -> Iterator[tuple[bool, bool, bool, int]]:
            for column in spare:
                text, named = keys.is_text(column), _likely_role(layout.header[column]) is not None
                if text or named or keys.is_whole(column):
                    planned = (text or named or several) and keys.tells_apart([column], self._key)
                    if planned or ((text or named) and keys.count(*self._key, column) == keys.rows):
                        yield planned, named, text, -column

        best = max(ranked(), default=None)
        return (None, False) if best is None else (-best[3], best[0])

    def _averaged(self, file: InputFile, sample: RowBlock, rows: Sequence[int]) -> str:
        layout = self._layout
        name = ", ".join(sample.columns[column][rows[0]] for column in layout.all("run")) or file.label
        step = next((sample.columns[column][rows[0]] for column in layout.all("step")), "")
        which = f"at step {step[:40]}" if step else "that nothing orders"
        return f"the run {quoted(name)} has several rows {which}, so such rows are averaged."

    def _advice(self, sample: RowBlock, column: int | None) -> Hint:
        layout = self._layout
        if column is None:
            return "If they are of different runs, variants or steps, add a column that says so."
        role = _likely_role(layout.header[column])
        if role is None or (role in ("step", "agent") and layout.all(role)):
            text = Keys([sample], [column]).is_text(column)
            role = "variant" if not layout.all("variant") else "scenario" if text else "run"
        names = listing(quoted(layout.header[c]) for c in (*layout.all(role), column))
        others = (f"--{other}-by" for other in ("variant", "scenario", "task", "step") if other != role)
        return (
            f"The column {quoted(layout.header[column])} seems to tell them apart. If it is the {role}, "
            f"name {names if layout.all(role) else 'it'} with ",
            Option(f"--{role}-by"),
            *naming_options("; else try", *others),
        )


def _likely_role(name: str) -> Role | None:
    for role, names in _LIKELY.items():
        if re.fullmatch(f"({names})(id|name|no|number|index|idx)?", plain_name(name)):
            return role
    return None
