"""Which run each row of a table belongs to."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agentgauge.formats.base import InputFile
from agentgauge.formats.points import Dictionary, Points
from agentgauge.formats.tables.layout import Layout, setting
from agentgauge.formats.tables.rows import Block
from agentgauge.records.arrays import Codes, Ints
from agentgauge.records.runs import Run
from agentgauge.wording import quoted

_WHOLE = re.compile(r"(?<=\d)\.0$")


class Grouping:
    """Registers each new run with `points`. A parameter that changes within a run is dropped."""

    def __init__(self, file: InputFile, layout: Layout, points: Points) -> None:
        self._file, self._layout, self._points = file, layout, points
        self._codes: dict[tuple[str, str, str], int] = {}
        self._parameters = list(layout.all("parameter"))
        self._repeats: Counter[tuple[str, ...]] = Counter()
        self._by_row = not (layout.all("run") or layout.all("step") or layout.all("agent"))

    def runs_of(self, block: Block) -> Codes:
        if self._by_row:
            runs = np.array([self._next_repeat(block, row) for row in range(len(block))], np.int32)
            self._drop_changing(block, np.arange(len(block)), runs)
            return runs
        layout = self._layout
        keys = [*layout.all("variant"), *layout.all("scenario"), *layout.all("run"), *self._parameters]
        firsts, groups = distinct_rows([block.columns[index] for index in keys], len(block))
        codes = np.array([self._named_run(block, row) for row in firsts.tolist()], np.int32)
        self._drop_changing(block, firsts, codes)
        return codes[groups]

    def finish(self) -> None:
        if self._by_row and max(self._repeats.values(), default=0) > 1:
            each = "each repeat of a metric" if self._layout.all("name") else "each row"
            self._file.warn(
                f"no column names a run, step or agent, so {each} is taken as a run of its own. "
                "If a column does, such as a session's number, name it with --run-by or --step-by."
            )

    def _named_run(self, block: Block, row: int) -> int:
        variant, scenario = self._variant(block, row), self._cell(block, row, self._layout.one("scenario"))
        name = ", ".join(self._required(block, row, index, "run") for index in self._layout.all("run"))
        return self._run(block, row, (variant, scenario, name or self._file.label))

    def _next_repeat(self, block: Block, row: int) -> int:
        variant, scenario = self._variant(block, row), self._cell(block, row, self._layout.one("scenario"))
        key = (variant, scenario, self._cell(block, row, self._layout.one("name")))
        self._repeats[key] += 1
        return self._run(block, row, (variant, scenario, str(self._repeats[key])))

    def _run(self, block: Block, row: int, key: tuple[str, str, str]) -> int:
        if key not in self._codes:
            layout = self._layout
            seed = self._cell(block, row, layout.seed)
            # One column that simply names the variant is no parameter.
            varied = layout.all("variant") if layout.by_parameters or len(layout.all("variant")) > 1 else []
            named = sorted({*varied, *self._parameters, *([] if layout.seed is None else [layout.seed])})
            parameters = {
                layout.header[i]: setting(block.columns[i][row]) for i in named if block.columns[i][row]
            }
            run = Run(
                variant=key[0],
                name=key[2],
                parameters=parameters,
                # A column with one gap comes out of pandas as 1.0, 2.0, and must still pair with 1, 2.
                seed=_WHOLE.sub("", seed) if seed not in ("", "None") else None,
                scenario=key[1] or None,
            )
            self._codes[key] = self._points.new_run(run)
        return self._codes[key]

    def _variant(self, block: Block, row: int) -> str:
        columns = self._layout.all("variant")
        if self._layout.by_parameters or len(columns) > 1:
            cells = [block.columns[index][row] for index in columns]
        else:
            cells = [self._required(block, row, index, "variant") for index in columns]
        return self._layout.variant_of(cells) if columns else self._file.label

    def _required(self, block: Block, row: int, index: int, role: str) -> str:
        if not (cell := block.columns[index][row]):
            cause = f"the cell is empty, so this row has no {role}. Fill it in, or --ignore the column."
            raise self._file.refusal(cause, block.lines[row], self._layout.header[index])
        return cell

    @staticmethod
    def _cell(block: Block, row: int, index: int | None) -> str:
        return "" if index is None else block.columns[index][row]

    def _drop_changing(self, block: Block, rows: Ints, codes: Codes) -> None:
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
            f"this changes within the run {quoted(run.name)}, so it is no parameter and was left out. "
            "If it tells runs or variants apart, say so with --run-by or --variant-by; if it is measured, "
            "with --metric.",
            line,
            name,
        )


def distinct_rows(columns: Sequence[Sequence[str]], size: int) -> tuple[Ints, Ints]:
    """The first row of each distinct combination of cells, in order; and each row's place in that list."""
    groups = np.zeros(size, np.int64)
    for column in columns:
        known: Dictionary[str] = Dictionary()
        codes = known.codes(column)
        if len(known) > 1:
            if int(groups.max()) * len(known) > 1 << 61:
                groups = np.unique(groups, return_inverse=True)[1]
            groups = groups * len(known) + codes
    if not groups.any():
        return np.zeros(1, np.int64), groups
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[places]
