"""Finds where a leaf is at its worst: the scenario, the runs in it, and the agent in each."""

from dataclasses import dataclass, replace

import numpy as np

from agentgauge.records.arrays import Floats, Ints
from agentgauge.scoring.scores.columns import Column
from agentgauge.scoring.scores.scored import Scored
from agentgauge.scoring.trees.scales import Linear, Relative, Target
from agentgauge.wording import number, quoted


@dataclass(frozen=True, slots=True)
class WorstRun:
    """One unit's value at a leaf, and its worst agent's. A stored run's `key` is its id."""

    leaf: str
    kind: str
    key: str
    name: str
    scenario: str | None
    seed: str | None
    raw: float
    score: float
    unit: str | None
    agent: str | None = None
    agent_raw: float | None = None
    task: str | None = None

    @property
    def title(self) -> str:
        """The unit's name, as `seed 4` or `run "warm-up"`, or both where the name does not tell the seed."""
        if self.seed and self.name in (self.seed, f"seed {self.seed}"):
            return f"seed {self.seed}"
        return f"{self.kind} {quoted(self.name)}" + (f" with seed {self.seed}" if self.seed else "")

    def words(self) -> str:
        """The whole of it in words, as `scenario "docks", seed 4 (3.1 per minute), agent "Guard 2" (2.5)`."""
        parts = [f"{self.title} ({' '.join(filter(None, (number(self.raw), self.unit)))})"]
        if self.task:
            parts.insert(0, f"task {quoted(self.task)}")
        if self.scenario:
            parts.insert(0, f"scenario {quoted(self.scenario)}")
        if self.agent:
            parts.append(f"agent {quoted(self.agent)} ({number(self.agent_raw)})")
        return ", ".join(parts)


def merit(column: Column, raw: Floats) -> Floats:
    """Order raw values as their scores do, but still tell apart those that the scale clamps."""
    match column.leaf.scale:
        case Linear() as scale:
            return replace(scale, clamp=False).score(raw)
        case Target(target):
            return -np.abs(raw - target)
        case Relative("lower"):
            return -raw
        case None | Relative():
            return raw
        case scale:
            return scale.score(raw)


def worst_units(scored: Scored, column: Column, variant: int, sign: int, most: int) -> list[WorstRun]:
    """List a variant's worst units, worst first. `sign` is -1 where a lower score is the better."""
    if column.estimates:
        return []
    own = np.flatnonzero(scored.design.variant[column.attempts] == variant)
    own = own[np.argsort(sign * merit(column, column.raw[own]), kind="stable")]
    return [
        _worst_run(
            scored, column, place, _worst_row(column, place, sign * merit(column, _as_runs(column, place)))
        )
        for place in own[:most].tolist()
    ]


def worst_drop(
    scored: Scored, column: Column, variant: int, baseline: int | None, sign: int
) -> WorstRun | None:
    """Find the worst unit of the scenario that fell most, or with no baseline, that scores least."""
    if variant not in column.present or column.estimates:
        return None
    cells = np.arange(len(column.cells.starts)).reshape(len(column.present), -1)
    merits = sign * column.cell_means(merit(column, column.raw))
    own = cells[np.searchsorted(column.present, variant)]
    changes = merits[own]
    if baseline is not None and baseline in column.present:
        changes -= merits[cells[np.searchsorted(column.present, baseline)]]
    scenario = column.scenarios[np.argmin(changes)]
    return worst_units(scored, column.within(scenario), variant, sign, most=1)[0]


def worst_offender(scored: Scored, column: Column, variant: int, too_high: bool) -> WorstRun | None:
    """Find the unit and agent with the highest raw value, or the lowest. An estimate from matches has none."""
    if column.estimates:
        return None
    own = np.flatnonzero(scored.design.variant[column.attempts] == variant)
    sign = -1 if too_high else 1
    place = int(own[np.argmin(sign * column.raw[own])])
    return _worst_run(scored, column, place, _worst_row(column, place, sign * _as_runs(column, place)))


def _rows(column: Column, place: int) -> Ints:
    binding = column.binding
    return np.flatnonzero(binding.measured.row_attempts[binding.rows] == column.attempts[place])


def _as_runs(column: Column, place: int) -> Floats:
    """Return what the run's raw number would be, were all its agents like each one."""
    values = column.binding.values[_rows(column, place)]
    return values * len(values) if column.leaf.over_agents == "sum" else values


def _worst_row(column: Column, place: int, merits: Floats) -> int | None:
    """Find the worst agent's row, or None where no agent stands out: inequality is nobody's in particular."""
    if column.leaf.over_agents == "gini" or (len(merits) > 1 and merits.min() == merits.max()):
        return None
    return int(_rows(column, place)[np.argmin(merits)])


def _worst_run(scored: Scored, column: Column, place: int, row: int | None) -> WorstRun:
    unit, binding = scored.design.attempts[column.attempts[place]], column.binding
    agent = None if row is None else binding.measured.agents[binding.rows[row]]
    return WorstRun(
        leaf=column.leaf.name,
        kind=unit.kind,
        key=unit.key,
        name=unit.name,
        scenario=unit.scenario,
        seed=unit.pairing if unit.kind == "run" else None,
        raw=float(column.raw[place]),
        score=float(column.scores[place]),
        unit=column.unit,
        agent=agent,
        agent_raw=None if agent is None else float(binding.values[row]),
        task=unit.task if unit.kind == "run" else None,
    )
