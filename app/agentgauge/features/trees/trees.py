"""A project's trees. Saving one adds a version, and no version is ever changed."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from itertools import count

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, allows, project_for, role_in, row_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.records.limits import Limits
from agentgauge.scoring.starter.fitting import Fit, still_fitted
from agentgauge.scoring.trees.files import parse_tree, to_document
from agentgauge.scoring.trees.matching import carried_ids
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database
from agentgauge.store.lengths import check_revision
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.trees import TreeRow, TreeVersionRow
from agentgauge.wording import quoted

# What was once accepted must open again, even after the limits have been lowered.
ANY_SIZE = Limits(tree_nodes=10**9, tree_depth=10**9)
# How far past the project's largest tree a viewer's draft may grow. Its text may take more room than when stored.
_VIEWERS_NODES, _VIEWERS_BYTES, _ROOM_FOR_LAYOUT = 300, 100_000, 10


@dataclass(frozen=True, slots=True)
class TreeSummary:
    id: int
    name: str
    version: int


@dataclass(frozen=True, slots=True)
class StoredTree:
    """One version of a tree. `node_ids` has, by name, the id that each node keeps through all the tree's versions."""

    id: int
    project_id: int
    version: int
    newest_version: int
    tree: Tree
    deleted: bool
    node_ids: Mapping[str, int]

    def node_id(self, name: str) -> int:
        """Find the id of the node that has this name. An unknown name is refused."""
        return self.node_ids[self.tree.find(name).name]

    def node_name(self, node_id: int) -> str | None:
        """Find what a node is called in this version, or None if it is not in it."""
        return next((name for name, own in self.node_ids.items() if own == node_id), None)


def create(
    db: Database, caller: Caller, *, project_id: int, tree: Tree, fits: Iterable[Fit] = ()
) -> StoredTree:
    """Add a tree, which becomes the one that the project opens on. `fits` are the scales that came from data."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        row = TreeRow(project_id=project_id, name=tree.name, version=1)
        _record_fits(row, tree, fits)
        session.add(row)
        session.flush()
        activity.note(session, caller, project_id, f"added the tree {quoted(tree.name)}")
        return _add_version(session, caller, row, tree, {})


def save(
    db: Database,
    caller: Caller,
    *,
    tree_id: int,
    tree: Tree,
    edited_version: int | None = None,
    fits: Iterable[Fit] = (),
    node_ids: Mapping[str, int] | None = None,
) -> StoredTree:
    """Add a version, unless nothing changed. Refused if `edited_version` is no longer the newest.

    `fits` are the scales that have just come from the data. Earlier ones count as fitted until they are changed.
    `node_ids` are those of the nodes that are not new. Without them, nodes are matched with the newest version's.
    """
    with db.write() as session:
        row = row_for(session, caller, TreeRow, tree_id, "write", "tree")
        newest = _load(session, row, None)
        _record_fits(row, tree, fits)
        if newest.tree == tree:
            return newest
        check_revision(edited_version, row.version, f"the tree {quoted(row.name)}")
        row.name, row.version = tree.name, row.version + 1
        activity.note(
            session, caller, row.project_id, f"saved version {row.version} of the tree {quoted(row.name)}"
        )
        kept = node_ids or carried_ids(newest.tree, newest.node_ids, tree)
        return _add_version(session, caller, row, tree, kept)


def get(
    db: Database, caller: Caller, *, tree_id: int, version: int | None = None, project_id: int | None = None
) -> StoredTree:
    """Load the newest version, or the one asked for. A deleted tree still opens, for the verdicts saved from it.

    With `project_id`, a tree of another project is not found.
    """
    with db.read() as session:
        row = row_for(session, caller, TreeRow, tree_id, "read", "tree", within=project_id)
        return _load(session, row, version)


def of_project(
    db: Database, caller: Caller, *, project_id: int, tree_id: int | None = None, version: int | None = None
) -> StoredTree | None:
    """Load that tree of the project or, with no id, the one that it opens on. Return None where it has no tree."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        if tree_id is None:
            row = session.scalar(_in_order(project_id, deleted=False).limit(1))
            return None if row is None else _load(session, row, version)
    return get(db, caller, tree_id=tree_id, version=version, project_id=project_id)


