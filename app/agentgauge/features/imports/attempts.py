"""What an import's runs attempted, and which of them failed."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from agentgauge.identity.metric_maps import MetricMaps
from agentgauge.journal.matching import RunArrival, match_halves, whole_units
from agentgauge.records.runs import Identity, Run, RunState
from agentgauge.records.samples import COLUMNS, Unit
from agentgauge.records.series import Series
from agentgauge.scoring.design.sentence import design_sentence
from agentgauge.scoring.series.reducers import reduce_series


@dataclass(slots=True)
class _Attempt:
    """What is known so far of one run. `ends` says of each metric whether its value is finite in the end."""

    seed: str | None
    state: RunState
    has_journal: bool = False
    ends: Mapping[str, bool] = field(default_factory=dict)


class Attempts:
    """Collects what an import's runs attempted. Takes the parts of runs one by one, and keeps none of their points."""

    def __init__(self) -> None:
        self._attempts: dict[Identity, _Attempt] = {}
        self._ends = MetricMaps[bool]()

    def __contains__(self, identity: object) -> bool:
        return identity in self._attempts

    def by_variant(self) -> Counter[str]:
        return Counter(variant for _, variant, *_ in self._attempts)

    def add(self, identity: Identity, run: Run) -> None:
        if (attempt := self._attempts.get(identity)) is None:
            attempt = self._attempts[identity] = _Attempt(run.seed, run.state)
        else:
            attempt.state = "crashed" if attempt.state == "crashed" else run.state
            attempt.seed = attempt.seed or run.seed
        attempt.has_journal |= run.journal is not None
        ends = {series.metric.name: _ends_finite(series) for series in run.series}
        attempt.ends = self._ends.updated(attempt.ends, ends)

    def drop(self, identity: Identity) -> None:
        del self._attempts[identity]

    def sentence(self) -> str:
        """Describe the design, as in `3 variants × 50 tasks × 4 trials; 12 attempts of B failed`.

        A run's two halves count once.
        """
        attempts = self._attempts.values()
        parts = [
            Unit(variant, "run", str(index), name, attempt.seed, scenario, attempt.state, task)
            for index, ((_, variant, scenario, task, _, name), attempt) in enumerate(self._attempts.items())
        ]
        logging = {unit.variant for unit, attempt in zip(parts, attempts, strict=True) if attempt.has_journal}
        arrivals = [
            RunArrival(unit, "import", origin, attempt.has_journal, bool(attempt.ends))
            for unit, ((origin, *_), attempt) in zip(parts, self._attempts.items(), strict=True)
            if unit.variant in logging
        ]
        whole = whole_units({it.unit.key: it.unit for it in arrivals}, match_halves(arrivals))
        # Trainers have columns that are NaN in every run, which says nothing about any one of them.
        finite = {metric for a in attempts for metric, is_finite in a.ends.items() if is_finite}
        units, failed = [], []
        for part, attempt in zip(parts, attempts, strict=True):
            if (unit := whole.get(part.key, part)).key == part.key:
                units.append(unit)
                diverged = any(
                    metric in finite for metric, is_finite in attempt.ends.items() if not is_finite
                )
                empty = not (attempt.has_journal or any(attempt.ends.values()))
                if unit.state == "crashed" or (unit.state == "finished" and (diverged or empty)):
                    failed.append(unit)
        return design_sentence(units, failed)


def _ends_finite(series: Series) -> bool:
    if len(series) == 1:
        return math.isfinite(series.values[0])
    if np.isfinite(series.values).all():
        return True
    return bool(np.isfinite(reduce_series(series).table[:, COLUMNS.index("last")]).all())
