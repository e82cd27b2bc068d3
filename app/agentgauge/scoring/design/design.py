"""Works out an experiment's design from its evidence. That is done once, and all else only reads it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from agentgauge.records.arrays import Bools, Ints
from agentgauge.records.samples import JOURNAL, Evidence, Unit

# A unit's kind, and what tells it from the others of that kind.
Label = tuple[str, Hashable]
UNCROSSED = 0
# Runs that are named so are mere repeats, with nothing in common but their number.
_REPEAT = re.compile(r"(trial|attempt|repeat|epoch)[\s_#-]*\d+$", re.IGNORECASE)


# Chooses the scenarios that count for a leaf, so that no variant is scored on harder ones than another. It takes
# two (variants, scenarios) arrays: where there is a value, and where one was attempted. A variant without a value
# in every scenario that counts has no score.
ScenarioRule = Callable[[Bools, Bools], Bools]


@dataclass(frozen=True, eq=False)
class Design:
    """Records each attempt's variant, scenario, unit and state.

    Arrays follow `attempts`, which are in order of variant, scenario and unit however they arrived. A *unit* is one
    independent piece of evidence: a task, a seed, a rater, or a run that has none of these. `unit` and `crossing`
    index `labels`, and variants that have the same unit are paired on it. `crossing` is a second unit that an
    attempt belongs to: the seed of a task, the item that a rater judged, or the named run that went through several
    tasks or seeds. `counted` attempts came back, or are still going and were asked for. `lost` ones crashed or went
    silent.
    """

    evidence: Evidence
    variants: tuple[str, ...]
    scenarios: tuple[str | None, ...]
    attempts: Sequence[Unit]
    labels: Sequence[Label]
    variant: Ints
    scenario: Ints
    unit: Ints
    crossing: Ints
    counted: Bools
    lost: Bools
    running: Bools
    is_run: Bools
    _measured: dict[int, Set[str]] = field(default_factory=dict)

    def cell(self, attempts: Ints) -> Ints:
        """Return one number for each pair of variant and scenario, rising with the attempts."""
        return self.variant[attempts] * len(self.scenarios) + self.scenario[attempts]

    def place(self, attempts: Ints) -> Ints:
        """Return one number for each pair of scenario and unit, which is the same in variants that are paired there."""
        return self.scenario[attempts] * len(self.labels) + self.unit[attempts]

    def tally(self, attempts: Ints) -> Ints:
        """Count each variant's attempts among these."""
        return np.bincount(self.variant[attempts], minlength=len(self.variants))

    def grid(self, attempts: Ints) -> Bools:
        """Return a (variants, scenarios) array of where these attempts were made."""
        made = np.zeros((len(self.variants), len(self.scenarios)), np.bool_)
        made[self.variant[attempts], self.scenario[attempts]] = True
        return made

    def scenario_unit(self, scenario: Ints) -> Ints:
        """Number each scenario as a unit, for the variants that have one run in each."""
        return scenario + 1

    @cached_property
    def is_task(self) -> Bools:
        return np.array([kind == "task" for kind, _ in self.labels], dtype=np.bool_)

    @cached_property
    def meetings(self) -> Ints:
        """For each attempt, a number for its scenario, unit and crossing together."""
        places = self.place(np.arange(len(self.attempts))) * len(self.labels) + self.crossing
        return np.unique(places, return_inverse=True)[1]

    def of_same_sort(self, having: Ints, others: Ints) -> Ints:
        """Return those of `others` that are the same sort of run as their variant's runs in `having`.

        A run that measured something which none of those did is of another sort, as a training is beside
        an evaluation. It never set out to measure the same things, so its lacking one is no failure.
        """
        having = having[np.isin(self.variant[having], self.variant[others])]
        usual: dict[int, set[str]] = defaultdict(set)
        for variant, names in zip(self.variant[having].tolist(), self._measured_by(having), strict=True):
            usual[variant].update(names)
        pairs = zip(self.variant[others].tolist(), self._measured_by(others), strict=True)
        return others[np.array([names <= usual[variant] for variant, names in pairs], dtype=np.bool_)]

    def _measured_by(self, attempts: Ints) -> list[Set[str]]:
        if unknown := [attempt for attempt in attempts.tolist() if attempt not in self._measured]:
            runs, lookup = [self.attempts[attempt] for attempt in unknown], self.evidence.lookup
            found = lookup.measured(runs) if lookup else [self._sampled[identity(run)] for run in runs]
            self._measured.update(zip(unknown, found, strict=True))
        return [self._measured[attempt] for attempt in attempts.tolist()]

    @cached_property
    def _sampled(self) -> dict[tuple[str, str, str], set[str]]:
        names: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        for sample in self.evidence.samples:
            metric = sample.metric
            names[identity(sample.unit)].add(JOURNAL if metric.source == "journal" else metric.name)
        return names


def identity(attempt: Unit) -> tuple[str, str, str]:
    return attempt.variant, attempt.kind, attempt.key


