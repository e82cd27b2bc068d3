"""Tells which matches of a file are those of an earlier one.

Equal rows prove nothing, since the same players often get the same result. So two lists are laid side by side, and
they tell of the same matches only if they agree more than chance allows, or if one file has merely grown.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import log2
from pathlib import PurePosixPath

import numpy as np

from agentgauge.records.arrays import Bools, Ints

# The `outcome` of an unfinished match, and the `date` of an undated one.
NONE = 0

# The evidence that agreement must give, in bits, where it covers the whole of both lists and where it does not.
_BITS_FOR_COPY, _BITS_FOR_PART = 8, 20
_BITS_OF_DATE, _BITS_OF_DISTINCT_MATCH = 2, 0.2
_MOST_CORRECTED = 0.02
_COPY_MARK = re.compile(r"( \(\d\)| (- )?[Cc]opy( \d)?)$")
_ENDS, _WINDOW, _LATEST = 8, 64, 8

# Places in a new list, and the places in an earlier one that they are laid beside.
_Alignment = tuple[Ints, Ints]


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Hashes of a list of matches, as (matches, 4): of who played, of the whole fixture, its date and its outcome."""

    hashes: Ints

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, chosen: Ints | Bools) -> "Fingerprints":
        return Fingerprints(self.hashes[chosen])

    @property
    def lineup(self) -> Ints:
        return self.hashes[:, 0]

    @property
    def fixture(self) -> Ints:
        return self.hashes[:, 1]

    @property
    def date(self) -> Ints:
        return self.hashes[:, 2]

    @property
    def outcome(self) -> Ints:
        return self.hashes[:, 3]

    @cached_property
    def whole(self) -> Ints:
        return mixed(self.fixture, self.outcome)


@dataclass(frozen=True, eq=False)
class MatchFile:
    """The numbers of the matches that a file gave to one league, in its order, and the `digest` of its bytes."""

    name: str
    digest: str | None
    numbers: Ints


def mixed(first: Ints, second: Ints | int) -> Ints:
    """Hash pairs of numbers, with the finaliser of SplitMix64."""
    bits = first.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.asarray(second).astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits.view(np.int64))


class MatchLedger:
    """The files that a league has had. `know` them from the oldest on."""

    def __init__(self, by_number: Fingerprints, counted: Ints) -> None:
        """Take every match by its number, and the numbers of those that count, of which a file may be an export."""
        self._by_number, self._league = by_number, MatchFile("", None, counted)
        self._files: list[MatchFile] = []
        self._by_trait: defaultdict[Hashable, list[MatchFile]] = defaultdict(list)

    def know(self, file: MatchFile) -> None:
        self._files.append(file)
        ends = np.append(file.numbers[:_ENDS], file.numbers[_ENDS:][-_ENDS:])
        for trait in _traits(file.name, file.digest, self._by_number[ends]):
            self._by_trait[trait].append(file)

    def twin(self, digest: str | None) -> MatchFile | None:
        """Find the latest file with the same bytes."""
        return next(reversed(self._by_trait.get(("digest", digest), [])), None)

    def recognise(self, name: str, digest: str | None, new: Fingerprints) -> Ints:
        """Return for each of a file's matches the number that it already has, or 0."""
        for file in reversed(self._by_trait.get(("digest", digest), [])):
            # The same bytes may have been read with other roles, so that nothing else agrees.
            if _is_namesake(name, file.name) and len(file.numbers) == len(new):
                return file.numbers.astype(np.int64)
        lists = (self._by_trait.get(trait, []) for trait in _traits(name, digest, new))
        alike = [file for files in (*lists, self._files) for file in files[: -_LATEST - 1 : -1]]
        numbers = np.zeros(len(new), np.int64)
        if (last := self._last_state(name)) and (grown := _growth(new, self._by_number[last.numbers])):
            numbers[grown[0]] = last.numbers[grown[1]]
        # Among many files, some agree by chance.
        doubt = 2 * log2(max(len(self._files), 1))
        for file in dict.fromkeys([*alike, self._league]) if _bits(new) >= _BITS_FOR_COPY + doubt else ():
            while (rest := np.flatnonzero(numbers == 0)).size:
                unused = file.numbers[~np.isin(file.numbers, numbers)]
                is_whole = len(rest) == len(new) == len(unused) == len(file.numbers)
                may_differ = _is_namesake(name, file.name)
                found = _overlap(
                    new[rest], self._by_number[unused], doubt, is_whole=is_whole, may_differ=may_differ
                )
                if found is None:
                    break
                numbers[rest[found[0]]] = unused[found[1]]
        return numbers

    def _last_state(self, name: str) -> MatchFile | None:
        """Find the latest file of this name or, if that was only an older state of one before it, the fullest."""
        alike = reversed(self._by_trait.get(_stem(name), []))
        files = list(islice((file for file in alike if _is_namesake(name, file.name)), _LATEST))
        holding = (file for file in files if np.isin(files[0].numbers, file.numbers).all())
        return max(holding, key=lambda file: len(file.numbers), default=None)


