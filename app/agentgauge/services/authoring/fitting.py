"""Fitting a tree's scales to a project's data, and again when that data is taken back."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from agentgauge.errors import BadInput, Conflict
from agentgauge.records.samples import Evidence
from agentgauge.scoring.starter.directions import Better
from agentgauge.scoring.starter.fitting import Fit, fits_of, fitted, limit_of_unseen, spanning
from agentgauge.scoring.starter.observed import observe
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.tree import Node, Require, Tree
from agentgauge.services import samples, trees
from agentgauge.services.access import Caller
from agentgauge.services.authoring.catalogue import meanings
from agentgauge.services.rights import check_role
from agentgauge.services.trees import StoredTree
from agentgauge.store.database import Database
from agentgauge.wording import quoted


def fit(
    db: Database, caller: Caller, *, project_id: int, tree: Tree, names: Collection[str]
) -> tuple[Tree, list[Fit]]:
    """The tree with the named leaves' straight scales fitted, and the record of that. Nothing is stored."""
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
                    db, caller, tree_id=stored.id, tree=tree, edited_version=stored.version, fits=fresh
                )


def directed(
    db: Database, caller: Caller, *, project_id: int, tree: Tree, better: Mapping[str, Better | None]
) -> tuple[Tree, list[Fit]]:
    """Give each of these undecided leaves its direction, a fitted scale and a weight. None takes it out."""
    leaves = [tree.find(name) for name in better]
    for leaf in leaves:
        if not leaf.undecided:
            raise BadInput(
                f"{quoted(leaf.name)} is not waiting for a direction. Change it in the tree's editor."
            )

    def decided(leaf: Node) -> Node:
        if (way := better.get(leaf.name)) is None:
            return leaf
        limit = limit_of_unseen(seen[leaf.name]) if way == "lower" else None
        return replace(
            leaf,
            undecided=False,
            weight=edits.first_weight(tree, leaf.name),
            scale=spanning(0.0, 1.0, way),
            require=None if limit is None else Require(max=limit),
        )

    evidence = samples.gather(
        db, caller, project_id=project_id, metrics={leaf.metric or "" for leaf in leaves}
    )
    seen = dict(zip(better, observe(leaves, evidence), strict=True))
    changed = edits.with_leaves(tree, decided)
    for name in (name for name, way in better.items() if way is None):
        changed = edits.remove(changed, name)
    fits = fits_of(leaf for leaf in changed.root.leaves() if leaf.name in better)
    return _fitted(db, caller, project_id, changed, fits, evidence)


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
    tree, fits = directed(db, caller, project_id=stored.project_id, tree=stored.tree, better=better)
    tree = edits.checked(edits.finished(tree), trees.ANY_SIZE)
    return trees.save(db, caller, tree_id=tree_id, tree=tree, edited_version=stored.version, fits=fits)


def _fitted(
    db: Database,
    caller: Caller,
    project_id: int,
    tree: Tree,
    fits: Sequence[Fit],
    evidence: Evidence | None = None,
) -> tuple[Tree, list[Fit]]:
    metrics = {each.metric for each in fits}
    evidence = evidence or samples.gather(db, caller, project_id=project_id, metrics=metrics)
    known = meanings(db, caller, project_id, {sample.metric for sample in evidence.samples})
    return fitted(
        tree, fits, evidence, {name: meaning.ends for name, meaning in known.items() if meaning.ends}
    )
