"""A tree as the rows of an outline, each with its share of its group and its direction."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.aggregators import AGGREGATORS
from agentgauge.scoring.trees.changes import direction
from agentgauge.scoring.trees.tree import Node, Tree

# A larger tree unfolds only along the way to the open node, and shows this many siblings at a time.
_MOST_ROWS = 120


@dataclass(frozen=True, slots=True)
class Row:
    """One line of the outline.

    `share` is of its parent's weights, where they count. A row with `more` stands for that many nodes. A row is
    `subtracted` where negative weights make a higher score of its own lower the root's.
    """

    node: Node
    place: int
    depth: int
    parent: Node | None = None
    share: float | None = None
    subtracted: bool = False
    more: int = 0

    @property
    def is_group(self) -> bool:
        return edits.is_group(self.node)

    @property
    def weighs(self) -> bool:
        return self.parent is not None and AGGREGATORS[self.parent.aggregate].weighted

    @property
    def better(self) -> str | None:
        own = None if self.is_group else direction(self.node)
        return {"higher": "lower", "lower": "higher"}[own] if own and self.subtracted else own


def all_rows(tree: Tree) -> list[Row]:
    found: list[Row] = []

    def visit(node: Node, depth: int, parent: Node | None, total: float, subtracted: bool) -> None:
        found.append(
            Row(node, len(found), depth, parent, abs(node.weight) / total if total else None, subtracted)
        )
        weights = sum(abs(child.weight) for child in node.children)
        for child in node.children:
            is_negative = child.weight < 0 and node.aggregate == "weighted_sum"
            visit(child, depth + 1, node, weights, subtracted != is_negative)

    visit(tree.root, 0, None, 0, False)
    return found


def shown_rows(rows: list[Row], opened: Row) -> list[Row]:
    if len(rows) <= _MOST_ROWS:
        return rows
    by_name = {row.node.name: row for row in rows}
    path, step = {opened.node.name}, opened
    while step.parent is not None:
        path.add(step.parent.name)
        step = by_name[step.parent.name]

    def unfolded(row: Row) -> Iterator[Row]:
        yield row
        children = [by_name[child.name] for child in row.node.children] if row.node.name in path else []
        middle = next((place for place, child in enumerate(children) if child.node.name in path), 0)
        start = middle - middle % _MOST_ROWS
        if start:
            yield _standing_for(children[start - 1], start)
        for child in children[start : start + _MOST_ROWS]:
            yield from unfolded(child)
        if later := children[start + _MOST_ROWS :]:
            yield _standing_for(later[0], len(later))

    return list(unfolded(rows[0]))


def _standing_for(nearest: Row, hidden: int) -> Row:
    return Row(nearest.node, nearest.place, nearest.depth, more=hidden)
