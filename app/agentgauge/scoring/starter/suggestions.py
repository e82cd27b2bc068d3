"""Suggests how a first tree would score each metric, and which ones the data speaks against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric, Source
from agentgauge.scoring.starter import missing
from agentgauge.scoring.starter.copies import copies
from agentgauge.scoring.starter.directions import Better, direction_in, is_return, is_rivals
from agentgauge.scoring.starter.doubts import may_be_result, may_be_setting
from agentgauge.scoring.starter.fitting import limit_of_unseen
from agentgauge.scoring.starter.names import short_names
from agentgauge.scoring.starter.observed import Observed, mean_of, observe
from agentgauge.scoring.starter.ranges import Ends, contenders, span
from agentgauge.scoring.starter.screening import repeats
from agentgauge.scoring.starter.texts import are_answers
from agentgauge.scoring.starter.weighing import Kind, kind_of, weights
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import quoted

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
class LeafSuggestion:
    """How a first tree would score a metric: from `low` to `high`, with the `better` end at 1.

    Where the direction is `assumed`, `better` means nothing, and the metric has no weight until somebody
    chooses. `left_out` is the reason not to use the metric, if there is one. It has no weight either beside the
    metric that it is a `copy_of`. A fault that no run has had gets a `limit`, above which the gate fails.
    `doubt` says why a metric waits, where its name is not the cause. An `optional` one counts only once every
    variant has it. Plain texts count as their `levels`, and `means` are the variants' raw values. `title` is
    the metric in plain words, or else its name.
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
    kind: Kind = "result"
    optional: bool = False
    doubt: str | None = None
    levels: dict[str, float] = field(default_factory=dict)


def suggest(
    metrics: Sequence[Metric],
    evidence: Evidence,
    reasons: Mapping[str, str],
    meanings: Mapping[str, Meaning],
    chosen: Mapping[str, Better | None] | None = None,
) -> list[LeafSuggestion]:
    """Suggest how to score each metric.

    `reasons` are what is already held against some of the metrics. The data may add more. `chosen` has the metrics
    that the tree will hold, if not the suggested ones, with any directions given to them.
    """
    meant = {m.name: meanings.get(m.name) or Meaning(short_names([m.name])[m.name]) for m in metrics}
    leaves, seen = _leaves(metrics, evidence, meant)
    ways = {metric.name: _direction(metric, seen[metric.name]) for metric in metrics}
    reasons = {**reasons, **_against([m for m in metrics if m.name not in reasons], seen, ways)}
    doubts = {m.name: doubt for m in metrics if (doubt := _doubt(m, seen[m.name]))}
    given = {name: way for name, way in (chosen or {}).items() if way}
    ways = {**ways, **dict.fromkeys(doubts), **given}
    # Settings rise and fall together with whatever else is constant, without being its copies.
    used = [name for name in seen if name not in reasons and name not in doubts]
    originals = copies({name: seen[name] for name in used}, {name: ways[name] for name in used})
    held = [m for m in metrics if (m.name not in reasons if chosen is None else m.name in chosen)]
    optional = missing.optional(held, seen, ways, originals)
    counted = [m for m in held if m.name not in optional and m.name not in originals]
    # Faults may decide beside a number that waits, but not beside a yes or no, which is likely the outcome.
    outcomes = [m for m in counted if not ways[m.name] and (m.type == "boolean" or seen[m.name].levels)]
    minor = ("cost", "fault") if outcomes else ("cost",)
    if awaited := _awaited(counted, seen, ways, minor):
        early = [
            m.name for m in held if ways[m.name] and m.name not in given and _kind(m, ways[m.name]) in minor
        ]
        ways |= dict.fromkeys(early)
        doubts |= dict.fromkeys(
            early, f"A cost or a fault should not decide alone, and {quoted(awaited)} may be the result."
        )
    reasons |= {name: f"A copy of {quoted(other)}" for name, other in originals.items() if not ways[name]}
    among = contenders(_weighed(counted, seen, ways))
    found = []
    for metric in metrics:
        meaning, observed, way = meant[metric.name], seen[metric.name], ways[metric.name]
        low, high = meaning.ends or span(observed, among if way and metric in held else (), way)
        found.append(
            LeafSuggestion(
                metric=metric.name,
                source=metric.source,
                unit=metric.unit,
                is_text=metric.type == "category",
                better=way or "higher",
                assumed=way is None,
                low=low,
                high=high,
                over_steps=leaves[metric.name].over_steps,
                means={name: mean_of(each) for name, each in observed.values.items()},
                left_out=reasons.get(metric.name),
                title=meaning.title,
                over_agents=meaning.over_agents,
                copy_of=originals.get(metric.name) if way else None,
                limit=None if way == "higher" else limit_of_unseen(observed),
                kind=_kind(metric, way),
                optional=metric.name in optional,
                doubt=None if way else doubts.get(metric.name),
                levels=observed.levels,
            )
        )
    return found


