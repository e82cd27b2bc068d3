"""What files say of a run, and which of those accounts make up the run."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import PurePosixPath

from agentgauge.records.runs import RunState
from agentgauge.records.samples import JOURNAL

Place = tuple[Hashable, str | None, str | None]

_GRAVITY: dict[RunState, int] = {"running": 0, "finished": 1, "crashed": 2}


@dataclass(slots=True, eq=False)
class RunVersion:
    """One account of a run. `key` finds its points, and `run` is shared by all the versions of a run.

    `place` is its variant, scenario and task, and `variant` that variant's name. `sizes` counts the points of
    each metric, and the events of `JOURNAL`. `reach` is its last step. A re-run has a higher `generation` than
    what it replaces, and one that `withdraws` them puts nothing in their place. It is `active` while an import
    that is not undone holds it.
    """

    key: Hashable
    run: Hashable
    place: Place
    name: str
    seed: str | None
    state: RunState
    sizes: Mapping[str, int] = field(default_factory=dict)
    reach: float = 0.0
    generation: int = 0
    withdraws: bool = False
    active: bool = True
    variant: str = ""

    @property
    def has_measurements(self) -> bool:
        return len(self.sizes) > (JOURNAL in self.sizes)


@dataclass(eq=False)
class RunFile:
    """A file, with its versions of runs. Those of one `batch` were given together.

    `depth` is how many parts of its path tell it from the others of its batch. Its runs are `named` if the
    file says which is which; otherwise their names are only the rows' numbers or the file's name.
    """

    name: str
    batch: Hashable
    versions: list[RunVersion] = field(default_factory=list)
    depth: int = 1
    named: bool = False
    active: bool = True
    parts: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.parts = PurePosixPath(self.name).parts

    def has_name_of(self, other: "RunFile") -> bool:
        """Tell whether the two may be states of one file.

        Files that are given together are all meant, so none of them is a later state of another.
        """
        depth = max(self.depth, other.depth)
        return self.batch != other.batch and self.parts[-depth:] == other.parts[-depth:]


def depths(names: Sequence[str]) -> Mapping[str, int]:
    """Count, for each of a batch's files, how many of the last parts of its path tell it from the others."""
    paths = sorted((PurePosixPath(name).parts[::-1], name) for name in set(names))
    found = dict.fromkeys(names, 1)
    for (parts, name), (next_parts, next_name) in pairwise(paths):
        shared = next(
            (i for i, (a, b) in enumerate(zip(parts, next_parts, strict=False)) if a != b), len(parts)
        )
        found[name], found[next_name] = max(found[name], shared + 1), shared + 1
    return found


def standing(versions: Sequence[RunVersion]) -> list[RunVersion]:
    """Return those of a run's versions that count, in the order given. The run is out of view if there are none."""
    if len(versions) == 1:
        return [version for version in versions if version.active and not version.withdraws]
    kept = {*measuring(versions), *journalling(versions)}
    return [version for version in versions if version in kept]


def measuring(versions: Sequence[RunVersion]) -> list[RunVersion]:
    """Return the versions whose measurements count, if they have any.

    A re-run replaces the versions that it shares a metric with. Metrics from other files stay.
    """
    return _unreplaced([v for v in versions if v.has_measurements or not v.sizes])


def journalling(versions: Sequence[RunVersion]) -> list[RunVersion]:
    """Return the versions whose journal counts.

    It is replaced apart from the measurements, since it may be a file apart.
    """
    return _unreplaced([v for v in versions if JOURNAL in v.sizes], any_rival=True)


def state_of(versions: Sequence[RunVersion]) -> RunState:
    """Tell how a run ended, by its standing versions. One that another goes on from has no say."""
    versions = measuring(versions) or versions
    furthest = [one for one in versions if not any(_is_behind(one, other) for other in versions)]
    states = {version.state for version in furthest or versions}
    return "crashed" if "crashed" in states else "running" if "running" in states else "finished"


def finest(versions: Sequence[RunVersion]) -> RunVersion:
    """Return the standing version that says most about where its run belongs."""
    return max(
        versions, key=lambda it: (it.variant.count("="), len(it.place[1] or "") + len(it.place[2] or ""))
    )


def _unreplaced(versions: Sequence[RunVersion], *, any_rival: bool = False) -> list[RunVersion]:
    kept: list[RunVersion] = []
    for version in sorted((v for v in versions if v.active), key=lambda v: -v.generation):
        if not any(it.generation > version.generation and (any_rival or _rival(it, version)) for it in kept):
            kept.append(version)
    return [version for version in versions if version in kept and not version.withdraws]


def _rival(one: RunVersion, other: RunVersion) -> bool:
    return not (one.sizes and other.sizes) or bool((one.sizes.keys() & other.sizes.keys()) - {JOURNAL})


def _is_behind(one: RunVersion, other: RunVersion) -> bool:
    if not (one.sizes and other.sizes):
        return (bool(one.sizes), _GRAVITY[one.state]) < (bool(other.sizes), _GRAVITY[other.state])
    shared = one.sizes.keys() & other.sizes.keys()
    ours, theirs = ((v.reach, sum(v.sizes[name] for name in shared), _GRAVITY[v.state]) for v in (one, other))
    return bool(shared) and ours < theirs
