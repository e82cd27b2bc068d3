"""A scored tree: as branches for a page to draw, as an icicle, and as a heatmap of variants by nodes."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from agentgauge.charts.base import INK, SCORE_SCALE, Chart, label, wrapped, wrapped_axis
from agentgauge.charts.labels import cut
from agentgauge.records.grouping import grouped
from agentgauge.scoring.results import NodeInfo, NodeScore, VariantScore, Verdict
from agentgauge.scoring.trees.aggregators import AGGREGATORS
from agentgauge.wording import number

_MOST_NODES = 80
_MOST_VARIANTS = 8
TABLE_COLUMNS = ("Node", "Variant", "Score", "From", "To", "Raw value", "Unit", "Runs used", "Runs in all")

_BLANK = "#dfe3ea"
_OVERSHOOT = 0.5
_TALL_PIXELS = 70

Address = Callable[[str], str | None]


_MOST_SLIDERS = 24


@dataclass(frozen=True, slots=True)
class Branch:
    """A node with one variant's score. `weighed` says if its weight counts; `hidden` children are not shown."""

    node: NodeInfo
    score: NodeScore
    colour: str
    weighed: bool
    children: list["Branch"]
    hidden: int

    @property
    def levels(self) -> int:
        return 1 + max((child.levels for child in self.children), default=0)


def branches(verdict: Verdict, variant: VariantScore) -> Branch:
    below = grouped(_nearest_root(verdict), lambda node: node.parent)
    sizes = Counter(node.parent for node in verdict.nodes)

    def branch(node: NodeInfo, weighed: bool) -> Branch:
        score = variant.nodes[node.name]
        children = [branch(child, weighs(node)) for child in below.get(node.name, ())]
        colour = _colour(_shade(verdict, node, score.score))
        return Branch(node, score, colour, weighed, children, sizes[node.name] - len(children))

    return branch(verdict.nodes[0], weighed=False)


def weighs(node: NodeInfo) -> bool:
    """Whether its children's weights count."""
    return node.aggregate in AGGREGATORS and AGGREGATORS[node.aggregate].weighted


def icicle(root: Branch, variant: str, address: Address) -> Chart:
    """Draw the tree as nested boxes. Each node is as tall as its share of the weight."""
    cells = list(_cells(root, "", 1.0))
    height = min(820, max(240, 56 * sum(not branch.children for branch, _, _ in cells)))
    trace = {
        "type": "icicle",
        "ids": [f"/{label(branch.node.name)}" for branch, _, _ in cells],
        "parents": [parent for _, parent, _ in cells],
        "labels": [_cell_text(branch, share * height) for branch, _, share in cells],
        "values": [0 if branch.children else share for branch, _, share in cells],
        "customdata": [address(branch.node.name) for branch, _, _ in cells],
        "marker": {"colors": [branch.colour for branch, _, _ in cells]},
        "leaf": {"opacity": 1},
        "textfont": {"color": INK},
        "hovertext": [f"{label(branch.node.name)}<br>{number(branch.score.score)}" for branch, _, _ in cells],
        "hovertemplate": "%{hovertext}<extra></extra>",
        "pathbar": {"visible": False},
        "sort": False,
    }
    return Chart(
        title=f"Weights and scores of {variant}",
        traces=[trace],
        # A name that does not fit is left to the pointer, rather than shrunk until nobody can read it.
        layout={"margin": {"l": 0, "r": 0, "t": 0, "b": 0}, "uniformtext": {"minsize": 11, "mode": "hide"}},
        columns=("Node", "Share of the weight", "Score"),
        rows=[(branch.node.name, share, branch.score.score) for branch, _, share in cells],
        height=height,
    )


def _cell_text(branch: Branch, pixels: float) -> str:
    """Write a cell's text in several lines where the cell is tall enough, and else in one."""
    name, score = branch.node.name, number(branch.score.score)
    if pixels < _TALL_PIXELS:
        return f"{label(name, 28)}: {score}"
    return f"{wrapped(cut(name, 44), 16, 3)}<br>{score}"


