"""Finds the runs that two files share under different labels, and that only their values give away.

A file's labels depend on its rows. Once it has a second level, `level` is its scenario; once batches are
put together, their runs have other numbers.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cache
from pathlib import PurePosixPath

from agentgauge.identity import pairing
from agentgauge.identity.pairing import Load, Pair
from agentgauge.identity.versions import RunFile, RunVersion

_MOST_PARTS = 20
_EDITION = re.compile(r"(^|, )(version|build)=", re.IGNORECASE)


def retold(
    source: RunFile, ours: list[RunVersion], old: RunFile, theirs: list[RunVersion], load: Load, bits: float
) -> list[Pair]:
    """Return the pairs, if wherever the files may overlap all the runs of one are in the other, beyond chance."""
    seeded = [all(version.seed is not None for version in side) for side in (ours, theirs)]
    places = [{version.place for version in side} for side in (source.versions, old.versions)]
    if places[0] == places[1] and seeded[0] == seeded[1] and len(source.versions) == len(old.versions):
        return []
    variant = _variant_of(source, old)
    every = places[0] | places[1]
    scenario, task = _coarse({place[1] for place in every}), _coarse({place[2] for place in every})

    def place(version: RunVersion) -> tuple[Hashable, ...]:
        seed = version.seed if all(seeded) else None
        return variant(version), scenario(version.place[1]), task(version.place[2]), seed

    pairs, found = pairing.by_values(ours, theirs, load, place)
    fits = all(None in (new.seed, its.seed) or new.seed == its.seed for new, its in pairs)
    return pairs if len(pairs) > 1 and fits and found >= bits else []


def unsplit_names(variants: Iterable[str], file_names: Iterable[str]) -> set[str]:
    """Return the names that these files' variants may have had, before one of their settings began to vary."""
    split = list(filter(_may_be_split, variants))
    stems = {PurePosixPath(name).stem for name in file_names if split}
    return stems.union(*map(_broader, split))


def _may_be_split(variant: str) -> bool:
    return "=" in variant and not _EDITION.search(variant)


def _coarse(labels: Collection[str | None]) -> Callable[[str | None], str | None]:
    """Takes `ice, hard` to `ice` if that is among the labels, and every label to None if that is."""

    @cache
    def coarse(label: str | None) -> str | None:
        return None if None in labels else next(filter(labels.__contains__, _broader(label or "")), label)

    return coarse


def _variant_of(source: RunFile, old: RunFile) -> Callable[[RunVersion], Hashable]:
    """Takes `q=1, n=10` to the earlier `q=1`, and `n=10` to an earlier variant named after its file.

    Another version is another variant, even if it changed nothing.
    """
    present = {version.place[0] for version in source.versions}
    gone = {version.variant: version.place[0] for version in old.versions if version.place[0] not in present}
    unnamed = gone.get(PurePosixPath(old.name).stem) if source.parts[-1] == old.parts[-1] else None

    @cache
    def earlier(name: str) -> Hashable:
        if not _may_be_split(name):
            return None
        return next((gone[it] for it in _broader(name) if it in gone), unnamed)

    return lambda version: earlier(version.variant) or version.place[0]


def _broader(label: str) -> Iterator[str]:
    """Return what the label was before one of its columns began to vary."""
    parts = label.split(", ")[:_MOST_PARTS]
    for at in range(len(parts)) if len(parts) > 1 else ():
        yield (rest := ", ".join(parts[:at] + parts[at + 1 :]))
        yield rest.partition("=")[2] or rest
