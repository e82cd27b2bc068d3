"""Fits a tree's scales to a project's data, and again when that data is taken back."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from agentgauge.access.roles import Caller, check_role
from agentgauge.errors import BadInput, Conflict
from agentgauge.features.samples.older import gather_recent
from agentgauge.features.trees import trees
from agentgauge.features.trees.catalogue import meanings
from agentgauge.features.trees.trees import StoredTree
from agentgauge.records.samples import Evidence
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.fitting import Fit, fits_of, fitted, limit_of_unseen, spanning, still_fitted
from agentgauge.scoring.starter.observed import Observed, observe
from agentgauge.scoring.starter.texts import scale_of
from agentgauge.scoring.starter.weighing import first_weights
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.tree import Node, Require, Tree
from agentgauge.store.database import Database
from agentgauge.wording import quoted


def fit(
    db: Database, caller: Caller, *, project_id: int, tree: Tree, names: Collection[str]
) -> tuple[Tree, list[Fit]]:
    """Fit the named leaves' straight scales, and return the tree with the record of that. Nothing is stored."""
    # Whatever limits these leaves have were set by hand.
    leaves = (replace(leaf, require=None) for leaf in tree.root.leaves() if leaf.name in names)
    return _fitted(db, caller, project_id, tree, fits_of(leaves))


def refit(db: Database, caller: Caller, *, project_id: int, only_pending: bool = False) -> None:
    """Fit again, as a new version of each tree, the scales that came from the data and that nobody has changed.

    With `only_pending`, just those that have had no data so far.
    """
    for stored, fits in trees.with_fits(db, caller, project_id=project_id):
        if wanted := [each for each in fits if each.pending or not only_pending]:
            tree, fresh = _fitted(db, caller, project_id, stored.tree, wanted)
            # Somebody who has saved the tree this very moment has had the last word on it.
            with suppress(Conflict):
                trees.save(
                    db,
                    caller,
                    tree_id=stored.id,
                    tree=tree,
                    edited_version=stored.version,
                    fits=fresh,
                    node_ids=stored.node_ids,
                )


def directed(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    tree_id: int | None,
    tree: Tree,
    better: Mapping[str, Better | None],
) -> tuple[Tree, list[Fit]]:
    """Give each of these undecided leaves its direction, a fitted scale and a weight. None takes it out.

    That may change which variants are hopeless, so the other fitted scales of `tree_id` are fitted again too.
    """
    nodes = {node.name: node for node in tree.root.walk()}
    leaves = [nodes.get(name) or tree.find(name) for name in better]
    for leaf in leaves:
        if not leaf.undecided:
            raise BadInput(
                f"{quoted(leaf.name)} is not waiting for a direction. Change it in the tree's editor."
            )
    evidence = gather_recent(db, caller, project_id=project_id, metrics=tree.metrics).evidence
    ways = {name: way for name, way in better.items() if way}
    seen = zip(leaves, observe(leaves, evidence), strict=True)
    decided = {leaf.name: _decided(leaf, ways[leaf.name], data) for leaf, data in seen if leaf.name in ways}
    tree = edits.with_leaves(tree, lambda leaf: decided.get(leaf.name, leaf))
    weights = first_weights(tree, ways.keys())
    tree = edits.with_leaves(tree, lambda leaf: replace(leaf, weight=weights.get(leaf.name, leaf.weight)))
    tree = edits.without_leaves(tree, better.keys() - ways.keys())
    stored = trees.with_fits(db, caller, project_id=project_id) if ways else []
    # A limit stays as it is, since a fault that has come since is just what it is there to catch.
    earlier = (each for of, fits in stored if of.id == tree_id for each in fits if each.limit is None)
    fits = [*still_fitted(earlier, tree), *fits_of(leaf for leaf in tree.root.leaves() if leaf.name in ways)]
    return _fitted(db, caller, project_id, tree, fits, evidence)


def _decided(leaf: Node, way: Better, observed: Observed) -> Node:
    if observed.texts and not observed.levels:
        raise BadInput(
            observed.problem or f"{quoted(leaf.name)} holds text. Score each text in the tree's editor."
        )
    limit = limit_of_unseen(observed) if way == "lower" else None
    return replace(
        leaf,
        undecided=False,
        type=None if leaf.type == "category" else leaf.type,
        scale=scale_of(observed.levels, way) if observed.levels else spanning(0.0, 1.0, way),
        require=None if limit is None else Require(max=limit),
    )


def direct(
    db: Database,
    caller: Caller,
    *,
    tree_id: int,
    better: Mapping[str, Better | None],
    edited_version: int | None = None,
) -> StoredTree:
    """Add a version in which these undecided leaves have their directions."""
    stored = trees.get(db, caller, tree_id=tree_id, version=edited_version)
    check_role(db, caller, project_id=stored.project_id)
    tree, fits = directed(
        db, caller, project_id=stored.project_id, tree_id=tree_id, tree=stored.tree, better=better
    )
    tree = edits.checked(edits.finished(tree), trees.ANY_SIZE)
    return trees.save(
        db,
        caller,
        tree_id=tree_id,
        tree=tree,
        edited_version=stored.version,
        fits=fits,
        node_ids=stored.node_ids,
    )


def _fitted(
    db: Database,
    caller: Caller,
    project_id: int,
    tree: Tree,
    fits: Sequence[Fit],
    evidence: Evidence | None = None,
) -> tuple[Tree, list[Fit]]:
    evidence = evidence or gather_recent(db, caller, project_id=project_id, metrics=tree.metrics).evidence
    known = meanings(db, caller, project_id, {sample.metric for sample in evidence.samples})
    return fitted(
        tree, fits, evidence, {name: meaning.ends for name, meaning in known.items() if meaning.ends}
    )
