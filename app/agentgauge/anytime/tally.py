"""Sums up a sweep's episodes in a tally. Its size does not grow with the repeats."""

import io
from dataclasses import dataclass

import numpy as np

from agentgauge.anytime.plan import Plan
from agentgauge.anytime.world import Totals
from agentgauge.records.arrays import Bools, Floats, Ints

FOLDS = 32
TASKS_KEPT = 2_000
_ENCODING = 1


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """Sums up the first `repeats` repeats of every cell that is `known`.

    `folds` (rows, FOLDS) sums the totals, with repeat k in fold k mod FOLDS. All cells meet the same
    tasks, so the folds give the error of the paired difference between any cells. `squares` (rows) sums
    the squared totals. `by_task` (panels, TASKS_KEPT or fewer) sums each early repeat over a panel.
    """

    repeats: int
    folds: Ints
    squares: Floats
    by_task: Ints
    known: Bools

    @classmethod
    def empty(cls, plan: Plan) -> "Tally":
        folds, by_task = (
            np.zeros(shape, dtype=np.int64) for shape in ((plan.rows, FOLDS), (len(plan.panels), 0))
        )
        return cls(0, folds, np.zeros(plan.rows), by_task, np.zeros(plan.rows, dtype=np.bool_))

    def plus(self, plan: Plan, totals: Totals) -> "Tally":
        """Return the tally with the next repeats of all cells, (rows, repeats), added."""
        folds = self.folds.copy()
        for offset in range(FOLDS):
            folds[:, (self.repeats + offset) % FOLDS] += totals[:, offset::FOLDS].sum(axis=1, dtype=np.int64)
        # One repeat after another, so that rounding cannot depend on where a sweep was stopped.
        squares = np.column_stack([self.squares, np.square(totals, dtype=np.float64)]).cumsum(axis=1)[:, -1]
        early = totals[:, : max(0, TASKS_KEPT - self.repeats)]
        by_task = np.add.reduceat(early, [panel.first_row for panel in plan.panels], dtype=np.int64)
        repeats = self.repeats + totals.shape[1]
        return Tally(
            repeats, folds, squares.copy(), np.hstack([self.by_task, by_task]), np.ones_like(self.known)
        )

    def scores(self, plan: Plan) -> tuple[Floats, Floats]:
        """Return each row's mean score and its standard error; NaN where there is none yet."""
        full_marks = np.concatenate(
            [np.full(len(panel.rows), 2.0 * panel.agents * plan.iterations) for panel in plan.panels]
        )
        repeats = np.where(self.known, self.repeats, np.nan)
        mean = self.folds.sum(axis=1) / repeats
        variance = np.maximum(self.squares / repeats - mean**2, 0) / np.where(
            repeats > 1, repeats - 1, np.nan
        )
        return mean / full_marks, np.sqrt(variance) / full_marks

    def packed(self) -> bytes:
        packed = io.BytesIO()
        arrays = {"folds": self.folds, "squares": self.squares, "by_task": self.by_task, "known": self.known}
        np.savez(packed, allow_pickle=False, encoding=_ENCODING, repeats=self.repeats, **arrays)
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> "Tally":
        with np.load(io.BytesIO(packed)) as arrays:
            if arrays["encoding"] != _ENCODING:
                raise ValueError(f"a tally in encoding {arrays['encoding']} needs a newer AgentGauge")
            return cls(
                int(arrays["repeats"]), *(arrays[name] for name in ("folds", "squares", "by_task", "known"))
            )
