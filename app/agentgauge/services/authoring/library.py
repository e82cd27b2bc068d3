"""Trees to start from: those that come with AgentGauge, and those that users add for all projects."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput, NotFound
from agentgauge.records.limits import Limits
from agentgauge.scoring import edits
from agentgauge.scoring.library import KEYS, built_in
from agentgauge.scoring.scored import score_tree
from agentgauge.scoring.starter.mapping import likely_metrics, mapped, refitted
from agentgauge.scoring.tree import Tree
from agentgauge.scoring.tree_file import parse_tree, to_document
from agentgauge.services import samples, trees
from agentgauge.services.access import Caller, find, user_id
from agentgauge.services.authoring.drafts import metric_names
from agentgauge.services.paging import Page, Window, slice_of
from agentgauge.services.trees import StoredTree
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.library import LibraryTreeRow
from agentgauge.wording import listing, quoted

_ANY_SIZE = Limits(tree_nodes=sys.maxsize, tree_depth=sys.maxsize)


@dataclass(frozen=True, slots=True)
class Entry:
    """A tree that comes with AgentGauge has a word for its `key` and no author. A user's has a number."""

    key: str
    tree: Tree
    author: str | None = None


def list_entries(db: Database, caller: Caller, *, window: Window, deleted: bool = False) -> Page[Entry]:
    """Users' trees come first, newest first."""
    user_id(caller)
    gone = LibraryTreeRow.deleted_at.is_not(None)
    query = select(LibraryTreeRow.id).where(gone if deleted else ~gone).order_by(LibraryTreeRow.id.desc())
    with db.read() as session:
        page = slice_of([*map(str, session.scalars(query)), *(() if deleted else KEYS)], window)
        return Page([_entry(session, key) for key in page.items], page.total, page.limit, page.offset)


def get(db: Database, caller: Caller, *, key: str) -> Entry:
    user_id(caller)
    with db.read() as session:
        return _entry(session, key)


def add(db: Database, caller: Caller, *, tree: Tree) -> Entry:
    """Keep a copy of the tree, unless the library has that very tree already."""
    user_id(caller)
    document = to_document(tree)
    with db.write() as session:
        for row in session.scalars(select(LibraryTreeRow).where(LibraryTreeRow.deleted_at.is_(None))):
            if row.document == document:
                return Entry(str(row.id), tree, row.author)
        row = LibraryTreeRow(document=document, author=caller.name)
        session.add(row)
        session.flush()
        return Entry(str(row.id), tree, row.author)


def delete(db: Database, caller: Caller, *, key: str) -> None:
    """Trees that were started from it stay as they are."""
    user_id(caller)
    with db.write() as session:
        _row(session, key).deleted_at = now()


def restore(db: Database, caller: Caller, *, key: str) -> None:
    user_id(caller)
    with db.write() as session:
        _row(session, key).deleted_at = None


def propose(db: Database, caller: Caller, *, project_id: int, key: str) -> dict[str, str | None]:
    """For each leaf, the project's metric that its own most likely stands for."""
    known = metric_names(db, caller, project_id=project_id)
    return likely_metrics(get(db, caller, key=key).tree, known)


def use(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    key: str,
    metrics: Mapping[str, str | None],
    fit: Collection[str] = (),
    limits: Limits,
) -> StoredTree:
    """Add a copy to the project. Its leaves read `metrics`, and the scales of those in `fit` span their data.

    A leaf that is given None is left out, and one that is not named keeps the library's metric.
    """
    whole = get(db, caller, key=key).tree
    for name in fit:
        whole.find(name)
    tree = edits.checked(mapped(whole, metrics, metric_names(db, caller, project_id=project_id)), limits)
    evidence = samples.gather(db, caller, project_id=project_id, metrics=tree.metrics)
    tree = refitted(tree, fit, evidence)
    # Refuses a metric of the wrong type or unit now, while it is easy to pick another.
    score_tree(tree, evidence)
    return trees.create(db, caller, project_id=project_id, tree=tree)


def _entry(session: Session, key: str) -> Entry:
    if key in KEYS:
        return Entry(key, built_in(key))
    row = _row(session, key)
    return Entry(key, parse_tree(row.document, _ANY_SIZE), row.author)


def _row(session: Session, key: str) -> LibraryTreeRow:
    if key in KEYS:
        raise BadInput(f"{quoted(built_in(key).name)} comes with AgentGauge, and stays in the library.")
    if not (key.isascii() and key.isdigit() and len(key) < 12):
        raise NotFound(f"The library has no tree {quoted(key)}. Its own are {listing(KEYS)}.")
    return find(session, LibraryTreeRow, int(key), "library tree")
