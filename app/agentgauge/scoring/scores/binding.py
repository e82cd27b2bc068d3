"""Binds a leaf to its metric: which samples it takes, and each attempt's raw number."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from statistics import fmean

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.records.series import Metric
from agentgauge.scoring.design.design import Design
from agentgauge.scoring.scores.catalogue import Catalogue, MetricSamples
from agentgauge.scoring.scores.games import filed_as
from agentgauge.scoring.scores.units import doubt_of_units, rows_in, wants_fractions
from agentgauge.scoring.segments import Segments
from agentgauge.scoring.series.reducers import OVER_AGENTS
from agentgauge.scoring.trees.scales import Categories
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import listing, nearest, quoted


@dataclass(frozen=True, slots=True, eq=False)
class Binding:
    """A leaf's samples in the attempts that count.

    `rows` are the rows of `measured` that it takes, and `values` their numbers. `raw` has a number for
    each of `attempts`, not finite where it diverged. `lost` are the runs that would have counted had they
    not crashed or gone silent, and `blank` those that finished without the value that their fellows have.
    """

    leaf: Node
    metric: Metric | None
    measured: MetricSamples
    rows: Ints
    values: Floats
    attempts: Ints
    raw: Floats
    lost: Ints
    blank: Ints


def matching(names: Iterable[str | None], globs: tuple[str, ...]) -> Bools:
    """Tell which names a leaf's `agents` or `scenario` takes. A name such as `bot[1]` also matches itself."""
    names = list(names)
    if not globs:
        return np.ones(len(names), np.bool_)
    takes = {
        name: name is not None and any(name == glob or fnmatchcase(name, glob) for glob in globs)
        for name in set(names)
    }
    return np.array([takes[name] for name in names], dtype=np.bool_)


def sources_of(leaf: Node, catalogue: Catalogue) -> dict[str, MetricSamples]:
    return catalogue.get(leaf.metric or "", {}) | catalogue.get(filed_as(leaf), {})


def bind(leaf: Node, design: Design, catalogue: Catalogue) -> Binding:
    """Take a leaf's samples. A metric of another type or unit than the leaf expects is refused."""
    offered = _of_source(leaf, sources_of(leaf, catalogue))
    in_scenario = matching(design.scenarios, leaf.scenario)
    # An estimate from matches is already of the leaf's scenarios.
    wanted = in_scenario[design.scenario[offered.attempts]] | any(
        it.source == "match" for it in offered.metrics
    )
    measured = offered.only(wanted & design.counted[offered.attempts])
    metric = _checked_metric(leaf, measured)
    rows, values, attempts, raw = np.empty(0, np.int64), np.empty(0), np.empty(0, np.int64), np.empty(0)
    if measured.agents:
        rows, values = _agents_values(leaf, measured)
        if metric and wants_fractions(leaf, measured):
            values = np.where(rows_in(measured, "%")[rows], values / 100, values)
            metric = replace(metric, unit=None)
        runs = Segments.of(measured.row_attempts[rows])
        attempts = measured.row_attempts[rows][runs.starts]
        with np.errstate(all="ignore"):
            raw = OVER_AGENTS[leaf.over_agents](runs, values)
    lost, blank = failures(leaf, metric, design, attempts, offered.attempts if len(attempts) else None)
    return Binding(leaf, metric, measured, rows, values, attempts, raw, lost, blank)


def failures(
    leaf: Node, metric: Metric | None, design: Design, having: Ints, offering: Ints | None = None
) -> tuple[Ints, Ints]:
    """Find a leaf's lost and blank runs: in the scenarios of the attempts `offering` its metric, or else in any."""
    expected = design.is_run & matching(design.scenarios, leaf.scenario)[design.scenario]
    if metric is not None and metric.source not in ("measurement", "journal"):
        expected[:] = False
    elif offering is not None:
        expected &= np.isin(design.scenario, design.scenario[offering])
    return np.flatnonzero(expected & design.lost), _blank(design, expected, having)


def _blank(design: Design, expected: Bools, having: Ints) -> Ints:
    """Find the attempts that finished without the value that their fellows have.

    A variant that never has the value merely lacks the leaf, as a build from before its metric does.
    """
    lacking = expected & design.counted & ~design.running & (design.tally(having) > 0)[design.variant]
    lacking[having] = False
    return design.of_same_sort(having, np.flatnonzero(lacking)) if lacking.any() else np.empty(0, np.int64)


