"""Finds numbers that are not in the unit which a leaf, or the other runs, would have them in."""

import numpy as np

from agentgauge.records.arrays import Bools
from agentgauge.scoring.scores.catalogue import MetricSamples
from agentgauge.scoring.trees.scales import Linear
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import number, quoted

# These give a value in the metric's own unit.
_LEVELS = ("last", "final", "tail", "mean", "min", "max")
_FAR_APART = 10


def rows_in(measured: MetricSamples, unit: str | None) -> Bools:
    """Tell which rows of `measured` state this unit."""
    own = [sample.metric.unit == unit for sample in measured.samples]
    return np.repeat(own, [len(sample.reduction.agents) for sample in measured.samples])


def wants_fractions(leaf: Node, measured: MetricSamples) -> bool:
    """Tell whether percentages meet a scale that rises within 0 to 1, on which 59% can only mean 0.59."""
    rises = isinstance(leaf.scale, Linear) and leaf.scale.worst < leaf.scale.best
    return rises and _has_limits_in_fractions(leaf, measured)


def doubt_of_units(leaf: Node, measured: MetricSamples, unit: str) -> str | None:
    """Say why the leaf must state its unit before these numbers are compared, if it must."""
    if leaf.unit:
        return None
    converted = wants_fractions(leaf, measured)
    if not converted and _has_limits_in_fractions(leaf, measured):
        return (
            "is in percent, so 59% is 59, but the leaf's limits look like fractions. "
            'Write them in percent, and give the leaf `unit: "%"`.'
        )
    if all(metric.unit for metric in measured.metrics):
        return None
    stated, bare = _usual_size(measured, unit), _usual_size(measured, None)
    if not stated or not bare:
        return None
    if converted:
        alike = bare <= 1
    else:
        alike = max(stated / bare, bare / stated) < _FAR_APART and not (unit == "%" and bare <= 1)
    run = next(sample.unit for sample in measured.samples if not sample.metric.unit)
    doubt = (
        f"is about {number(stated)} {unit} in some runs, but about {number(bare)} with no unit in others, such "
        f"as {quoted(run.name)} of {quoted(run.variant)}. Write them in one unit. If they are, give the leaf "
        f"`unit: {quoted(unit)}`."
    )
    return None if alike else doubt


def _has_limits_in_fractions(leaf: Node, measured: MetricSamples) -> bool:
    is_level = leaf.over_steps in _LEVELS and leaf.over_agents != "gini"
    if leaf.unit or not is_level or all(metric.unit != "%" for metric in measured.metrics):
        return False
    limits = [leaf.scale.worst, leaf.scale.best] if isinstance(leaf.scale, Linear) else []
    limits += [limit or 0 for limit in (leaf.require.min, leaf.require.max)] if leaf.require else []
    return 0 < max(map(abs, limits), default=0) <= 1 < _usual_size(measured, "%")


def _usual_size(measured: MetricSamples, unit: str | None) -> float:
    """Return the median size of the values in this unit that are not 0; or 0, if there are none."""
    sizes = np.abs(measured.column("last")[rows_in(measured, unit)])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(np.median(sizes)) if len(sizes) else 0.0
