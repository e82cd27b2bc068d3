"""Finds weights for one group of a tree, and saves them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from agentgauge.access.roles import Caller, check_role
from agentgauge.errors import BadInput
from agentgauge.features.runs import variants
from agentgauge.features.samples import samples
from agentgauge.features.samples.windows import roster_of, window_of
from agentgauge.features.summaries import summaries
from agentgauge.features.trees import trees
from agentgauge.features.trees.drafts import metric_names
from agentgauge.features.trees.trees import StoredTree
from agentgauge.records.arrays import Floats
from agentgauge.scoring.scores.scored import known_variant, score_tree
from agentgauge.scoring.starter.observed import observe
from agentgauge.scoring.summaries.panorama import standing_of
from agentgauge.scoring.trees.aggregators import AGGREGATORS, side_by_side
from agentgauge.scoring.trees.files import reweigh
from agentgauge.scoring.trees.pruning import only_leaves
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.scoring.weights.learning import LearntWeights, learn
from agentgauge.scoring.weights.pairwise import PairwiseAnswer, Priorities, prioritise
from agentgauge.store.database import Database, batches
from agentgauge.wording import listing, nearest, quoted

_BUILDS_AT_ONCE = 200


def weighable(tree: Tree) -> list[Node]:
    """List the groups in which weights make a difference, without the leaves that wait for a direction."""
    decided = only_leaves(tree.root, {leaf.name for leaf in tree.root.leaves() if not leaf.undecided})
    return [
        n
        for n in (decided.walk() if decided else ())
        if len(n.children) > 1 and AGGREGATORS[n.aggregate].weighted
    ]


def group_of(tree: Tree, name: str | None) -> Node:
    """Find the group of that name or, with none, the first that has weights to find."""
    groups = weighable(tree)
    group = next((each for each in groups if name in (each.name, None, "")), None)
    if group is None:
        group = tree.find(name) if name else tree.root
        weighted = AGGREGATORS[group.aggregate].weighted
        cause = "has fewer than two children that count" if weighted else f"takes the {group.aggregate}"
        raise BadInput(f"{quoted(group.name)} {cause}, so it has no weights to find.", field="node")
    return group


def from_answers(
    db: Database, caller: Caller, *, tree_id: int, node: str | None, answers: Sequence[PairwiseAnswer]
) -> Priorities:
    """Find a group's weights from answers about pairs of its children.

    In a weighted sum, the weights keep their signs and their total, so that its scores keep their range.
    """
    group = group_of(trees.get(db, caller, tree_id=tree_id).tree, node)
    found = prioritise([child.name for child in group.children], answers)
    if group.aggregate != "weighted_sum":
        return found
    total = sum(abs(child.weight) for child in group.children) or 1.0
    weights = {c.name: math.copysign(total * found.weights[c.name], c.weight) for c in group.children}
    return replace(found, weights=weights)


def from_outcomes(
    db: Database,
    caller: Caller,
    *,
    tree_id: int,
    node: str | None,
    outcomes: Mapping[str, float] | str,
    lower_is_better: bool = False,
) -> LearntWeights:
    """Learn a group's weights from how past variants turned out.

    `outcomes` gives a number for some variants, or names the metric whose mean is each one's outcome.
    """
    stored = trees.get(db, caller, tree_id=tree_id)
    group = group_of(stored.tree, node)
    if not AGGREGATORS[group.aggregate].linear:
        raise BadInput(
            f"Weights are learnt for a weighted mean or sum, and {quoted(group.name)} takes the {group.aggregate}.",
            field="node",
        )
    part = Tree(group.name, group)
    if isinstance(outcomes, str):
        outcomes = _measured(db, caller, stored.project_id, outcomes, part)
    names = dict.fromkeys(variants.names(db, caller, project_id=stored.project_id))
    for name, outcome in outcomes.items():
        if not math.isfinite(outcome):
            raise BadInput(f"The outcome of {quoted(name)} must be a finite number.", field="outcomes")
        known_variant(name, names)
    scored, children, scores = _children_scores(db, caller, stored, part, outcomes)
    complete = ~np.isnan(scores).any(axis=1)
    known = np.array([outcomes[name] for name in scored]) * (-1 if lower_is_better else 1)
    return learn({child.name: child.weight for child in children}, scores[complete], known[complete])


def _children_scores(
    db: Database, caller: Caller, stored: StoredTree, part: Tree, names: Collection[str]
) -> tuple[Sequence[str], Sequence[Node], Floats]:
    """Score a group's children, from their summaries where the variants are many.

    Returns the variants, the children that count, and the scores as (variants, children).
    """
    project_id = stored.project_id
    if window_of(db, caller, project_id=project_id, among=names).is_whole:
        evidence = samples.gather(db, caller, project_id=project_id, metrics=part.metrics, variants=names)
        scored = score_tree(part, evidence)
        return scored.variants, scored.root.children, scored.children_scores(scored.root)
    panorama = summaries.load(db, caller, project_id=project_id, tree=stored.tree, names=names).panorama
    if panorama is None:
        raise BadInput(
            f"These {len(names):,} variants are too many to score at once. Give the outcomes of fewer.",
            field="outcomes",
        )
    standing = standing_of(panorama, part)
    children = standing.root.children
    return panorama.variants, children, side_by_side(standing.scores[child.name] for child in children)


def save(
    db: Database,
    caller: Caller,
    *,
    tree_id: int,
    weights: Mapping[str, float],
    edited_version: int | None = None,
) -> StoredTree:
    """Add a version in which the named nodes have these weights."""
    stored = trees.get(db, caller, tree_id=tree_id, version=edited_version)
    check_role(db, caller, project_id=stored.project_id)
    tree = reweigh(stored.tree, weights)
    return trees.save(db, caller, tree_id=tree_id, tree=tree, edited_version=stored.version)


def _measured(db: Database, caller: Caller, project_id: int, metric: str, part: Tree) -> dict[str, float]:
    if metric in part.metrics:
        raise BadInput(
            f"{quoted(metric)} is part of {quoted(part.name)}, so it would only predict itself.",
            field="metric",
        )
    roster = roster_of(db, project_id)
    means: dict[str, float] = {}
    units = set()
    for ids in batches(roster.named(roster.counted).items(), _BUILDS_AT_ONCE):
        evidence = samples.gather_by_id(db, caller, project_id, [metric], dict(ids))
        (observed,) = observe([Node(metric, metric=metric)], evidence)
        means |= {variant: float(values.mean()) for variant, values in observed.values.items()}
        units |= {sample.metric.unit for sample in evidence.samples if sample.metric.unit}
    if len(units) > 1:
        raise BadInput(
            f"{quoted(metric)} has more than one unit: {listing(map(quoted, sorted(units)))}.", field="metric"
        )
    if not means:
        known = set(metric_names(db, caller, project_id=project_id)) - {metric}
        raise BadInput(
            f"No variant has a number for {quoted(metric)}.", hint=nearest(metric, known), field="metric"
        )
    return means
