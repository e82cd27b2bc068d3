"""Charts that set a policy beside the built-in agents, and beside itself with its links cut."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agentgauge.anytime.analyses import answers, comparison
from agentgauge.anytime.analyses.surface import Surface, known
from agentgauge.anytime.analyses.tables import AnalysisTable, table
from agentgauge.anytime.world import POLICY_MODES
from agentgauge.charts.base import MUTED, Chart, axis, named_axis, translucent
from agentgauge.charts.sweeps import curves, grids
from agentgauge.charts.sweeps.common import MODE_COLOURS, SEEING_TO_TALKING, chart, name, size_id, span_of


def charts(policy: Surface, group: Sequence[Surface], address: grids.CellAddress | None) -> dict[str, Chart]:
    """Draw a policy's charts, by id. `group` has its heatmap, and the complete ones of its side and group size."""
    size = size_id(policy)
    found = {f"ranking-{size}": _ranking(group), f"complexity-{size}": _by_complexity(group)}
    shares = comparison.shares(policy, group)
    if len(shares) < 2:
        return found
    gains = np.reshape([row.gain for row in shares], policy.score.shape)
    widest = float(np.abs(gains).max()) or 1
    scores = grids.heatmap(
        policy,
        name(policy),
        policy.score,
        measure="Score",
        span=span_of([policy.score]),
        numbers=table("cells", [policy]),
        address=address,
        in_bits=False,
    )
    added = grids.heatmap(
        policy,
        f"What communication adds to {answers.title(policy.panel)}",
        gains,
        measure="Gain over links cut",
        span=(-widest, widest),
        numbers=table("communication", group),
        scale=SEEING_TO_TALKING,
        address=address,
        in_bits=False,
    )
    return found | {f"scores-{size}": scores, f"communication-{size}": added}


def _opacity(surface: Surface) -> float:
    """Fade the built-in agents, so that the policy stands out."""
    return 1.0 if surface.panel.mode in POLICY_MODES else 0.5


def _by_complexity(group: Sequence[Surface]) -> Chart:
    plain = curves.by_complexity(group)
    traces = [trace | {"opacity": _opacity(each)} for trace, each in zip(plain.traces, group, strict=True)]
    return replace(plain, traces=traces)


def _ranking(group: Sequence[Surface]) -> Chart:
    ranked = sorted(group, key=lambda each: -each.score.mean())
    names, scores = [name(each) for each in ranked], [float(each.score.mean()) for each in ranked]
    errors = [known(each.estimate(comparison.mean_folds(each))[1]) for each in ranked]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": scores,
        "y": list(range(len(ranked))),
        "marker": {"color": [translucent(MODE_COLOURS[each.panel.mode], _opacity(each)) for each in ranked]},
        "error_x": curves.error_bars(errors) | {"color": MUTED},
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    layout = {"xaxis": axis("Mean score"), "yaxis": named_axis(names, 60, autorange="reversed")}
    numbers = AnalysisTable(("mode", "score", "se"), list(zip(names, scores, errors, strict=True)))
    return chart("Score on the same tasks", [bars], layout, numbers, 380)
