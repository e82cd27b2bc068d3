"""Compares two files: which runs they share, whether those agree, and whether that could be chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from operator import itemgetter
from typing import Literal

from agentgauge.identity.tracks import Track, detail, opening, relate
from agentgauge.identity.versions import RunVersion
from agentgauge.records.grouping import grouped

Tracks = Mapping[str, Track]
# The points of each of some versions, by metric.
Load = Callable[[Sequence[RunVersion]], Sequence[Tracks]]
# A new file's version of a run, and an earlier file's.
Pair = tuple[RunVersion, RunVersion]
# Two versions are `apart` if they have no metric in common, or none for the same agent. They are `going` if they
# differ but one was still running, which speaks neither for nor against their being one run.
Likeness = Literal["same", "agrees", "differs", "going", "apart", "later", "earlier"]

_RUNS_WEIGHED = 1000
_LOADED_RUNS = 400
_LOADED_POINTS = 1_000_000


def by_label(new: Sequence[RunVersion], old: Sequence[RunVersion]) -> list[Pair]:
    """Pair the runs of one place that have the same seed or, where either has none, the same name."""
    pairs: dict[RunVersion, RunVersion] = {}
    labels: tuple[Callable[[RunVersion], Hashable], ...] = (
        lambda version: (version.place, version.seed, version.name),
        lambda version: version.seed and (version.place, version.seed),
        lambda version: (version.place, version.name),
    )
    taken: set[RunVersion] = set()
    for label in labels:
        theirs = grouped(old, label) if len(pairs) < min(len(new), len(old)) else {}
        for key, alike in grouped(new, label).items() if theirs else ():
            if key and len(alike) == len(theirs.get(key, ())) == 1:
                ours, other = alike[0], theirs[key][0]
                fits = None in (ours.seed, other.seed) or ours.seed == other.seed
                if fits and ours not in pairs and other not in taken:
                    pairs[ours] = other
                    taken.add(other)
    return list(pairs.items())


def by_position(new: Sequence[RunVersion], old: Sequence[RunVersion]) -> list[Pair]:
    theirs = grouped(old, _place)
    return [
        pair
        for place, ours in grouped(new, _place).items()
        for pair in zip(ours, theirs.get(place, ()), strict=False)
    ]


def _place(version: RunVersion) -> tuple[Hashable, ...]:
    return version.place


def by_values(
    new: Sequence[RunVersion],
    old: Sequence[RunVersion],
    load: Load,
    place: Callable[[RunVersion], tuple[Hashable, ...]] = _place,
) -> tuple[list[Pair], float]:
    """Pair runs in any order, if in each place every run of one file opens like a run of the other.

    Also gives the bits of evidence, which are few, since a run has many others to be like by chance.
    """
    metrics = _shared_metrics(new, old)
    theirs = grouped(old, place) if metrics else {}
    pairs: list[Pair] = []
    # By variant: how often each opening occurs, and each pair's opening, its rivals and the bits of its digits.
    seen: defaultdict[Hashable, Counter[tuple[bytes, ...]]] = defaultdict(Counter)
    found: list[tuple[Hashable, tuple[bytes, ...], int, float]] = []
    for spot, ours in grouped(new, place).items():
        few, many = sorted((ours, theirs.get(spot, [])), key=len)
        variant = place(ours[0])[0]
        free = grouped(zip(many, _openings(many, metrics, load), strict=True), itemgetter(1)) if few else {}
        for alike in free.values():
            seen[variant][alike[0][1]] += len(alike)
            alike.reverse()
        for version, tracks in zip(few, loaded(few, load), strict=True):
            if not free.get(key := _opening(tracks, metrics)):
                return [], 0.0
            other = free[key].pop()[0]
            pairs.append((version, other) if few is ours else (other, version))
            if len(found) < _RUNS_WEIGHED:
                digits = sum(detail(tracks[name]) for name in metrics if name in tracks)
                found.append((variant, key, len(many), digits))
    totals = {variant: counts.total() for variant, counts in seen.items()}
    bits = 0.0
    # A curve's later points, and a lone run's digits, say more than any range of openings can.
    are_points = all(size == 1 for version in new for size in version.sizes.values())
    most = {it: _room(own) if are_points and len(own) > 2 else math.inf for it, own in seen.items()}
    for variant, key, rivals, digits in found:
        digits = min(digits, most[variant])
        chance = 1 - (1 - seen[variant][key] / totals[variant]) ** rivals
        bits += max(-math.log2(chance), (digits - math.log2(rivals)) * (seen[variant][key] == 1))
    return pairs, bits


def by_window(new: Sequence[RunVersion], old: Sequence[RunVersion], load: Load, enough: float) -> list[Pair]:
    """Pair exports of the latest rows, where in a place one file begins with the runs that the other ends with.

    Each place needs `enough` bits of its own, since a few wins and losses always overlap somehow.
    """
    metrics = _shared_metrics(new, old)
    theirs = grouped(old, _place) if metrics else {}
    pairs: list[Pair] = []
    for place, ours in sorted(grouped(new, _place).items(), key=lambda item: -len(item[1])):
        if not (others := theirs.get(place, [])):
            continue
        keys, their_keys = (list(_openings(side, metrics, load)) for side in (ours, others))
        onward, backward = _overlap(their_keys, keys), _overlap(keys, their_keys)
        size = max(onward, backward)
        start, their_start = (0, len(others) - size) if onward >= backward else (len(ours) - size, 0)
        counts = Counter(keys)
        bits = sum(math.log2(len(keys) / counts[key]) for key in keys[start : start + size])
        shared = list(zip(ours[start:], others[their_start:], strict=False))[:size]
        if size > 1 and all(counts[key] == 1 for key in keys):
            bits = max(bits, evidence(shared, load, 2 * enough))
        if bits >= enough + math.log2(len(keys)):
            pairs += shared
        elif not pairs:
            break
    return pairs


def successors(new: Sequence[RunVersion], old: Sequence[RunVersion], load: Load) -> Iterator[Pair]:
    """Find the runs that a new reading of a file has only moved or renamed, known by their values."""
    if not (metrics := _shared_metrics(new, old)):
        return
    ours, theirs = (
        grouped(zip(side, _openings(side, metrics, load), strict=True), lambda it: (it[0].seed, it[1]))
        for side in (new, old)
    )
    for key, alike in ours.items():
        if len(alike) == len(theirs.get(key, ())):
            yield from ((one, other) for (one, _), (other, _) in zip(alike, theirs[key], strict=True))


def likenesses(pairs: Sequence[Pair], load: Load) -> Iterator[Likeness]:
    """Yield how alike each pair of runs is.

    Points are loaded only as they are asked for, so two files that differ cost one pair.
    """
    shared = [pair for pair in pairs if not pair[0].sizes.keys().isdisjoint(pair[1].sizes)]
    tracks = zip(
        loaded([new for new, _ in shared], load), loaded([old for _, old in shared], load), strict=True
    )
    for new, old in pairs:
        if new.sizes.keys().isdisjoint(old.sizes):
            yield "same" if new.sizes == old.sizes and new.state == old.state else "apart"
        else:
            found = _likeness(*next(tracks))
            if found == "same" and (new.sizes, new.state) != (old.sizes, old.state):
                found = "agrees"
            yield "going" if found == "differs" and "running" in (new.state, old.state) else found


def evidence(pairs: Sequence[Pair], load: Load, enough: float) -> float:
    """Measure how unlikely it is, in bits, that these runs agree by chance. Counting stops at about `enough`.

    A value counts by how rare it is in its variant, so a constant counts for nothing and a win or loss for
    about a bit. One that no other run has also counts by its digits.
    """
    bits = 0.0
    for own in grouped(pairs, lambda pair: pair[0].place[0]).values():
        shorter = [min(pair, key=lambda version: sum(version.sizes.values())) for pair in own]
        values: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        for (new, old), tracks in zip(own, loaded(shorter[:_RUNS_WEIGHED], load), strict=False):
            for name in new.sizes.keys() & old.sizes.keys() & tracks.keys():
                track = tracks[name]
                values[name].append((hash(track.points[:, 2].tobytes()), detail(track)))
        for found in values.values():
            counts = Counter(key for key, _ in found)
            bits += sum(
                max(math.log2(len(found) / counts[key]), digits * (counts[key] == 1)) for key, digits in found
            )
        if bits >= enough:
            break
    return bits


def loaded(versions: Sequence[RunVersion], load: Load) -> Iterator[Tracks]:
    """Load the points of the first alone, and then of a bounded number at a time."""
    batch: list[RunVersion] = []
    points = 0
    for position, version in enumerate(versions):
        batch.append(version)
        points += sum(version.sizes.values())
        if position in (0, len(versions) - 1) or len(batch) == _LOADED_RUNS or points > _LOADED_POINTS:
            yield from load(batch)
            batch, points = [], 0


def sets_apart(pairs: Sequence[Pair], names: Iterable[str], load: Load) -> bool:
    """Tell whether one of these metrics has a single value in each file, and not the same in both."""
    news, olds = zip(*pairs[:_LOADED_RUNS], strict=True)
    for name in names if len(pairs) > 1 else ():
        ours, theirs = (set(_openings(side, [name], load)) for side in (news, olds))
        if len(ours) == len(theirs) == 1 and ours != theirs:
            return True
    return False


def _likeness(new: Tracks, old: Tracks) -> Likeness:
    relations = set()
    for name in new.keys() & old.keys():
        relations.add(relate(new[name], old[name]))
        if "differs" in relations or {"later", "earlier"} <= relations:
            return "differs"
    if relations & {"same", "nested"}:
        return "same" if relations == {"same"} else "agrees"
    return "later" if "later" in relations else "earlier" if "earlier" in relations else "apart"


def _shared_metrics(new: Sequence[RunVersion], old: Sequence[RunVersion]) -> list[str]:
    return sorted({name for v in new for name in v.sizes} & {name for v in old for name in v.sizes})


def _openings(
    versions: Sequence[RunVersion], metrics: Sequence[str], load: Load
) -> Iterator[tuple[bytes, ...]]:
    return (_opening(tracks, metrics) for tracks in loaded(versions, load))


def _opening(tracks: Tracks, metrics: Sequence[str]) -> tuple[bytes, ...]:
    return tuple(opening(tracks[name]) if name in tracks else b"" for name in metrics)


def _room(openings: Iterable[tuple[bytes, ...]]) -> float:
    """Count the bits that it takes to guess an opening within their range. Scores from 6.1 to 8.9 have few."""
    bits = 0.0
    for column in zip(*openings, strict=True):
        numbers = [number for text in column if text and (number := Decimal(text.decode())).is_finite()]
        if not numbers:
            continue
        finest = min(int(number.as_tuple().exponent) for number in numbers)
        bits += math.log2(1 + int((max(numbers) - min(numbers)).scaleb(-finest)) // 2)
    return bits


def _overlap(earlier: Sequence[Hashable], later: Sequence[Hashable]) -> int:
    """Find the longest end of `earlier` that `later` begins with, by Knuth, Morris and Pratt's prefix function."""
    joined, borders = [*later, object(), *earlier], [0]
    for key in joined[1:]:
        size = borders[-1]
        while size and key != joined[size]:
            size = borders[size - 1]
        borders.append(size + (key == joined[size]))
    return borders[-1]
