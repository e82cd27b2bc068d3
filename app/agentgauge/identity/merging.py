"""Makes one run of what files say of it. Imports and `agentgauge evaluate` both go by these rules.

The parts of a run that a reading yields make up a version, and the versions that stand make up the run.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from agentgauge.identity.tracks import merged
from agentgauge.identity.versions import RunVersion, journalling, measuring, state_of
from agentgauge.records.grouping import grouped
from agentgauge.records.runs import Run, RunState
from agentgauge.records.samples import JOURNAL
from agentgauge.records.series import Series


class Description(NamedTuple):
    """What is known of a run besides its points and its place."""

    parameters: Mapping[str, str]
    seed: str | None
    duration: float | None
    state: RunState


def with_part(known: Description | None, part: Run) -> Description:
    """Add what one more part says. A later part only fills gaps, but the last measurements say how the run ended."""
    if known is None:
        return Description(part.parameters, part.seed, part.duration, part.state)
    return Description(
        parameters={**part.parameters, **known.parameters},
        seed=known.seed or part.seed,
        duration=known.duration or part.duration,
        state=part.state if part.journal is None else known.state,
    )


def whole_description(
    versions: Sequence[RunVersion], read: Callable[[RunVersion], Description]
) -> Description:
    """Describe a run by its standing versions, which come oldest first."""
    own = list(map(read, versions))
    return Description(
        parameters={name: value for each in own for name, value in each.parameters.items()},
        seed=next((each.seed for each in own if each.seed), None),
        duration=max((each.duration for each in own if each.duration), default=None),
        state=state_of(versions),
    )


def whole_series(
    versions: Sequence[RunVersion], read: Callable[[RunVersion], Iterable[Series]]
) -> list[Series]:
    """Return one series for each metric of the versions whose measurements count."""
    found = (series for version in measuring(versions) for series in read(version))
    return [merged(alike) for alike in grouped(found, lambda series: series.metric.name).values()]


def longest_journal(versions: Sequence[RunVersion]) -> RunVersion | None:
    """Return the version whose journal is the run's."""
    return max(journalling(versions), key=lambda version: version.sizes[JOURNAL], default=None)
