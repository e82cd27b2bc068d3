"""The raw values that a leaf would read."""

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
from agentgauge.scoring.trees.tree import Node


@dataclass(frozen=True, slots=True, eq=False)
class Observed:
    """Each variant's finite values, one for each unit, or the `texts` of a category.

    `points` is the usual length of a series. There is no `metric` where nothing has measured it.
    Leaves that were observed together have equal `attempts` if their values come from the very same ones.
    """

    metric: Metric | None = None
    values: dict[str, Floats] = field(default_factory=dict)
    texts: tuple[str, ...] = ()
    points: float = 0
    attempts: bytes = b""

    @property
    def pooled(self) -> Floats:
        return np.concatenate([np.empty(0), *self.values.values()])

    @property
    def ends(self) -> tuple[float, float] | None:
        return (float(self.pooled.min()), float(self.pooled.max())) if self.values else None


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
    points = float(np.median(measured.column("points"))) if values else 0
    return Observed(metric, values, points=points, attempts=bound.attempts[finite].tobytes())
