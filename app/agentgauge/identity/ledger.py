"""Takes in new files one by one, and decides whether each of their runs is known, new, or replaces an earlier one."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import get_args

from msgspec import Struct

from agentgauge.errors import Diagnostic, naming_options
from agentgauge.identity import pairing
from agentgauge.identity.claims import AGREEING, Claim, FileComparison, bits_needed
from agentgauge.identity.pairing import Likeness, Load
from agentgauge.identity.relabelled import retold
from agentgauge.identity.versions import Place, RunFile, RunVersion, journalling, measuring, standing
from agentgauge.records.grouping import grouped
from agentgauge.records.runs import Overlap
from agentgauge.wording import count, quoted

# A run is looked for in files of a like name, and in this many of the latest others that have its name or seed.
RIVALS = 30

_RERUNS: tuple[Claim, ...] = ("re-run", "undone re-run")

# Files in the order in which they came, each with those of its versions that are in one place or have one label.
_Holders = dict[RunFile, list[RunVersion]]


class Counts(Struct):
    """How many runs were there already, how many are added, and how many earlier ones give way."""

    known: int = 0
    new: int = 0
    replaced: int = 0

    def __str__(self) -> str:
        return f"{self.known:,} known, {self.new:,} new, {self.replaced:,} replaced"


class Ledger:
    """The runs and files that are known so far.

    Fill `runs` with the earlier versions, and `know` their files, oldest first. Then `admit` the new files.
    Admitting sets each version's `run` and `generation`. `copies` has those that only repeat another version.
    `withdrawals` are further versions, which take out runs that are now told otherwise, and `heirs` has the new
    version, if any, that each such run has become.
    """

    def __init__(self, load: Load, overlap: Overlap | None = None) -> None:
        self.runs: defaultdict[Hashable, list[RunVersion]] = defaultdict(list)
        self.copies: dict[RunVersion, RunVersion] = {}
        self.withdrawals: list[tuple[RunFile, RunVersion]] = []
        self.heirs: dict[Hashable, RunVersion] = {}
        self._load, self._overlap = load, overlap
        self._order: dict[RunFile, int] = {}
        self._unindexed: list[RunFile] = []
        self._holders: defaultdict[Place, _Holders] = defaultdict(dict)
        self._labelled: dict[Place, dict[Hashable, _Holders]] = {}
        self._namesakes: defaultdict[tuple[str, ...], list[RunFile]] = defaultdict(list)
        self._bringers: defaultdict[Hashable, list[RunFile]] = defaultdict(list)
        # The versions that stood for each run before the first new file came to it.
        self._before: dict[Hashable, Sequence[RunVersion]] = {}

    def know(self, source: RunFile) -> None:
        self._order[source] = len(self._order)
        self._unindexed.append(source)

    def admit(self, source: RunFile, readings: Collection[RunFile] = ()) -> list[Diagnostic]:
        """Returns what the user should be told. `readings` are earlier readings of the very same file."""
        judged = bool(self._order) and self._overlap != "keep_both"
        compared = self._compare(source, readings) if judged else []
        # This import shows that the file, and the namesake that once replaced it, are both meant.
        displaced = {it.old for it in compared if source.depth > it.old.depth and not it.current}
        notes = self._link(source, [it for it in compared if it.old not in displaced]) if judged else []
        for version in source.versions:
            self._touch(version.run)
            if version not in self.copies:
                self.runs[version.run].append(version)
        for reading in readings if judged else ():
            notes += [] if reading in displaced else self._withdraw(source, reading)
        held = [self.copies.get(version, version) for version in source.versions]
        self.know(replace(source, versions=held))
        return notes

    def counts(self) -> Counts:
        counts, gone = Counts(), 0
        for run, before in self._before.items():
            if not (after := standing(self.runs[run])):
                gone += bool(before)
            elif not before:
                counts.new += 1
            elif all(set(part(before)) <= set(part(after)) for part in (measuring, journalling)):
                counts.known += 1
            else:
                counts.replaced += 1
        return Counts(counts.known, max(0, counts.new - gone), counts.replaced + gone)

    def _compare(self, source: RunFile, readings: Collection[RunFile]) -> list[FileComparison]:
        rivals = self._rivals(source, readings)
        runs = {version.run for _, theirs in rivals.values() for version in theirs}
        part = measuring if any(version.has_measurements for version in source.versions) else journalling
        current = {version for run in runs for version in part(self.runs[run]) or standing(self.runs[run])}
        compared = []
        for old in sorted(rivals, key=self._order.__getitem__):
            ours, theirs = map(list, rivals[old])
            found = FileComparison(
                old,
                ours,
                theirs,
                named=source.named,
                same_name=old in readings or source.has_name_of(old),
                current=not (old.active and current.isdisjoint(theirs)),
                overruled=old in readings or self._overlap == "replace",
                reread=old in readings,
                rivals=len(rivals),
            )
            found.judge(self._load)
            if found.claim == "update" and not current.issuperset(it for _, it in found.pairs):
                found.claim = "copy"
            compared.append(found)
        return compared

    def _rivals(
        self, source: RunFile, readings: Collection[RunFile]
    ) -> dict[RunFile, tuple[dict[RunVersion, None], dict[RunVersion, None]]]:
        """Find the earlier files that may share runs with this one, each with the runs in question on both sides."""
        self._index()
        close = [
            *readings,
            *(old for depth in (1, 2) for old in self._namesakes[source.parts[-depth:]][-RIVALS:]),
        ]
        found: dict[RunFile, tuple[dict[RunVersion, None], dict[RunVersion, None]]] = defaultdict(
            lambda: ({}, {})
        )
        for versions, holders in self._alike(source):
            latest = islice(reversed(holders), RIVALS + len(versions))
            for old in {*latest, *filter(holders.__contains__, close)} if len(holders) > RIVALS else holders:
                found[old][0].update(dict.fromkeys(versions))
                found[old][1].update(dict.fromkeys(holders[old]))
        return found

    def _alike(self, source: RunFile) -> Iterator[tuple[list[RunVersion], _Holders]]:
        """Yield the file's versions with each label, or in each place if it names none, and who else has such."""
        for place, versions in grouped(source.versions, lambda version: version.place).items():
            if not (holders := self._holders.get(place)):
                continue
            if not source.named:
                yield versions, holders
                continue
            labelled = self._labelled.get(place) or _add_labels({}, holders)
            # Only a place that many files share is worth the memory.
            if len(holders) > RIVALS:
                self._labelled[place] = labelled
            for label, own in _add_labels({}, {source: versions}).items():
                yield own[source], labelled.get(label, {})

    def _index(self) -> None:
        for source in self._unindexed:
            for variant in {version.place[0] for version in source.versions}:
                self._bringers[variant].append(source)
            for ending in {source.parts[-1:], source.parts[-2:]}:
                self._namesakes[ending].append(source)
            for place, versions in grouped(source.versions, lambda version: version.place).items():
                self._holders[place][source] = versions
                if place in self._labelled:
                    _add_labels(self._labelled[place], {source: versions})
        self._unindexed.clear()

    def _link(self, source: RunFile, compared: list[FileComparison]) -> list[Diagnostic]:
        """Give each new version to the run with the strongest claim to it."""
        contradicted = {
            (old.run, old.generation)
            for found in compared
            for (_, old), kind in zip(found.pairs, found.likenesses, strict=False)
            if kind == "differs"
        }
        linked: dict[RunVersion, RunVersion] = {}
        taken: set[Hashable] = set()
        notes = []
        for found in sorted(
            (it for it in compared if it.claim), key=lambda it: _rank(source, it, self._order)
        ):
            # Another file may have given the same runs a metric that this one has other values for.
            olds = ((old.run, old.generation) for _, old in found.pairs)
            if found.claim not in _RERUNS and not found.same_name and not contradicted.isdisjoint(olds):
                continue
            shared = renewed = 0
            for (new, old), kind in zip(found.pairs, found.likenesses, strict=True):
                if old.run in taken:
                    continue
                if new not in linked:
                    linked[new] = old
                    taken.add(old.run)
                    shared, renewed = shared + 1, renewed + self._attach(new, old, kind, found)
                elif kind in AGREEING:
                    self._absorb(source, new, linked[new], old)
                elif found.claim == "re-run" and self._overlap == "replace":
                    self._take_out(source, old)
            name = _called(found.old, source)
            if renewed and found.claim == "re-run":
                cause = f"this replaces {count(renewed, 'run')} of {name}."
                notes.append(
                    Diagnostic("replaces", cause, hint=naming_options("To count both, use", "--keep-both"))
                )
            elif shared and found.claim == "copy" and found.old.batch == source.batch:
                notes.append(_shares(shared, found.old, source))
        retellings = self._link_retold(source, linked, taken)
        notes += [
            _shares(shared, old, source) for old, shared in retellings.items() if old.batch == source.batch
        ]
        for found in reversed(compared):
            if (
                found.doubt
                and found.old not in retellings
                and found.old.active
                and found.current
                and any(n not in linked for n, _ in found.pairs)
            ):
                return [*notes, _doubt(found, source)]
        return notes

    def _link_retold(
        self, source: RunFile, linked: dict[RunVersion, RunVersion], taken: set[Hashable]
    ) -> dict[RunFile, int]:
        """Link the runs that earlier files have under other labels. Returns how many each of those shares."""
        variants = {version.place[0] for version in source.versions}
        olds = {old for variant in variants for old in self._bringers[variant][-RIVALS:]}
        olds.update(self._namesakes[source.parts[-1:]][-1:], islice(reversed(self._order), 1))
        shares = {}
        for old in sorted(olds, key=self._order.__getitem__, reverse=True)[:RIVALS]:
            if not (ours := [version for version in source.versions if version not in linked]):
                break
            theirs = [version for version in old.versions if version.run not in taken]
            pairs = retold(source, ours, old, theirs, self._load, bits_needed(1, len(olds))) if theirs else []
            kinds = list(pairing.likenesses(pairs, self._load))
            if pairs and all(kind in AGREEING for kind in kinds):
                shares[old] = len(pairs)
                for (new, its), kind in zip(pairs, kinds, strict=True):
                    self._touch(its.run)
                    linked[new], new.run, new.generation = its, its.run, its.generation
                    taken.add(its.run)
                    if kind == "same" and (new.place, new.seed) == (its.place, its.seed):
                        self.copies[new], its.active = its, True
        return shares

    def _attach(self, new: RunVersion, old: RunVersion, kind: Likeness, found: FileComparison) -> bool:
        """Make it a version of the same run. Returns whether it is of a new generation."""
        versions = self.runs[old.run]
        self._touch(old.run)
        new.run, new.generation = old.run, old.generation
        restated = new.sizes == old.sizes and new.state != old.state
        if found.claim in _RERUNS:
            lapsed = old.active and old not in standing(versions)
            renewed = kind not in AGREEING or restated or lapsed
        else:
            lapsed = any(it.withdraws and it.generation > old.generation for it in versions)
            renewed = (found.same_name and (restated or lapsed)) or (
                kind == "going" and old.state == "running"
            )
        renewed |= found.takes_back(new, old)
        if renewed:
            new.generation = max(version.generation for version in versions) + 1
        elif kind == "going":
            new.generation -= 1
        elif kind == "same" and new.seed in (None, old.seed):
            self.copies[new], old.active = old, True
        return renewed

    def _absorb(self, source: RunFile, new: RunVersion, first: RunVersion, second: RunVersion) -> None:
        """Join two earlier runs that turn out to be halves of one, such as a table's and a journal's."""
        held = {name: size for version in self.runs[second.run] for name, size in version.sizes.items()}
        fits = all(
            new.sizes.get(name, 0) >= (first.sizes[name] + size if name in first.sizes else 1)
            for name, size in held.items()
        )
        if held and fits and self._take_out(source, second):
            self.heirs[second.run] = new
            del self._before[second.run]

    def _withdraw(self, source: RunFile, reading: RunFile) -> list[Diagnostic]:
        """Take out what an earlier reading of the file made, and this one does not."""
        kept = {version.run for version in source.versions}
        gone = [old for old in reading.versions if old.run not in kept and self._take_out(source, old)]
        self.heirs |= {old.run: new for new, old in pairing.successors(source.versions, gone, self._load)}
        if not (gone and reading.active):
            return []
        cause = f"this was read otherwise before. This reading replaces the {count(len(gone), 'run')} of that one."
        return [Diagnostic("replaces", cause)]

    def _take_out(self, source: RunFile, old: RunVersion) -> bool:
        versions = self.runs[old.run]
        newest = max(versions, key=lambda version: (version.generation, version.active))
        if newest.withdraws and newest.active:
            return False
        self._touch(old.run)
        versions.append(replace(old, generation=newest.generation + 1, withdraws=True, active=True))
        self.withdrawals.append((source, versions[-1]))
        return True

    def _touch(self, run: Hashable) -> None:
        if run not in self._before:
            self._before[run] = tuple(standing(self.runs[run]))