def _refusal(leaf: Node, cause: str, hint: str = "") -> BadInput:
    return BadInput(f"Leaf {quoted(leaf.name)}: the metric {quoted(leaf.metric)} {cause}", hint=hint)


def _of_source(leaf: Node, sources: dict[str, MetricSamples]) -> MetricSamples:
    if leaf.source is None and len(sources) > 1:
        options = listing((f'"source: {source}"' for source in sorted(sources)), last="or")
        raise _refusal(leaf, f"comes from more than one source. Choose with {options}.")
    only = next(iter(sources), "")
    return sources.get(leaf.source or only, MetricSamples([], np.empty(0, np.int64)))


def _checked_metric(leaf: Node, measured: MetricSamples) -> Metric | None:
    metrics = measured.metrics
    expected = leaf.type or ("category" if isinstance(leaf.scale, Categories) else None)
    for metric in metrics:
        if metric.misfit and expected != "category":
            raise _refusal(leaf, f"is used as a {expected or 'number'}. {metric.misfit}")
    _check_alike(leaf, measured, "type")
    _check_alike(leaf, measured, "unit")
    if not metrics:
        return None
    metric = next((metric for metric in metrics if metric.unit), metrics[0])
    if leaf.unit and metric.unit and leaf.unit != metric.unit:
        raise _refusal(leaf, f"is in {quoted(metric.unit)}, but the leaf expects {quoted(leaf.unit)}.")
    if metric.unit and metric.type == "number" and (doubt := doubt_of_units(leaf, measured, metric.unit)):
        raise _refusal(leaf, doubt)
    fits = metric.type == expected if expected else metric.type != "category"
    if not fits and not (expected == "boolean" and metric.type == "number" and measured.is_zero_or_one):
        hint = "Give it a scale of categories." if metric.type == "category" else ""
        raise _refusal(leaf, f"is a {metric.type}, but the leaf expects a {expected or 'number'}.", hint)
    return metric


def _check_alike(leaf: Node, measured: MetricSamples, trait: str) -> None:
    if len({getattr(metric, trait) for metric in measured.metrics} - {None}) > 1:
        found = {getattr(sample.metric, trait): sample.unit for sample in reversed(measured.samples)}
        places = (
            f"{quoted(value)} in {unit.kind} {quoted(unit.name)} of {quoted(unit.variant)}"
            for value, unit in reversed(found.items())
            if value is not None
        )
        raise _refusal(leaf, f"has more than one {trait}: {listing(places)}.")


def _agents_values(leaf: Node, measured: MetricSamples) -> tuple[Ints, Floats]:
    taken = _taken_agents(leaf, measured)
    values = measured.column("last" if leaf.over_steps == "final" else leaf.over_steps)
    if isinstance(leaf.scale, Categories):
        values = _category_scores(leaf, dict(leaf.scale.categories), measured, taken)
    if leaf.over_steps == "slope":
        taken &= measured.column("points") > 1
    if leaf.over_steps == "final":
        runs, ends = Segments.of(measured.row_attempts), measured.column("last_step")
        gone = ends < runs.spread(np.fmax.reduceat(ends, runs.starts))
        if leaf.over_agents == "sum":
            # A population that died out sums to 0; its run must not drop out of the score.
            values = np.where(gone, 0.0, values)
        else:
            taken &= ~gone
    return np.flatnonzero(taken), values[taken]


def _taken_agents(leaf: Node, measured: MetricSamples) -> Bools:
    taken = matching(measured.agents, leaf.agents)
    if leaf.agents or measured.metrics[0].source != "journal":
        return taken
    # A journal's figure comes both pooled and by agent, and must not count twice.
    pooled = np.array([agent is None for agent in measured.agents])
    preferred = pooled if leaf.over_agents in ("mean", "sum") else ~pooled
    return np.asarray(preferred | ~np.isin(measured.row_attempts, measured.row_attempts[preferred]))


def categories_of(measured: MetricSamples) -> list[list[str]]:
    """List each row's last text, or all of those that share its last place."""
    return [texts for sample in measured.samples for texts in sample.reduction.last_texts()]


def _category_scores(leaf: Node, scores: dict[str, float], measured: MetricSamples, taken: Bools) -> Floats:
    rows = categories_of(measured)
    for text in (text for row in np.flatnonzero(taken).tolist() for text in rows[row]):
        if text not in scores:
            hint = nearest(text, scores) or "Add it to the categories."
            raise _refusal(leaf, f"has the value {quoted(text)}, which the scale does not score.", hint)
    return np.array([fmean(scores.get(text, np.nan) for text in texts) for texts in rows])
