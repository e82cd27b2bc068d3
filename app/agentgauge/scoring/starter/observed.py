"""The raw values that a leaf would read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats
from agentgauge.records.samples import Evidence
from agentgauge.records.series import Metric
from agentgauge.scoring.design.design import Design
from agentgauge.scoring.scores.binding import bind, categories_of, sources_of
from agentgauge.scoring.scores.catalogue import Catalogue, MetricSamples, enrol
from agentgauge.scoring.starter.texts import levels_of, scale_of
from agentgauge.scoring.trees.scales import Categories
from agentgauge.scoring.trees.tree import Node


@dataclass(frozen=True, slots=True, eq=False)
class Observed:
    """Each variant's finite values, one for each unit or estimate.

    A category has `texts`, and values only if those have scores.
    The `levels` of plain texts are their numbers. It `varies` if two runs of some variant differ, and has a
    `problem` if stray text, or runs that disagree on its type or unit, keep it from being read.
    `points` is the usual length of a series. There is no `metric` where nothing has measured it.
    Leaves that were observed together have equal `attempts` if their values come from the very same ones.
    Where the values are not those of all builds, `covers` says whose they are.
    """

    metric: Metric | None = None
    values: dict[str, Floats] = field(default_factory=dict)
    texts: tuple[str, ...] = ()
    points: float = 0
    attempts: bytes = b""
    levels: dict[str, float] = field(default_factory=dict)
    varies: bool = False
    problem: str | None = None
    covers: str = ""

    @property
    def pooled(self) -> Floats:
        return np.concatenate([np.empty(0), *self.values.values()])

    @property
    def ends(self) -> tuple[float, float] | None:
        return (float(self.pooled.min()), float(self.pooled.max())) if self.values else None


def mean_of(runs: Floats) -> float:
    # Dividing first keeps the sum of very large values finite.
    return float((runs / len(runs)).sum())


def observe(leaves: Sequence[Node], evidence: Evidence) -> list[Observed]:
    """Read the leaves' raw values, whatever their scales of numbers.

    Running runs count, since they too show what values to expect.
    """
    design, catalogue = enrol(evidence, leaves, running=True)
    return [_observe(leaf, design, catalogue) for leaf in leaves]


def _observe(leaf: Node, design: Design, catalogue: Catalogue) -> Observed:
    sources = sources_of(leaf, catalogue)
    first = min(sources, default="")
    measured = sources.get(leaf.source or first)
    if measured is None:
        return Observed()
    metric = measured.metrics[0]
    bare = replace(leaf, source=metric.source, type=None, unit=None, scale=None)
    if any(each.type != "category" for each in measured.metrics):
        return _read(bare, measured, design, catalogue)
    rows = categories_of(measured)
    texts = tuple(sorted(set().union(*rows)))
    levels = levels_of(texts)
    scale = leaf.scale if isinstance(leaf.scale, Categories) else scale_of(levels, "higher")
    if scale.categories:
        scored = _read(replace(bare, scale=scale, over_steps="last"), measured, design, catalogue)
        return replace(scored, texts=texts, levels=levels)
    owners = design.variant[measured.row_attempts].tolist()
    said = {(owner, text) for owner, row in zip(owners, rows, strict=True) for text in row}
    return Observed(metric, texts=texts, varies=len(said) > len(set(owners)), problem=metric.misfit)


def _read(leaf: Node, measured: MetricSamples, design: Design, catalogue: Catalogue) -> Observed:
    metric = measured.metrics[0]
    try:
        bound = bind(leaf, design, catalogue)
    except BadInput as refusal:
        return Observed(metric, problem=refusal.message)
    finite = np.isfinite(bound.raw)
    owners, raw = design.variant[bound.attempts[finite]], bound.raw[finite]
    most = 1 if metric.source == "match" else None
    values = {design.variants[owner]: raw[owners == owner][:most] for owner in np.unique(owners).tolist()}
    return Observed(
        metric,
        values,
        points=float(np.median(measured.column("points"))) if values else 0,
        attempts=bound.attempts[finite].tobytes(),
        varies=any(not math.isclose(runs.min(), runs.max()) for runs in values.values()),
    )