def _add_labels(labelled: dict[Hashable, _Holders], holders: _Holders) -> dict[Hashable, _Holders]:
    """List each of these versions of one place under its name and under its seed."""
    for source, versions in holders.items():
        for version in versions:
            for label in (("name", version.name), ("seed", version.seed)):
                if label[1] is not None:
                    labelled.setdefault(label, {}).setdefault(source, []).append(version)
    return labelled


def _rank(source: RunFile, found: FileComparison, order: dict[RunFile, int]) -> tuple[int, ...]:
    # Other metrics go to the nearest file, and else to the first. All other claims prefer the latest.
    old, strength = found.old, get_args(Claim).index(found.claim)
    if found.claim == "join":
        return strength, not (old.active and found.current), old.parts[:-1] != source.parts[:-1], order[old]
    return strength, not (old.active and found.current), not found.same_name, -order[old]


def _shares(runs: int, old: RunFile, source: RunFile) -> Diagnostic:
    cause = f"this shares {count(runs, 'run')} with {_called(old, source)}, and each counts once."
    return Diagnostic("shared_runs", cause)


def _doubt(found: FileComparison, source: RunFile) -> Diagnostic:
    name, advice = _called(found.old, source), "If this file takes its place, use"
    reason = f"{name} has other values for the same {'seeds' if found.seeded else 'runs'}"
    if found.doubt == "chance":
        runs, advice = count(len(found.pairs), "run"), "If they are the same runs, use"
        reason = f"{runs} have the same values in {name}, but such values could agree by chance"
    cause = f"{reason}, so the runs of both count."
    return Diagnostic("both_count", cause, hint=naming_options(advice, "--replace"))


def _called(old: RunFile, source: RunFile) -> str:
    return quoted(old.name) if old.batch == source.batch else f"the earlier {quoted(old.name)}"
