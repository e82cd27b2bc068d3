"""The sliders with which a reader tries other weights."""

from dataclasses import dataclass

from agentgauge.charts.tree import weighs
from agentgauge.scoring.results import NodeInfo, Verdict

_MOST_SLIDERS = 24


@dataclass(frozen=True, slots=True)
class Slider:
    node: NodeInfo
    least: float
    most: float


def sliders(verdict: Verdict) -> list[Slider]:
    """Make a slider for each weight that counts, in the tree's order.

    Each slider reaches past its flip point where it can.
    """
    by_name = {node.name: node for node in verdict.nodes}
    siblings: dict[str | None, list[float]] = {}
    for node in verdict.nodes:
        siblings.setdefault(node.parent, []).append(abs(node.weight))
    counted = [
        node
        for node in verdict.nodes
        if node.parent is not None and weighs(by_name[node.parent]) and len(siblings[node.parent]) > 1
    ]
    kept = {node.name for node in sorted(counted, key=lambda node: node.depth)[:_MOST_SLIDERS]}
    flips = {
        span.node: span.higher.weight
        for span in (verdict.firmness.weights if verdict.firmness else ())
        if span.higher
    }

    def slider(node: NodeInfo) -> Slider:
        widest = max(siblings[node.parent]) or 1.0
        most = min(max(3 * widest, 1.25 * flips.get(node.name, 0.0)), 10 * widest)
        return Slider(node, -most if node.weight < 0 else 0.0, most)

    return [slider(node) for node in counted if node.name in kept]
