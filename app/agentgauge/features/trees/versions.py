"""Tells what each version of a tree changed, and goes back to one."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache

from sqlalchemy import select

from agentgauge.access.roles import Caller, row_for
from agentgauge.features.trees import trees
from agentgauge.features.trees.trees import StoredTree
from agentgauge.scoring.trees.changes import changes
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.trees import TreeRow, TreeVersionRow


@dataclass(frozen=True, slots=True)
class Revision:
    """A version, with how it differs from the one before."""

    version: int
    author: str
    created_at: datetime
    changes: list[str]


def revisions(db: Database, caller: Caller, *, tree_id: int, window: Window) -> Page[Revision]:
    """List a tree's versions, newest first, each with its changes."""
    row = TreeVersionRow
    query = select(row.version, row.author, row.created_at).filter_by(tree_id=tree_id)
    load = cache(lambda version: trees.get(db, caller, tree_id=tree_id, version=version))

    def revision(version: int, author: str, created_at: datetime) -> Revision:
        changed = between(load(version - 1), load(version)) if version > 1 else []
        return Revision(version, author, created_at, changed)

    with db.read() as session:
        row_for(session, caller, TreeRow, tree_id, "read", "tree")
        page = page_of(session, query.order_by(row.version.desc()), window, lambda *columns: columns)
    return page.holding(revision(*columns) for columns in page.items)


def between(old: StoredTree, new: StoredTree) -> list[str]:
    return changes(old.tree, old.node_ids, new.tree, new.node_ids)


def go_back(
    db: Database, caller: Caller, *, tree_id: int, version: int, edited_version: int | None = None
) -> StoredTree:
    """Save an earlier version again as the newest, so that those in between are kept."""
    earlier = trees.get(db, caller, tree_id=tree_id, version=version)
    return trees.save(
        db,
        caller,
        tree_id=tree_id,
        tree=earlier.tree,
        edited_version=edited_version,
        node_ids=earlier.node_ids,
    )