def _kind(metric: Metric, way: Better | None) -> Kind:
    return kind_of(metric.name, way) if metric.source == "measurement" else "result"


def _doubt(metric: Metric, observed: Observed) -> str | None:
    if observed.problem:
        return observed.problem
    if observed.texts and not observed.levels:
        return "It holds text, and counts once each text has a score."
    if may_be_setting(metric, observed):
        return "It is the same in all runs of a variant, so it may be a setting."
    return None


def _awaited(
    counted: Sequence[Metric],
    seen: Mapping[str, Observed],
    ways: Mapping[str, Better | None],
    minor: Sequence[str],
) -> str | None:
    """Find a metric that waits and may be the result, where only metrics of the `minor` kinds have a direction."""
    others = [metric for metric in counted if _kind(metric, ways[metric.name]) not in minor]
    if any(ways[metric.name] for metric in others):
        return None
    return next((metric.name for metric in others if not may_be_setting(metric, seen[metric.name])), None)


def _weighed(
    counted: Sequence[Metric], seen: Mapping[str, Observed], ways: Mapping[str, Better | None]
) -> list[tuple[Observed, float]]:
    """List what was observed of each metric that has a direction, with its weight among those of its source."""
    measured = weights({m.name: ways[m.name] for m in counted if m.source == "measurement"})
    return [
        (seen[m.name], measured.get(m.name, 1.0) * (1 if ways[m.name] == "higher" else -1))
        for m in counted
        if ways[m.name]
    ]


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
        if leaf.over_steps == "last" or (observed.points >= _CURVE_POINTS and not observed.texts)
    ]
    return {leaf.name: leaf for leaf, _ in taken}, {leaf.name: observed for leaf, observed in taken}


def _direction(metric: Metric, observed: Observed) -> Better | None:
    # Texts such as pass and fail tell it themselves, unless they are said of a rival. A cost or a penalty below 0 may
    # have been logged with its sign turned, as part of a reward.
    if observed.levels and not are_answers(observed.texts):
        return None if is_rivals(metric.name) else "higher"
    way = direction_in(metric)
    return None if way == "lower" and (observed.pooled < 0).any() else way


def _against(
    results: Sequence[Metric], seen: Mapping[str, Observed], ways: Mapping[str, Better | None]
) -> dict[str, str]:
    """Give the reasons that the data holds against metrics.

    What the data lacks comes first: a metric that every variant has beats a better one that some lack.
    """
    unread = {m.name for m in results if not seen[m.name].values}
    reasons = {name: "Has no usable value" for name in unread if not (seen[name].texts or seen[name].problem)}
    reasons |= {
        m.name: "Holds text" for m in results if seen[m.name].texts and not may_be_result(m, seen[m.name])
    }
    reasons |= dict.fromkeys(partial_rates(seen), "Some runs' lengths are not known, so the count is used")
    # A number that never varies is a setting, unless it is a fault that has not come or a share that is whole.
    fixed = {m.name for m in results if not ways[m.name] and _is_fixed(seen[m.name])}
    if fixed != {m.name for m in results} - reasons.keys():
        reasons |= dict.fromkeys(fixed, "The same in every run")
    left = [metric for metric in results if metric.name not in reasons and metric.name not in unread]
    reasons |= missing.replaced(left, seen)
    return reasons | repeats([metric for metric in left if metric.name not in reasons])


def _is_fixed(observed: Observed) -> bool:
    low, high = observed.ends or (0, 0)
    return len(observed.values) > 1 and low == high and low not in (0, 1)


def partial_rates(seen: Mapping[str, Observed]) -> list[str]:
    """List the journals' rates that some runs lack although they have the count, since their length is not known."""
    counts = {name: seen.get(COUNT + name.removeprefix(RATE)) for name in seen if name.startswith(RATE)}
    return [name for name, of in counts.items() if of and len(seen[name].pooled) < len(of.pooled)]
