"""The raw values that a leaf would read, and a scale that spans them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats
from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric
from agentgauge.scoring.design.design import Design
from agentgauge.scoring.scores.binding import bind, categories_of
from agentgauge.scoring.scores.catalogue import Catalogue, enrol
from agentgauge.scoring.starter.names import Better
from agentgauge.scoring.trees.scales import Linear
from agentgauge.scoring.trees.tree import Node


@dataclass(frozen=True, slots=True, eq=False)
class Observed:
    """Each variant's finite values, one for each unit, or the `texts` of a category.

    `points` is the usual length of a series. There is no `metric` where nothing has measured it.
    """

    metric: Metric | None = None
    values: dict[str, Floats] = field(default_factory=dict)
    texts: tuple[str, ...] = ()
    points: float = 0

    @property
    def ends(self) -> tuple[float, float] | None:
        if not self.values:
            return None
        pooled = np.concatenate(list(self.values.values()))
        return float(pooled.min()), float(pooled.max())

    @property
    def span(self) -> tuple[float, float]:
        """Round numbers around the values."""
        low, high = self.ends or (0.0, 1.0)
        boolean = self.metric is not None and self.metric.type == "boolean"
        return (0.0, 1.0) if boolean and 0 <= low <= high <= 1 else round_span(low, high)


def observe(leaves: Sequence[Node], evidence: Evidence) -> list[Observed]:
    """Whatever their scales. Running runs count, since they too show what values to expect."""
    design, catalogue = enrol(evidence, {leaf.metric or "" for leaf in leaves}, running=True)
    return [_observe(leaf, design, catalogue) for leaf in leaves]


def _observe(leaf: Node, design: Design, catalogue: Catalogue) -> Observed:
    sources = catalogue.get(leaf.metric or "", {})
    first = min(sources, default="")
    measured = sources.get(leaf.source or first)
    if measured is None:
        return Observed()
    metric = measured.metrics[0]
    if all(each.type == "category" for each in measured.metrics):
        return Observed(metric, texts=tuple(sorted(set().union(*categories_of(measured)))))
    try:
        bound = bind(replace(leaf, source=metric.source, type=None, unit=None, scale=None), design, catalogue)
    except BadInput:
        # Its runs disagree on its type or unit. Scoring says so, naming them.
        return Observed(metric)
    finite = np.isfinite(bound.raw)
    owners, raw = design.variant[bound.attempts[finite]], bound.raw[finite]
    values = {design.variants[owner]: raw[owners == owner] for owner in np.unique(owners).tolist()}
    return Observed(metric, values, points=float(np.median(measured.column("points"))) if values else 0)


def round_span(low: float, high: float) -> tuple[float, float]:
    """The nearest round numbers outside the two. They start from 0 where the values come close to it."""
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        low, high = sorted((0.0, 2 * high or 1.0))
    if 0 < low < high / 2:
        low = 0.0
    width = high - low
    if not 1e-300 < width < 1e300:
        return (low, high) if math.isfinite(width) else (-1e300, 1e300)
    power = 10.0 ** math.floor(math.log10(width))
    step = power / 5 if width < 2 * power else power / 2 if width < 5 * power else power
    ends = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    return float(f"{ends[0]:.14g}"), float(f"{ends[1]:.14g}")


def spanning(low: float, high: float, better: Better) -> Linear:
    """It is not clamped, so that a later variant which beats all of today's still comes out ahead."""
    return Linear(*((low, high) if better == "higher" else (high, low)), clamp=False)


def stretched(scale: Linear, observed: Observed) -> Linear:
    """The scale with its ends moved to span the values, in the same direction."""
    worst, best = observed.span if scale.best > scale.worst else observed.span[::-1]
    return replace(scale, worst=worst, best=best)
