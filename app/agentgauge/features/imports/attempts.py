"""What an import's runs attempted, and which of them failed."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from agentgauge.identity.tallies import Tallies
from agentgauge.journal.matching import RunArrival, match_halves, whole_units
from agentgauge.records.runs import Run
from agentgauge.records.samples import COLUMNS, Unit
from agentgauge.records.series import Series
from agentgauge.scoring.design.sentence import design_sentence
from agentgauge.scoring.series.reducers import reduce_series


@dataclass(slots=True)
class _Attempt:
    """What is known so far of one run. `ends` says of each metric whether its value is finite in the end."""

    unit: Unit
    origin: str
    has_journal: bool = False
    ends: Mapping[str, bool] = field(default_factory=dict)


class Attempts:
    """Collects what an import's runs attempted. Takes the parts of runs one by one, and keeps none of their points."""

    def __init__(self) -> None:
        self._attempts: dict[object, _Attempt] = {}
        self._ends = Tallies[bool]()

    def __contains__(self, identity: object) -> bool:
        return identity in self._attempts

    def by_variant(self) -> Counter[str]:
        return Counter(attempt.unit.variant for attempt in self._attempts.values())

    def add(self, run: Run) -> None:
        if (attempt := self._attempts.get(run.identity)) is None:
            key = str(len(self._attempts))
            unit = Unit(run.variant, "run", key, run.name, run.seed, run.scenario, run.state, run.task)
            attempt = self._attempts[run.identity] = _Attempt(unit, run.origin)
        else:
            state = "crashed" if attempt.unit.state == "crashed" else run.state
            attempt.unit = replace(attempt.unit, state=state, pairing=attempt.unit.pairing or run.seed)
        attempt.has_journal |= run.journal is not None
        ends = {series.metric.name: _ends_finite(series) for series in run.series}
        attempt.ends = self._ends.updated(attempt.ends, ends)

    def drop(self, identity: object) -> None:
        del self._attempts[identity]

    def sentence(self) -> str:
        """Describe the design, as in `3 variants × 50 tasks × 4 trials; 12 attempts of B failed`.

        A run's two halves count once.
        """
        attempts = list(self._attempts.values())
        logging = {a.unit.variant for a in attempts if a.has_journal}
        halved = [a for a in attempts if a.unit.variant in logging]
        arrivals = [RunArrival(a.unit, "import", a.origin, a.has_journal, bool(a.ends)) for a in halved]
        whole = whole_units({a.unit.key: a.unit for a in halved}, match_halves(arrivals))
        # Trainers have columns that are NaN in every run, which says nothing about any one of them.
        finite = {metric for a in attempts for metric, is_finite in a.ends.items() if is_finite}
        units, failed = [], []
        for attempt in attempts:
            if (unit := whole.get(attempt.unit.key, attempt.unit)).key == attempt.unit.key:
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
