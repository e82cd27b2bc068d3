"""How a first tree would score each metric, and which ones the data speaks against."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric, Source
from agentgauge.scoring.starter.copies import copies
from agentgauge.scoring.starter.directions import Better, direction_in, is_return
from agentgauge.scoring.starter.fitting import Ends, limit_of_unseen, span
from agentgauge.scoring.starter.names import short_names
from agentgauge.scoring.starter.observed import Observed, observe
from agentgauge.scoring.starter.screening import repeats
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import count, quoted

RATE, COUNT = "journal.rate.", "journal.count."
# A learning curve is noisy, so its last tenth says more than its last point.
_CURVE_POINTS = 20


@dataclass(frozen=True, slots=True)
class Meaning:
    """What is known of a metric that AgentGauge derives itself. `ends` are the least and the most it can be."""

    title: str
    ends: Ends | None = None
    over_agents: str = "mean"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """How a first tree would score a metric: from `low` to `high`, with the `better` end at 1.

    Where the direction is `assumed`, `better` means nothing, and the metric has no weight until somebody
    chooses. `left_out` is the reason not to use the metric, if there is one. It has no weight either beside the
    metric that it is a `copy_of`. A fault that no run has had gets a `limit`, above which the gate fails.
    `means` are the variants' raw values; a metric that holds text has none. `title` is the metric in plain
    words, or else its name.
    """

    metric: str
    source: Source
    unit: str | None
    is_text: bool
    better: Better
    assumed: bool
    low: float
    high: float
    over_steps: str
    means: dict[str, float]
    left_out: str | None = None
    title: str = ""
    over_agents: str = "mean"
    copy_of: str | None = None
    limit: float | None = None


def suggest(
    metrics: Sequence[Metric], evidence: Evidence, reasons: Mapping[str, str], meanings: Mapping[str, Meaning]
) -> list[Suggestion]:
    """`reasons` are what is already held against some of the metrics. The data may add more."""
    meant = {m.name: meanings.get(m.name) or Meaning(short_names([m.name])[m.name]) for m in metrics}
    leaves, seen = _leaves(metrics, evidence, meant)
    ways = {metric.name: _direction(metric, seen[metric.name]) for metric in metrics}
    reasons = {**reasons, **_against([m for m in metrics if m.name not in reasons], seen, ways)}
    used = [name for name in seen if name not in reasons]
    originals = copies({name: seen[name] for name in used}, {name: ways[name] for name in used})
    reasons |= {name: f"A copy of {quoted(other)}" for name, other in originals.items() if not ways[name]}
    found = []
    for metric in metrics:
        meaning, observed, way = meant[metric.name], seen[metric.name], ways[metric.name]
        low, high = meaning.ends or span(observed)
        found.append(
            Suggestion(
                metric=metric.name,
                source=metric.source,
                unit=metric.unit,
                is_text=metric.type == "category",
                better=way or "higher",
                assumed=way is None,
                low=low,
                high=high,
                over_steps=leaves[metric.name].over_steps,
                means={name: float((each / len(each)).sum()) for name, each in observed.values.items()},
                left_out=reasons.get(metric.name),
                title=meaning.title,
                over_agents=meaning.over_agents,
                copy_of=originals.get(metric.name) if way else None,
                limit=None if way == "higher" else limit_of_unseen(observed),
            )
        )
    return found


def _leaves(
    metrics: Sequence[Metric], evidence: Evidence, meant: Mapping[str, Meaning]
) -> tuple[dict[str, Node], dict[str, Observed]]:
    lasts = [
        Node(m.name, metric=m.name, source=m.source, over_agents=meant[m.name].over_agents) for m in metrics
    ]
    tried = lasts + [replace(leaf, over_steps="tail") for leaf in lasts if is_return(leaf.name)]
    taken = [
        (leaf, observed)
        for leaf, observed in zip(tried, observe(tried, evidence), strict=True)
        if leaf.over_steps == "last" or observed.points >= _CURVE_POINTS
    ]
    return {leaf.name: leaf for leaf, _ in taken}, {leaf.name: observed for leaf, observed in taken}


def _direction(metric: Metric, observed: Observed) -> Better | None:
    """A cost or a penalty below 0 may have been logged with its sign turned, as part of a reward."""
    way = direction_in(metric)
    return None if way == "lower" and (observed.pooled < 0).any() else way


def _against(
    results: Sequence[Metric], seen: Mapping[str, Observed], ways: Mapping[str, Better | None]
) -> dict[str, str]:
    """What the data lacks comes first: a metric that every variant has beats a better one that some lack."""
    reasons = {m.name: "Has no usable value" for m in results if not seen[m.name].values}
    reasons |= dict.fromkeys(partial_rates(seen), "Some runs' lengths are not known, so the count is used")
    # A number that never varies is a setting, unless it is a fault that has not come or a share that is whole.
    fixed = {m.name for m in results if not ways[m.name] and _is_fixed(seen[m.name])}
    if fixed != {m.name for m in results} - reasons.keys():
        reasons |= dict.fromkeys(fixed, "The same in every run")
    left = [metric for metric in results if metric.name not in reasons]
    reasons |= _missing(left, seen, ways)
    return reasons | repeats([metric for metric in left if metric.name not in reasons])


def _is_fixed(observed: Observed) -> bool:
    low, high = observed.ends or (0, 0)
    return len(observed.values) > 1 and low == high and low not in (0, 1)


def partial_rates(seen: Mapping[str, Observed]) -> list[str]:
    """The journals' rates that some runs lack although they have the count, since their length is not known."""
    counts = {name: seen.get(COUNT + name.removeprefix(RATE)) for name in seen if name.startswith(RATE)}
    return [name for name, of in counts.items() if of and len(seen[name].pooled) < len(of.pooled)]


def _missing(
    results: Sequence[Metric], seen: Mapping[str, Observed], ways: Mapping[str, Better | None]
) -> dict[str, str]:
    """A variant that lacks a leaf has no score. That is right where most variants have the result, and no
    other metric tells it: one variant's silence must not take a result away from the rest.
    """
    having = {metric.name: frozenset(seen[metric.name].values) for metric in results}
    sets = Counter(having.values())
    compared = max(sets, key=lambda variants: (len(variants), sets[variants]), default=frozenset())
    whole = [metric for metric in results if compared <= having[metric.name]]
    scored, reasons = compared, {}
    for metric in sorted(results, key=lambda metric: -len(having[metric.name])):
        if lacking := len(compared - having[metric.name]):
            rest = scored & having[metric.name]
            needed = metric.source == "measurement" and ways[metric.name] and 2 * len(rest) > len(compared)
            if needed and repeats([*whole, metric]) == repeats(whole):
                scored = rest
            else:
                reasons[metric.name] = f"Missing for {count(lacking, 'variant')}"
    return reasons
