"""Tells what each version of a tree changed, and goes back to one."""

from dataclasses import dataclass
from datetime import datetime

from agentgauge.access.roles import Caller
from agentgauge.features.trees import trees
from agentgauge.features.trees.trees import StoredTree
from agentgauge.scoring.trees.changes import changes
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window


@dataclass(frozen=True, slots=True)
class Revision:
    """A version, with how it differs from the one before."""

    version: int
    author: str
    created_at: datetime
    changes: list[str]


def revisions(db: Database, caller: Caller, *, tree_id: int, window: Window) -> Page[Revision]:
    """List a tree's versions, newest first, each with its changes."""
    page = trees.list_versions(db, caller, tree_id=tree_id, window=window)
    wanted = {number for each in page.items for number in (each.version, each.version - 1) if number}
    known = {number: trees.get(db, caller, tree_id=tree_id, version=number) for number in wanted}
    items = [
        Revision(
            each.version,
            each.author,
            each.created_at,
            between(known[each.version - 1], known[each.version]) if each.version > 1 else [],
        )
        for each in page.items
    ]
    return Page(items, page.total, page.limit, page.offset)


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
