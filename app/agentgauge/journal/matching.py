"""Finds which journal belongs to which run, and which runs logged no event.

A game writes an event only when something happens, so a run in which nothing did leaves no journal, and is
known only from its measurements. It counts 0, but only where its events cannot be lying somewhere else.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from agentgauge.records.grouping import grouped
from agentgauge.records.runs import plain_name
from agentgauge.records.samples import Unit

LIVE = "live"

_LAST_NUMBER = re.compile(r"0*([0-9]+)[^0-9]*$")

# The names of what each of these runs measured.
Measured = Callable[[Sequence[Unit]], Sequence[Set[str]]]


@dataclass(frozen=True, slots=True)
class RunArrival:
    """Describes how a run came in. Those of one `batch` came together: in one import, one command, or `LIVE`.

    `has_unread_files` says that it came with files, any of which may be its journal.
    """

    unit: Unit
    batch: str
    file: str
    has_journal: bool
    has_measurements: bool
    left_out: bool = False
    has_unread_files: bool = False

    @property
    def source(self) -> tuple[str, str]:
        return self.batch, self.file


# From the closest likeness to the loosest: a journal need not say its scenario or task.
_LIKENESSES: tuple[Callable[[Unit], tuple[str | None, ...]], ...] = (
    lambda unit: (unit.pairing, unit.name, unit.scenario, unit.task),
    lambda unit: (unit.pairing, unit.scenario, unit.task),
    lambda unit: (unit.name, unit.scenario, unit.task),
    lambda unit: (unit.pairing, unit.scenario),
    lambda unit: (_trial(unit), unit.scenario),
    lambda unit: (unit.pairing,),
    lambda unit: (_trial(unit),),
)


def match_halves(arrivals: Sequence[RunArrival]) -> dict[str, RunArrival]:
    """Map the key of each run that has only measurements to the run without any that is its other half."""
    ordered = sorted(arrivals, key=lambda run: (run.left_out, run.unit.state != "finished"))
    journals = [run for run in ordered if _is_journal_half(run)]
    listed = [run for run in ordered if run.has_measurements and not run.has_journal]
    halves: dict[str, RunArrival] = {}
    for likeness in _LIKENESSES if listed else ():
        alike = defaultdict(list)
        for run in listed if journals else ():
            if (likes := likeness(run.unit))[0] is not None:
                alike[run.unit.variant, likes].append(run)
        unmatched = []
        for journal in journals:
            candidates = alike.get((journal.unit.variant, likeness(journal.unit)), [])
            if other := _other_half(journal, candidates, halves):
                halves[other.unit.key] = journal
            else:
                unmatched.append(journal)
        journals = unmatched
    return halves | _by_number(journals, [run for run in listed if run.unit.key not in halves])


def unjoined(arrivals: Sequence[RunArrival], halves: Mapping[str, RunArrival]) -> set[str]:
    """Return the keys of the journals that would flatter or harm their variant if they were counted alone.

    One file tells its runs by seed and the other by name, and the table lists more than have a journal. So
    some logged no event, and nothing says which.
    """
    matched = {half.unit.key for half in halves.values()} | set(halves)
    from_files = (run for run in arrivals if run.file and not run.left_out)
    found: set[str] = set()
    for runs in grouped(from_files, lambda run: run.unit.variant).values():
        if any(run.unit.key in matched or (run.has_journal and run.has_measurements) for run in runs):
            continue
        journals = [run for run in runs if run.has_journal]
        seeded = {bool(run.unit.pairing) for run in journals}
        listed = [run for run in runs if run.has_measurements and bool(run.unit.pairing) not in seeded]
        # A file that names neither run nor seed holds one journal, which may be of all the runs or of none.
        tells_runs = True in seeded or len({run.source for run in journals}) < len(journals)
        if tells_runs and len(listed) > len(journals):
            found.update(run.unit.key for run in journals)
    return found


def whole_units(units: Mapping[str, Unit], halves: Mapping[str, RunArrival]) -> dict[str, Unit]:
    """Return the units by key, with the same one for both halves of a run. It has finished only if both have."""
    whole = dict(units)
    # Seeds that only the runs with events have would pair those alone, and leave out the quiet ones.
    unseeded = {unit.variant for key, unit in units.items() if not (unit.pairing or key in halves)}
    for key, half in halves.items():
        if key in units and (journal := units.get(half.unit.key)):
            state = units[key].state if journal.state == "finished" else journal.state
            pairing = units[key].pairing or (None if journal.variant in unseeded else journal.pairing)
            whole[key] = whole[journal.key] = replace(units[key], state=state, pairing=pairing)
    return whole


def eventless(
    arrivals: Sequence[RunArrival], halves: Mapping[str, RunArrival], measured: Measured
) -> list[str]:
    """Return the keys of the finished runs that plainly logged no event.

    Such a run came the same way as one with a journal: live, or in the same file. Failing that, it measured
    the same as one, and is of its variant or its batch.
    """
    matched = {half.unit.key for half in halves.values()}
    runs = [run for run in arrivals if run.unit.key not in matched]
    logging, quiet = [], []
    for run in runs:
        half = halves.get(run.unit.key)
        if run.has_journal or (half and half.has_journal):
            logging.append(run)
        elif run.unit.state == "finished" and not (run.left_out or run.has_unread_files):
            quiet.append(run)
    sources = {run.source for run in logging} | {half.source for half in halves.values() if half.has_journal}
    plain: list[RunArrival] = []
    others: list[RunArrival] = []
    for run in _without_strays(quiet, logging, halves):
        half = halves.get(run.unit.key)
        (plain if run.source in sources or (half and half.source in sources) else others).append(run)
    return _once_each([*plain, *_like(others, logging, measured)], logging)


def _trial(unit: Unit) -> str:
    """Return a trial's name without the task that it begins with, which its journal need not know."""
    return unit.name.removeprefix(f"{unit.task}, ") if unit.task else unit.name


