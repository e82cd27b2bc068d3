"""What the pages draw of a verdict, whether it is live or saved."""

from dataclasses import dataclass

from agentgauge.charts import ranking, reasons
from agentgauge.charts import tree as tree_charts
from agentgauge.charts.base import Chart, Colours
from agentgauge.charts.tree import Address, Branch
from agentgauge.scoring.results import Flip, NodeInfo, Verdict, WeightRange
from agentgauge.scoring.scores.readings import UnitValue
from agentgauge.services.verdicts import Answer
from agentgauge.web.templating import url

_MOST_SLIDERS = 24
_MOST_WORST_UNITS = 10


@dataclass(frozen=True, slots=True)
class Slider:
    node: NodeInfo
    least: float
    most: float


@dataclass(frozen=True, slots=True)
class VerdictView:
    """A part is None where the verdict has nothing for it. `drawn` is the variant on the tree."""

    answer: Answer
    colours: Colours
    node_address: Address
    drawn: str | None
    ranking: Chart | None
    branches: Branch | None
    icicle: Chart | None
    heatmap: Chart | None
    waterfall: Chart | None
    tornado: Chart | None
    nearest_flip: tuple[WeightRange, Flip] | None
    units: Chart | None
    worst_units: list[tuple[UnitValue, str | None]]


def view_of(
    answer: Answer, project_id: int, colours: Colours, node_address: Address, drawn: str | None = None
) -> VerdictView:
    verdict, firmness = answer.verdict, answer.verdict.firmness
    is_leaf = len(verdict.nodes) == 1
    variant = next(
        (v for v in verdict.variants if v.name == drawn), verdict.variants[0] if verdict.variants else None
    )
    branches = tree_charts.branches(verdict, variant) if variant and not is_leaf else None
    any_score = any(at.score is not None for v in verdict.variants for at in v.nodes.values())

    def unit_address(leaf: NodeInfo, value: UnitValue) -> str | None:
        return _unit_address(project_id, leaf, value)

    worst = sorted(answer.units, key=lambda value: (value.score is not None, value.score))[:_MOST_WORST_UNITS]
    return VerdictView(
        answer=answer,
        colours=colours,
        node_address=node_address,
        drawn=variant.name if variant else None,
        ranking=None if verdict.outcome == "no_score" else ranking.ranking(verdict, colours),
        branches=branches,
        icicle=tree_charts.icicle(branches, variant.name, node_address) if branches and variant else None,
        heatmap=tree_charts.heatmap(verdict, node_address)
        if branches and any_score and len(verdict.variants) > 1
        else None,
        waterfall=reasons.waterfall(answer.gap, colours) if answer.gap and not is_leaf else None,
        tornado=reasons.tornado(firmness, verdict.variants[0].name, colours)
        if firmness and firmness.weights
        else None,
        nearest_flip=reasons.nearest_flip(firmness) if firmness else None,
        units=ranking.units_behind(verdict, answer.units, colours, unit_address) if answer.units else None,
        worst_units=[(value, unit_address(verdict.nodes[0], value)) for value in worst],
    )


def sliders(verdict: Verdict) -> list[Slider]:
    """The weights that count, in the tree's order. Each slider reaches past its flip point where it can."""
    by_name = {node.name: node for node in verdict.nodes}
    siblings: dict[str | None, list[float]] = {}
    for node in verdict.nodes:
        siblings.setdefault(node.parent, []).append(abs(node.weight))
    counted = [
        node
        for node in verdict.nodes
        if node.parent is not None
        and tree_charts.weighs(by_name[node.parent])
        and len(siblings[node.parent]) > 1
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


def _unit_address(project_id: int, leaf: NodeInfo, value: UnitValue) -> str | None:
    """The page that shows one run's side of a leaf: its curve, or its journal."""
    if value.unit.kind != "run" or leaf.metric is None:
        return None
    if leaf.metric.startswith("journal."):
        counted = leaf.metric.startswith(("journal.count.", "journal.rate."))
        kind = leaf.metric.split(".", 2)[2] if counted else None
        return url(f"/projects/{project_id}/journals/{value.unit.key}", kind=kind)
    return url(
        f"/projects/{project_id}/metrics", metric=leaf.metric, variant=value.unit.variant, run=value.unit.key
    )
