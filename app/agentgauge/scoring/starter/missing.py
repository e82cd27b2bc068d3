"""Decides what a first tree does with the metrics that some variants lack. Lacking one must never help a variant."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from agentgauge.records.series import Metric
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.names import words
from agentgauge.scoring.starter.observed import Observed
from agentgauge.scoring.starter.screening import repeats
from agentgauge.scoring.starter.weighing import kind_of
from agentgauge.wording import count


def _compared(seen: Collection[Observed]) -> frozenset[str]:
    """Find the most variants that have any one metric in common."""
    sets = Counter(frozenset(observed.values) for observed in seen)
    return max(sets, key=lambda variants: (len(variants), sets[variants]), default=frozenset())


def replaced(results: Sequence[Metric], seen: Mapping[str, Observed]) -> dict[str, str]:
    """Give the reasons against metrics that some variants lack, where one that all of them have tells the same."""
    compared = _compared([seen[metric.name] for metric in results])
    lacking = {metric.name: len(compared - seen[metric.name].values.keys()) for metric in results}
    whole = [metric for metric in results if not lacking[metric.name]]
    repeated = repeats(whole)
    return {
        metric.name: f"Missing for {count(lacking[metric.name], 'variant')}"
        for metric in results
        if lacking[metric.name] and repeats([*whole, metric]) != repeated
    }


def optional(
    results: Sequence[Metric],
    seen: Mapping[str, Observed],
    ways: Mapping[str, Better | None],
    copies: Collection[str],
) -> set[str]:
    """Find the metrics that count only once every variant has them. A variant that lacks any other has no score.

    A measurement is required so long as that leaves a score to at least half of the variants.
    """
    having = {metric.name: frozenset(seen[metric.name].values) for metric in results}
    compared = scored = _compared([seen[metric.name] for metric in results])
    is_result = {name: bool(ways[name]) and kind_of(name, ways[name]) == "result" for name in having}
    shared = any(is_result[name] and compared <= having[name] for name in having)
    found = set()
    for metric in sorted(results, key=lambda m: (not is_result[m.name], -len(having[m.name]))):
        name, rest = metric.name, scored & having[metric.name]
        if not having[name] or compared <= having[name]:
            continue
        # Beside a result that all have, a loss is one algorithm's own affair, and a cost too light to rule one out.
        is_minor = words(name)[-1:] == ("loss",) or kind_of(name, ways[name]) == "cost"
        is_spare = name in copies or (shared and is_minor)
        if is_spare or metric.source != "measurement" or 2 * len(rest) < len(compared):
            found.add(name)
        elif ways[name]:
            scored = rest
    return found