def _by_number(journals: Sequence[RunArrival], listed: Sequence[RunArrival]) -> dict[str, RunArrival]:
    """Match the journal of seed 3 to `run3`, if each of its variant's journals finds just one run that way."""
    numbered = defaultdict(list)
    for run in listed if journals else ():
        if run.file and not run.unit.pairing and (number := _LAST_NUMBER.search(run.unit.name[-100:])):
            numbered[run.unit.variant, number[1]].append(run.unit)
    halves: dict[str, RunArrival] = {}
    unclear = set()
    for journal in (journal for journal in journals if journal.has_journal):
        own = journal.unit
        runs = [run for run in numbered.get((own.variant, own.pairing or ""), ()) if _could_be(own, run)]
        if len(runs) != 1 or halves.setdefault(runs[0].key, journal) is not journal:
            unclear.add(own.variant)
    return {key: journal for key, journal in halves.items() if journal.unit.variant not in unclear}


def _is_journal_half(run: RunArrival) -> bool:
    could_log = run.has_journal or (run.batch == LIVE and run.unit.state == "finished")
    return could_log and not run.has_measurements


def _other_half(
    journal: RunArrival, alike: Iterable[RunArrival], taken: Mapping[str, RunArrival]
) -> RunArrival | None:
    """Return the first free run, unless the journal could as well be that of another scenario, task or seed."""
    found = place = None
    for run in alike:
        if _could_be(journal.unit, run.unit) and not journal.batch == run.batch == LIVE:
            if place not in (None, place := (run.unit.scenario, run.unit.task, run.unit.pairing)):
                return None
            found = found or (None if run.unit.key in taken else run)
    return found


def _could_be(journal: Unit, run: Unit) -> bool:
    same_seed = None in (journal.pairing, run.pairing) or journal.pairing == run.pairing
    return same_seed and journal.scenario in (None, run.scenario) and journal.task in (None, run.task)


def _without_strays(
    quiet: Iterable[RunArrival], logging: Sequence[RunArrival], halves: Mapping[str, RunArrival]
) -> Iterable[RunArrival]:
    """Leave out the listed runs that could be the owner of a journal which was matched with no run."""
    owned = {run.unit.variant for run in logging if run.has_measurements}
    placed = {half.source for half in halves.values()}
    strays = [run for run in logging if not (run.has_measurements or run.left_out)]
    named = {(run.unit.variant, run.unit.pairing or _trial(run.unit), run.unit.scenario) for run in strays}
    ownerless = [run for run in strays if run.unit.variant not in owned]
    unplaced = {(run.unit.variant, bool(run.unit.pairing)) for run in ownerless if run.source not in placed}
    # A journal's variant that no table lists may be a listed one under another name.
    quiet = list(quiet)
    listed = owned | {run.unit.variant for run in quiet}
    unlisted = [run for run in ownerless if run.unit.variant not in listed]
    batches, spellings = {run.batch for run in unlisted}, {plain_name(run.unit.variant) for run in unlisted}
    for run in quiet:
        variant, seed, name = run.unit.variant, run.unit.pairing, _trial(run.unit)
        is_doubtful = (
            any((variant, own, place) in named for own in (seed, name) for place in (None, run.unit.scenario))
            or (variant, False) in unplaced
            or (seed is None and (variant, True) in unplaced)
            or (variant not in owned and (run.batch in batches or plain_name(variant) in spellings))
        )
        if run.batch == LIVE or not is_doubtful:
            yield run


def _like(runs: Sequence[RunArrival], logging: Sequence[RunArrival], measured: Measured) -> list[RunArrival]:
    """Return the runs that share a metric with a run of their variant or batch that has a journal."""
    if not runs:
        return []
    metrics: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for run, names in zip(logging, measured([run.unit for run in logging]), strict=True):
        metrics["variant", run.unit.variant] |= names
        metrics["batch", run.batch] |= names
    return [
        run
        for run, names in zip(runs, measured([run.unit for run in runs]), strict=True)
        if names & metrics["variant", run.unit.variant] or names & metrics["batch", run.batch]
    ]


def _once_each(runs: Sequence[RunArrival], logging: Sequence[RunArrival]) -> list[str]:
    """Return the runs' keys, less the seeds that a second table lists again without a journal of its own."""
    seeded = {(run.unit.variant, run.unit.name, run.unit.pairing) for run in (*runs, *logging)}
    seeds = Counter((variant, name) for variant, name, _ in seeded)

    def attempt(unit: Unit) -> tuple[str | None, ...]:
        """Identify an attempt. Where names recur across seeds, each name has its own run with the same seed."""
        name = unit.name if seeds[unit.variant, unit.name] > 1 else None
        return unit.variant, unit.scenario, unit.task, unit.pairing, name

    first = {attempt(run.unit): run.source for run in logging}
    with_journals = {run.source for run in logging if run.has_journal}
    return [
        run.unit.key
        for run in runs
        if first.setdefault(attempt(run.unit), run.source) == run.source
        or run.unit.pairing is None
        or run.source in with_journals
    ]
