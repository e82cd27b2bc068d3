"""A tree scored on evidence: every node's score for every variant, before any question of noise."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Bools, Floats, Ints
from agentgauge.records.samples import Evidence
from agentgauge.scoring.design.design import Design, ScenarioRule, usual_scenarios
from agentgauge.scoring.scores.backdrop import Backdrop
from agentgauge.scoring.scores.binding import bind
from agentgauge.scoring.scores.catalogue import enrol
from agentgauge.scoring.scores.columns import Column, Pool, column_of
from agentgauge.scoring.scores.games import check_reductions
from agentgauge.scoring.trees.aggregators import POOLED, aggregate, reach, side_by_side
from agentgauge.scoring.trees.pruning import only_leaves, without_lacking, without_undecided
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.wording import listing, nearest, quoted

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Scored:
    """A tree with every variant's scores. Arrays follow `variants`, and are NaN where there is no value.

    `root` is what was scored: the chosen part of the tree, less the optional nodes that were `dropped`
    (each with the variants that lack it). `columns` still has the leaves of those. `scenario` is set
    where one scenario is scored alone, and `backdrop` where these variants are a few of many.
    """

    tree: Tree
    root: Node
    design: Design
    columns: Mapping[str, Column]
    dropped: Mapping[str, Bools]
    scenario: str | None = None
    backdrop: Backdrop | None = None

    @property
    def evidence(self) -> Evidence:
        return self.design.evidence

    @property
    def variants(self) -> tuple[str, ...]:
        return self.design.variants

    @cached_property
    def nodes(self) -> list[Node]:
        """The nodes, with parents before their children."""
        return list(self.root.walk())

    @cached_property
    def leaf_columns(self) -> list[Column]:
        return [self.columns[node.name] for node in self.nodes if node.is_leaf]

    @cached_property
    def pools(self) -> dict[str, Pool]:
        return {
            node.name: Pool.of([self.columns[leaf.name] for leaf in node.leaves()], self.design)
            for node in self.nodes
            if node.aggregate == POOLED
        }

    @cached_property
    def scores(self) -> dict[str, Floats]:
        scores: dict[str, Floats] = {}
        for node in reversed(self.nodes):
            if node.is_leaf:
                column = self.columns[node.name]
                value = column.by_variant(column.cell_scores)
            elif pool := self.pools.get(node.name):
                value = pool.iqm(np.ones((len(pool.scores), 1)))[:, 0]
            else:
                value = aggregate(node, side_by_side(scores[child.name] for child in node.children))
            scores[node.name] = np.where(np.isfinite(value), value, np.nan)
        return scores

    @cached_property
    def ranking(self) -> Ints:
        """The variants that have a score, best first. Equal scores keep their order."""
        scores = self.scores[self.root.name]
        return np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]

    @property
    def ranked(self) -> int:
        """How many variants have a score, with those of the backdrop."""
        return max(len(self.ranking), self.backdrop.ranked if self.backdrop else 0)

    @cached_property
    def bounds(self) -> dict[str, tuple[Floats, Floats]]:
        """The least and most that each node's scales allow."""
        return self._reach(known=False)

    @cached_property
    def possible(self) -> dict[str, tuple[Floats, Floats]]:
        """The least and most that each node could come to once its missing leaves have values."""
        return self._reach(known=True)

    def _reach(self, known: bool) -> dict[str, tuple[Floats, Floats]]:
        ends: dict[str, tuple[Floats, Floats]] = {}
        for node in reversed(self.nodes):
            if node.is_leaf:
                low, high = np.outer(self.columns[node.name].bounds, np.ones(len(self.variants)))
            else:
                lows, highs = zip(*(ends[child.name] for child in node.children), strict=True)
                low, high = reach(node, side_by_side(lows), side_by_side(highs))
            # A pool's score may lie anywhere among its runs, not just among its leaves' means.
            if known and node.name not in self._pooled:
                score = self.scores[node.name]
                low, high = np.where(np.isnan(score), low, score), np.where(np.isnan(score), high, score)
            ends[node.name] = low, high
        return ends

    @cached_property
    def _pooled(self) -> set[str]:
        pools = (node for node in self.nodes if node.name in self.pools)
        return {below.name for node in pools for below in node.walk() if below is not node}

    @cached_property
    def leaves_bound(self) -> Ints:
        """How many leaves have a value."""
        present = np.concatenate([column.present for column in self.leaf_columns])
        return np.bincount(present, minlength=len(self.variants))

    @cached_property
    def diverged(self) -> Ints:
        """The attempts that were left out of some leaf because their value is not finite."""
        return np.unique(np.concatenate([column.diverged for column in self.leaf_columns]))

    @cached_property
    def failed(self) -> Ints:
        """The attempts that gave some leaf no value."""
        return np.unique(np.concatenate([column.failed for column in self.leaf_columns]))

    @cached_property
    def attempted(self) -> Ints:
        """The attempts that gave some leaf a value, or failed to."""
        return np.union1d(
            np.concatenate([column.binding.attempts for column in self.leaf_columns]), self.failed
        )

    def with_columns(self, columns: Iterable[Column]) -> "Scored":
        """Score the same tree with these in place of their leaves' columns."""
        return replace(self, columns={**self.columns, **{column.leaf.name: column for column in columns}})

    def children_scores(self, node: Node) -> Floats:
        """Return the scores of a node's children, as (variants, children)."""
        return side_by_side(self.scores[child.name] for child in node.children)

    def gap(self, node: str, first: int, second: int) -> float:
        """Return the first variant's score less the second's, and 0 where only rounding sets them apart."""
        a, b = float(self.scores[node][first]), float(self.scores[node][second])
        return 0.0 if abs(a - b) <= _ROUNDING * max(abs(a), abs(b)) else a - b

    def place_of(self, variant: str) -> int:
        return self.variants.index(known_variant(variant, self.variants))


