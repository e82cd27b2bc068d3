"""How a first tree would score each metric, and which ones the data speaks against."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric, Source
from agentgauge.scoring.starter.names import Better, direction_in, is_return, short_names
from agentgauge.scoring.starter.observed import Observed, observe, round_span
from agentgauge.scoring.starter.screening import repeats
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import count

# A learning curve is noisy, so its last tenth says more than its last point.
_CURVE_POINTS = 20


@dataclass(frozen=True, slots=True)
class Meaning:
    """What is known of a metric that AgentGauge derives itself. `ends` are the least and the most it can be."""

    title: str
    ends: tuple[float, float] | None = None
    over_agents: str = "mean"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """How a first tree would score a metric: from `low` to `high`, with the `better` end at 1.

    `assumed` says that the name gave no hint of the direction. `left_out` is the reason not to use the
    metric, if there is one. `means` are the variants' raw values; a metric that holds text has none.
    `title` is the metric in plain words, or else its name.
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


def suggest(
    metrics: Sequence[Metric], evidence: Evidence, reasons: Mapping[str, str], meanings: Mapping[str, Meaning]
) -> list[Suggestion]:
    """`reasons` are what is already held against some of the metrics. The data may add more."""
    meant = {m.name: meanings.get(m.name) or Meaning(short_names([m.name])[m.name]) for m in metrics}
    leaves, seen = _leaves(metrics, evidence, meant)
    reasons = {**reasons, **_against([m for m in metrics if m.name not in reasons], seen)}
    spans = _spans(seen)
    found = []
    for metric, leaf in zip(metrics, leaves, strict=True):
        meaning = meant[metric.name]
        low, high = meaning.ends or spans[metric.name]
        values = seen[metric.name].values
        found.append(
            Suggestion(
                metric=metric.name,
                source=metric.source,
                unit=metric.unit,
                is_text=metric.type == "category",
                better=direction_in(metric) or "higher",
                assumed=direction_in(metric) is None,
                low=low,
                high=high,
                over_steps=leaf.over_steps,
                means={variant: float((each / len(each)).sum()) for variant, each in values.items()},
                left_out=reasons.get(metric.name),
                title=meaning.title,
                over_agents=leaf.over_agents,
            )
        )
    return found


def _leaves(
    metrics: Sequence[Metric], evidence: Evidence, meant: Mapping[str, Meaning]
) -> tuple[list[Node], dict[str, Observed]]:
    leaves = {
        m.name: Node(m.name, metric=m.name, source=m.source, over_agents=meant[m.name].over_agents)
        for m in metrics
    }
    seen = dict(zip(leaves, observe(list(leaves.values()), evidence), strict=True))
    curves = {
        name: replace(leaf, over_steps="tail")
        for name, leaf in leaves.items()
        if seen[name].points >= _CURVE_POINTS and is_return(name)
    }
    if curves:
        seen |= zip(curves, observe(list(curves.values()), evidence), strict=True)
    return list((leaves | curves).values()), seen


def _spans(seen: Mapping[str, Observed]) -> dict[str, tuple[float, float]]:
    """One quantity on several tasks, as in `maze/return` and `arena/return`, starts from 0 in all or in none."""
    spans = {name: observed.span for name, observed in seen.items()}
    tasks = defaultdict(list)
    for name in spans:
        if seen[name].values:
            tasks[name.partition("/")[2] or name].append(name)
    for names in tasks.values():
        if min(spans[name][0] for name in names) == 0:
            spans |= {name: round_span(0, spans[name][1]) for name in names if spans[name][0]}
    return spans


def _against(results: Sequence[Metric], seen: Mapping[str, Observed]) -> dict[str, str]:
    """What the data lacks comes first: a metric that every variant has beats a better one that some lack."""
    lacks = _lacks({metric.name: seen[metric.name] for metric in results})
    return lacks | repeats([metric for metric in results if metric.name not in lacks])


def _lacks(seen: Mapping[str, Observed]) -> dict[str, str]:
    """A variant that lacks one metric has no score, and a metric that never varies only dilutes the rest."""
    reasons = {name: "Has no usable value" for name, observed in seen.items() if not observed.values}
    having = {name: frozenset(observed.values) for name, observed in seen.items() if observed.values}
    alike = {name for name in having if len(having[name]) > 1 and len(set(seen[name].ends or ())) == 1}
    if alike != having.keys():
        reasons |= dict.fromkeys(alike, "The same in every run")
    sets = Counter(variants for name, variants in having.items() if name not in reasons)
    compared = max(sets, key=lambda variants: (len(variants), sets[variants]), default=frozenset())
    for name, variants in having.items():
        if lacking := len(compared - variants):
            reasons[name] = f"Missing for {count(lacking, 'variant')}"
    return reasons