def heatmap(verdict: Verdict, address: Address) -> Chart:
    nodes, variants = _nearest_root(verdict), verdict.variants[:_MOST_VARIANTS]
    scores = [[variant.nodes[node.name].score for variant in variants] for node in nodes]
    trace = {
        "type": "heatmap",
        "z": [
            [_shade(verdict, node, score) for score in row] for node, row in zip(nodes, scores, strict=True)
        ],
        "text": [["" if score is None else number(score) for score in row] for row in scores],
        "texttemplate": "%{text}",
        "textfont": {"color": INK},
        "hovertext": [
            [f"{label(variant.name)}<br>{label(node.name)}" for variant in variants] for node in nodes
        ],
        "hovertemplate": "%{hovertext}: %{text}<extra></extra>",
        "customdata": [[address(node.name)] * len(variants) for node in nodes],
        "colorscale": SCORE_SCALE,
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "hoverongaps": False,
        "xgap": 3,
        "ygap": 3,
    }
    whole = len(variants) == len(verdict.variants)
    return Chart(
        title="Every variant on every node" if whole else f"The best {len(variants)} variants on every node",
        traces=[trace],
        layout={
            "xaxis": wrapped_axis([v.name for v in variants], width=13, rows=3, side="top", fixedrange=True),
            "yaxis": wrapped_axis([node.name for node in nodes], autorange="reversed", fixedrange=True),
        },
        columns=("Node", *(variant.name for variant in variants)),
        rows=[(node.name, *row) for node, row in zip(nodes, scores, strict=True)],
        height=80 + 34 * len(nodes),
    )


def table_rows(verdict: Verdict) -> Iterator[tuple[object, ...]]:
    """List every variant at every node, under `TABLE_COLUMNS`."""
    for node in verdict.nodes:
        for variant in verdict.variants:
            at = variant.nodes[node.name]
            raw = at.raw if at.text is None else at.text
            yield (
                node.name,
                variant.name,
                at.score,
                *(at.interval or (None, None)),
                raw,
                node.unit,
                at.used,
                at.total,
            )


def _nearest_root(verdict: Verdict) -> list[NodeInfo]:
    """Keep as many nodes as a page can show, those nearest the root, in the tree's order."""
    kept = {node.name for node in sorted(verdict.nodes, key=lambda node: node.depth)[:_MOST_NODES]}
    return [node for node in verdict.nodes if node.name in kept]


def _cells(branch: Branch, parent: str, share: float) -> Iterator[tuple[Branch, str, float]]:
    yield branch, parent, share
    weights = [abs(child.node.weight) if child.weighed else 1.0 for child in branch.children]
    for child, weight in zip(branch.children, weights, strict=True):
        yield from _cells(child, f"/{label(branch.node.name)}", share * weight / (sum(weights) or 1.0))


def _shade(verdict: Verdict, node: NodeInfo, score: float | None) -> float | None:
    """Place a score from 0 to 1 within what the node's scales allow."""
    if score is None:
        return None
    low, high = node.bounds or _ends_seen(verdict, node)
    return min(max((score - low) / (high - low), 0.0), 1.0) if high > low else 0.5


def _ends_seen(verdict: Verdict, node: NodeInfo) -> tuple[float, float]:
    """Find the scores at which a node's shading starts and ends.

    A scale that is not clamped still runs from about 0 to 1. Raw numbers have only each other to go by.
    """
    scores = [score for variant in verdict.variants if (score := variant.nodes[node.name].score) is not None]
    low, high = min(scores), max(scores)
    return (0.0, 1.0) if low >= -_OVERSHOOT and high <= 1 + _OVERSHOOT else (low, high)


def _colour(shade: float | None) -> str:
    if shade is None:
        return _BLANK
    stops = [stop for stop, _ in SCORE_SCALE]
    channels = zip(*(bytes.fromhex(colour[1:]) for _, colour in SCORE_SCALE), strict=True)
    return "#" + bytes(round(np.interp(shade, stops, channel)) for channel in channels).hex()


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