def known_variant(name: str, variants: Collection[str], role: str = "variant") -> str:
    """Return the name, if it is a variant's. Otherwise it is refused with the valid names, the newest first."""
    if name not in variants:
        valid = listing(map(quoted, reversed(list(variants))), most=60)
        raise BadInput(
            f"The {role} {quoted(name)} is not among the variants.",
            hint=f"{nearest(name, variants)} They are {valid}." if variants else "There are none yet.",
            field=role,
        )
    return name


def score_tree(
    tree: Tree,
    evidence: Evidence,
    *,
    node: str | None = None,
    leaves: Collection[str] | None = None,
    running: bool = False,
    scenario_rule: ScenarioRule = usual_scenarios,
    backdrop: Backdrop | None = None,
) -> Scored:
    """Score the whole tree, the sub-tree under `node`, or only `leaves` with their paths to its root."""
    root = chosen_root(tree, node, leaves)
    design, catalogue = enrol(evidence, list(root.leaves()), running)
    behind = backdrop.leaves if backdrop else {}
    columns = {
        leaf.name: column_of(bind(leaf, design, catalogue), design, scenario_rule, behind.get(leaf.name))
        for leaf in root.leaves()
    }
    check_reductions(root, lambda leaf: columns[leaf.name].estimates is not None)
    lacking = lacking_of({name: _having(column) for name, column in columns.items()})
    # One more variant stands for all those of the backdrop.
    lacked = backdrop.lacked if backdrop else ()
    root, dropped = without_lacking(
        root, {name: np.append(it, name in lacked) for name, it in lacking.items()}
    )
    return Scored(
        tree, root, design, columns, {name: it[:-1] for name, it in dropped.items()}, None, backdrop
    )


def chosen_root(tree: Tree, node: str | None, leaves: Collection[str] | None) -> Node:
    """Return the part of a tree that is to be scored, less the leaves that wait for a direction."""
    root = tree.under(node).root
    return without_undecided(_chosen(Tree(tree.name, root), leaves) if leaves else root)


def _chosen(tree: Tree, names: Collection[str]) -> Node:
    nodes = {node.name: node for node in tree.root.walk()}
    wanted = {leaf.name for name in names for leaf in (nodes.get(name) or tree.find(name)).leaves()}
    return only_leaves(tree.root, wanted) or tree.root


def _having(column: Column) -> Bools:
    """Tell which variants have a leaf. One that diverged has attempted it, and must not be rid of it by failing."""
    has = column.design.tally(column.diverged) > 0
    has[column.present] = True
    return has


def lacking_of(having: Mapping[str, Bools]) -> dict[str, Bools]:
    """Tell which variants lack each leaf. One with no value at all is not compared, so it lacks nothing."""
    compared = np.any(list(having.values()), axis=0)
    return {name: ~has & compared for name, has in having.items()}