def _growth(new: Fingerprints, old: Fingerprints) -> _Alignment | None:
    """Find how one list is all in the other, with more matches or with results for those that had none."""
    for ours, theirs in _by_fixture(new, old):
        if len(ours) == min(len(new), len(old)) and not _clashes(new[ours], old[theirs]).any():
            return ours, theirs
    return None


def _overlap(
    new: Fingerprints, old: Fingerprints, doubt: float, *, is_whole: bool, may_differ: bool
) -> _Alignment | None:
    """Find the longest alignment that is beyond chance. With `may_differ`, a few results may have been corrected."""
    if not (len(old) and np.isin(new.fixture, old.fixture).any()):
        return None
    laid = [(a, b, _clashes(new[a], old[b])) for a, b in (*_by_fixture(new, old), *_stretches(new, old))]
    for ours, theirs, clashes in sorted(laid, key=lambda each: -np.count_nonzero(~each[2])):
        if clashes.sum() <= may_differ * _MOST_CORRECTED * len(ours):
            needed = _BITS_FOR_COPY if is_whole and len(ours) == len(new) else _BITS_FOR_PART
            if _bits(old[theirs[~clashes & (new.outcome[ours] != NONE)]]) >= needed + doubt:
                return ours, theirs
    return None


def _by_fixture(new: Fingerprints, old: Fingerprints) -> Iterator[_Alignment]:
    """Lay each fixture's matches side by side: from the first on, and then from the last back."""
    for step in (1, -1):
        first, second = (
            mixed(each.fixture, _occurrences(each.fixture[::step])[::step]) for each in (new, old)
        )
        _, ours, theirs = np.intersect1d(first, second, assume_unique=True, return_indices=True)
        yield ours, theirs


def _stretches(new: Fingerprints, old: Fingerprints) -> Iterator[_Alignment]:
    """Find equal stretches: at both starts, at both ends, and where either list starts within the other."""
    shared = min(len(new), len(old))
    from_end = _equal_start(new.whole[::-1][:shared], old.whole[::-1][:shared])
    yield np.arange(len(new) - from_end, len(new)), np.arange(len(old) - from_end, len(old))
    from_start = _equal_start(new.whole, old.whole)
    if from_start + from_end >= shared:
        # Rows were put in or taken out at one place.
        yield (
            np.delete(np.arange(len(new)), slice(from_start, from_start + len(new) - shared)),
            np.delete(np.arange(len(old)), slice(from_start, from_start + len(old) - shared)),
        )
    for ours, theirs in {(0, 0), (0, _start_within(new, old)), (_start_within(old, new), 0)}:
        length = _equal_start(new.whole[ours:], old.whole[theirs:])
        yield np.arange(ours, ours + length), np.arange(theirs, theirs + length)


def _start_within(inner: Fingerprints, outer: Fingerprints) -> int:
    found = outer.whole.tobytes().find(inner.whole[:_WINDOW].tobytes())
    return max(found, 0) // inner.whole.itemsize if len(inner) >= _WINDOW else 0


def _equal_start(first: Ints, second: Ints) -> int:
    shared = min(len(first), len(second))
    return int(np.argmax(np.append(first[:shared] != second[:shared], True)))


def _clashes(new: Fingerprints, old: Fingerprints) -> Bools:
    return np.asarray((new.outcome != old.outcome) & (new.outcome != NONE) & (old.outcome != NONE))


def _bits(matches: Fingerprints) -> float:
    """Say how surprising it would be for other matches between the same players to be just like these.

    Results count by how much they vary between the same line-ups, so those that are foregone count little.
    """
    results = np.log2(
        _frequencies(matches.lineup) / _frequencies(mixed(matches.lineup, matches.outcome))
    ).sum()
    dates = len(np.unique(matches.date[matches.date != NONE]))
    return float(results + _BITS_OF_DATE * dates + _BITS_OF_DISTINCT_MATCH * len(np.unique(matches.whole)))


def _frequencies(keys: Ints) -> Ints:
    _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(counts[places])


def _occurrences(keys: Ints) -> Ints:
    """Count, for each key, the equal ones before it."""
    order = np.argsort(keys, kind="stable")
    found = np.empty(len(keys), np.int64)
    found[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return found


def _traits(name: str, digest: str | None, prints: Fingerprints) -> list[Hashable]:
    """List what files that tell of the same matches are likely to share."""
    ends = [prints.whole[:_ENDS].tobytes(), prints.whole[-_ENDS:].tobytes()]
    return [_stem(name), *dict.fromkeys(ends), *([("digest", digest)] if digest else [])]


def _stem(name: str) -> str:
    """Return a file's name without its folders, its extension, and what browsers and desktops add to a copy's."""
    return _COPY_MARK.sub("", PurePosixPath(name).stem)


def _is_namesake(first: str, second: str) -> bool:
    """Tell whether two names may be of one file, given with more or fewer of its folders."""
    folders = zip(*(PurePosixPath(name).parent.parts[::-1] for name in (first, second)), strict=False)
    stems = {PurePosixPath(name).stem for name in (first, second)}
    # Two numbered names are as likely to be a series as to be copies.
    is_same = len(stems) == 1 or (_stem(first) == _stem(second) and _stem(first) in stems)
    return is_same and all(ours == theirs for ours, theirs in folders)