def limits_for(db: Database, caller: Caller, *, project_id: int, limits: Limits) -> Limits:
    """Find the limits on a tree that this caller sends to be scored.

    Somebody who cannot save a tree can try one only a little larger than those which the project scores anyway.
    """
    newest = (TreeVersionRow.tree_id == TreeRow.id) & (TreeVersionRow.version == TreeRow.version)
    query = _in_order(project_id, deleted=False).join(TreeVersionRow, newest)
    nodes = size = 0
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        if allows(role_in(session, caller, project_id) or "viewer", "write"):
            return limits
        for ids, document in session.execute(
            query.with_only_columns(TreeVersionRow.node_ids, TreeVersionRow.document)
        ):
            nodes, size = max(nodes, len(ids)), max(size, len(json.dumps(document)))
    return replace(
        limits,
        tree_nodes=min(limits.tree_nodes, nodes + _VIEWERS_NODES),
        body_bytes=min(limits.body_bytes, _ROOM_FOR_LAYOUT * size + _VIEWERS_BYTES),
    )


def with_fits(db: Database, caller: Caller, *, project_id: int) -> list[tuple[StoredTree, list[Fit]]]:
    """List the project's trees that have scales which came from the data, each with those."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        rows = session.scalars(_in_order(project_id, deleted=False)).all()
        return [(_load(session, row, None), _fits(row)) for row in rows if row.fits]


def list_trees(
    db: Database, caller: Caller, *, project_id: int, window: Window, deleted: bool = False
) -> Page[TreeSummary]:
    """List a project's trees. The one that it opens on comes first."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        query = _in_order(project_id, deleted).with_only_columns(TreeRow.id, TreeRow.name, TreeRow.version)
        return page_of(session, query, window, TreeSummary)


def with_node(db: Database, caller: Caller, *, preferred: StoredTree, node: int | str) -> StoredTree | None:
    """Find a version of the tree that has a node of this id or name: the `preferred` one, or else the newest."""
    if node in (*preferred.node_ids, *preferred.node_ids.values()):
        return preferred
    query = select(TreeVersionRow.version, TreeVersionRow.node_ids).filter_by(tree_id=preferred.id)
    with db.read() as session:
        row = row_for(session, caller, TreeRow, preferred.id, "read", "tree")
        having = [version for version, ids in session.execute(query) if node in (*ids, *ids.values())]
        return _load(session, row, max(having)) if having else None


def choose(db: Database, caller: Caller, *, tree_id: int) -> None:
    """Make it the tree that its project opens on."""
    with db.write() as session:
        _changing(session, caller, tree_id, "made the project open on").chosen_at = now()


def delete(db: Database, caller: Caller, *, tree_id: int) -> None:
    with db.write() as session:
        _changing(session, caller, tree_id, "deleted").deleted_at = now()


def restore(db: Database, caller: Caller, *, tree_id: int) -> None:
    with db.write() as session:
        _changing(session, caller, tree_id, "restored").deleted_at = None


def _changing(session: Session, caller: Caller, tree_id: int, verb: str) -> TreeRow:
    row = row_for(session, caller, TreeRow, tree_id, "write", "tree")
    activity.note(session, caller, row.project_id, f"{verb} the tree {quoted(row.name)}")
    return row


def _in_order(project_id: int, deleted: bool) -> Select[TreeRow]:
    gone = TreeRow.deleted_at.is_not(None)
    query = select(TreeRow).where(TreeRow.project_id == project_id, gone if deleted else ~gone)
    return query.order_by(TreeRow.chosen_at.desc(), TreeRow.id.desc())


def _fits(row: TreeRow) -> list[Fit]:
    return [Fit(**stored) for stored in row.fits or ()]


def _record_fits(row: TreeRow, tree: Tree, fresh: Iterable[Fit]) -> None:
    row.fits = [asdict(fit) for fit in still_fitted([*_fits(row), *fresh], tree)]


def _add_version(
    session: Session, caller: Caller, row: TreeRow, tree: Tree, kept: Mapping[str, int]
) -> StoredTree:
    if len({own for own in kept.values() if 1 <= own <= row.last_node_id}) < len(kept):
        raise BadInput("The draft's nodes are not this tree's. Open the tree again.")
    fresh = count(row.last_node_id + 1)
    ids = {node.name: kept.get(node.name) or next(fresh) for node in tree.root.walk()}
    row.last_node_id = next(fresh) - 1
    document = to_document(tree)
    session.add(
        TreeVersionRow(
            tree_id=row.id, version=row.version, document=document, node_ids=ids, author=caller.name
        )
    )
    return StoredTree(row.id, row.project_id, row.version, row.version, tree, row.deleted_at is not None, ids)


def _load(session: Session, row: TreeRow, version: int | None) -> StoredTree:
    version = row.version if version is None else version
    if not 1 <= version <= row.version:
        raise NotFound(f"The tree {quoted(row.name)} has no version {version}. Its newest is {row.version}.")
    found = session.get_one(TreeVersionRow, (row.id, version))
    tree, deleted = parse_tree(found.document, ANY_SIZE), row.deleted_at is not None
    return StoredTree(row.id, row.project_id, version, row.version, tree, deleted, found.node_ids)