def design_of(evidence: Evidence, sampled: Iterable[Unit], running: bool) -> Design:
    """Work out the design of the evidence's runs and the `sampled` attempts. With `running`, unfinished runs count."""
    places = {variant: place for place, variant in enumerate(dict.fromkeys(evidence.variants))}
    known = {
        identity(attempt): attempt for attempt in (*evidence.runs, *sampled) if attempt.variant in places
    }
    # A single task is a setting that all runs share, and no sample of tasks.
    tasks = Counter(kind for kind, _ in {(a.kind, a.task) for a in known.values() if a.task is not None})

    def first_and_second(attempt: Unit) -> tuple[str, str]:
        task, who = attempt.task or "" if tasks[attempt.kind] > 1 else "", attempt.pairing or ""
        return (task, who) if task and attempt.kind == "run" else (who, task)

    attempts = sorted(
        known.values(),
        key=lambda a: (places[a.variant], a.scenario or "", a.kind, *first_and_second(a), a.name, a.key),
    )
    scenarios = {name: place for place, name in enumerate(sorted({a.scenario or "" for a in attempts}))}
    labels: dict[Label, int] = {("none", ""): UNCROSSED}
    labels |= {("scenario", name): place + 1 for name, place in scenarios.items()}
    namesakes: Counter[Hashable] = Counter()
    labelled = [_labels(attempt, tasks[attempt.kind] > 1, namesakes) for attempt in attempts]
    units = []
    for first, second in _crossed_by_names(attempts, labelled):
        units.append((labels.setdefault(first, len(labels)), labels.setdefault(second, len(labels))))
    unit, crossing = np.array(units, dtype=np.int64).reshape(-1, 2).T
    states = np.array([attempt.state for attempt in attempts], dtype=np.str_)
    counted = np.isin(states, ("finished", "running", "silent") if running else ("finished",))
    return Design(
        evidence=evidence,
        variants=tuple(places),
        scenarios=tuple(name or None for name in scenarios),
        attempts=attempts,
        labels=list(labels),
        variant=np.array([places[attempt.variant] for attempt in attempts], dtype=np.int64),
        scenario=np.array([scenarios[attempt.scenario or ""] for attempt in attempts], dtype=np.int64),
        unit=unit,
        crossing=crossing,
        counted=counted,
        lost=~counted & (states != "running"),
        running=states == "running",
        is_run=np.array([attempt.kind == "run" for attempt in attempts], dtype=np.bool_),
    )


def _labels(attempt: Unit, has_tasks: bool, namesakes: Counter[Hashable]) -> tuple[Label, Label]:
    """Return an attempt's unit, and the unit that crosses it. This alone says what is independent."""
    task, none = attempt.task if has_tasks else None, ("none", "")
    if attempt.kind != "run":
        who = attempt.pairing or (attempt.variant, attempt.key)
        return (attempt.kind, who), ("item", task) if task else none
    if task:
        return ("task", task), ("seed", attempt.pairing) if attempt.pairing else none
    if attempt.pairing:
        return ("seed", attempt.pairing), none
    # A name that recurs across a variant's scenarios may be one trained policy, so it is one unit. It pairs
    # with nothing, and within a scenario a name that recurs is another run.
    place = (attempt.variant, attempt.scenario, attempt.name)
    namesakes[place] += 1
    return ("run", (attempt.variant, attempt.name, namesakes[place])), none


def _crossed_by_names(
    attempts: Sequence[Unit], labelled: Sequence[tuple[Label, Label]]
) -> Iterator[tuple[Label, Label]]:
    """Make a run's name a crossing unit where it recurs across tasks or seeds, as one trained policy's would."""
    pairs = list(zip(attempts, labelled, strict=True))
    met = {
        (attempt.variant, attempt.name, first)
        for attempt, (first, second) in pairs
        if first[0] in ("task", "seed") and second[0] == "none" and not _REPEAT.match(attempt.name)
    }
    spans = Counter((variant, name) for variant, name, _ in met)
    names = Counter(variant for (variant, _), units in spans.items() if units > 1)
    for attempt, (first, second) in pairs:
        own = attempt.variant, attempt.name
        crosses = names[attempt.variant] > 1 and (*own, first) in met and second[0] == "none"
        yield first, ("run", own) if crosses else second


def usual_scenarios(has: Bools, tried: Bools) -> Bools:
    """Return the scenarios that at least two variants, and at least half, attempted.

    Where that would leave fewer than two variants to compare, it takes most of them, and then all.
    """
    tried = tried[has.any(axis=1)]
    variants, takers = len(tried), tried.sum(axis=0)
    for fewest in (max(2, (variants + 1) // 2), variants // 2 + 1, variants):
        counted = (takers >= fewest) & has.any(axis=0)
        if counted.any() and tried[:, counted].all(axis=1).sum() >= 2:
            break
    return np.asarray(counted)
