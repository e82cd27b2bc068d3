"""Trees to start from: those that come with AgentGauge, and those that users add for all projects."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, false, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, account_for, check_role, user_id
from agentgauge.errors import BadInput, Forbidden, NotFound
from agentgauge.features.samples.older import gather_recent
from agentgauge.features.trees import fitting, trees
from agentgauge.features.trees.drafts import metric_names
from agentgauge.features.trees.trees import StoredTree
from agentgauge.records.limits import Limits
from agentgauge.scoring.library import KEYS, built_in
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.starter.fitting import unclamped
from agentgauge.scoring.starter.mapping import likely_metrics, mapped
from agentgauge.scoring.starter.observed import observe
from agentgauge.scoring.starter.suggestions import COUNT, RATE, partial_rates
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.files import parse_tree, to_document
from agentgauge.scoring.trees.tree import Node, Tree
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, slice_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.trees import LibraryTreeRow
from agentgauge.store.tables.users import UserRow
from agentgauge.wording import listing, quoted


@dataclass(frozen=True, slots=True)
class LibraryEntry:
    """A tree in the library. One that comes with AgentGauge has a word for its `key` and no author.

    A user's has a number. It is `removable` by its author and by administrators.
    """

    key: str
    tree: Tree
    author: str | None = None
    removable: bool = False


def list_entries(
    db: Database, caller: Caller, *, window: Window, deleted: bool = False
) -> Page[LibraryEntry]:
    """List the library, with users' trees first, the newest first.

    Of the deleted ones, only those that the caller may restore.
    """
    gone = LibraryTreeRow.deleted_at.is_not(None)
    query = select(LibraryTreeRow.id).where(_readable(caller), gone if deleted else ~gone)
    with db.read() as session:
        users = map(str, session.scalars(query.order_by(LibraryTreeRow.id.desc())))
        page = slice_of([*users, *(() if deleted else KEYS)], window)
        return page.holding(_entry(session, caller, key) for key in page.items)


def get(db: Database, caller: Caller, *, key: str) -> LibraryEntry:
    with db.read() as session:
        return _entry(session, caller, key)


def add(db: Database, caller: Caller, *, tree: Tree) -> LibraryEntry:
    """Show a copy of the tree to everybody with an account, unless the caller has added that very tree already."""
    document = to_document(tree)
    with db.write(turn="library") as session:
        author = account_for(session, caller)
        own = select(LibraryTreeRow).where(LibraryTreeRow.author_id == author.id)
        row = next((row for row in session.scalars(own) if row.document == document), None)
        row = row or LibraryTreeRow(document=document, author=caller.name, author_id=author.id)
        row.deleted_at = None
        session.add(row)
        session.flush()
        return LibraryEntry(str(row.id), tree, row.author, removable=True)


def delete(db: Database, caller: Caller, *, key: str) -> None:
    """Take a user's tree out of the library. Trees that were started from it stay as they are."""
    with db.write() as session:
        _own_row(session, caller, key).deleted_at = now()


def restore(db: Database, caller: Caller, *, key: str) -> None:
    with db.write() as session:
        _own_row(session, caller, key).deleted_at = None


def propose(db: Database, caller: Caller, *, project_id: int, key: str) -> dict[str, str | None]:
    """Find, for each leaf, the project's metric that its own most likely stands for.

    A journal's count stands for its rate where not all runs have a known length.
    """
    known, tree = metric_names(db, caller, project_id=project_id), get(db, caller, key=key).tree
    found = likely_metrics(tree, known)
    rates = {metric for metric in found.values() if metric and metric.startswith(RATE)}
    read = [*rates, *(rate.replace(RATE, COUNT, 1) for rate in rates)]
    evidence = gather_recent(db, caller, project_id=project_id, metrics=read).evidence
    seen = dict(zip(read, observe([Node(name, metric=name) for name in read], evidence), strict=True))
    counts = {rate: rate.replace(RATE, COUNT, 1) for rate in partial_rates(seen)}
    return {leaf: metric and counts.get(metric, metric) for leaf, metric in found.items()}


def use(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    key: str,
    metrics: Mapping[str, str | None] | None = None,
    fit: Collection[str] | None = None,
    limits: Limits,
) -> StoredTree:
    """Add a copy to the project. Its leaves read `metrics`, and the scales of those in `fit` span their data.

    A leaf that is given None is left out, and one that is not named keeps the library's metric. With no
    `metrics` the proposed ones are taken, if there are any, and with no `fit` all scales are fitted.
    """
    check_role(db, caller, project_id=project_id)
    whole = get(db, caller, key=key).tree
    wanted = {whole.root.name} if fit is None else {whole.find(name).name for name in fit}
    known = metric_names(db, caller, project_id=project_id)
    if metrics is None:
        proposed = propose(db, caller, project_id=project_id, key=key)
        metrics = proposed if any(proposed.values()) else {}
    tree = edits.checked(mapped(whole, metrics, known), limits)
    names = {leaf.name for node in tree.root.walk() if node.name in wanted for leaf in node.leaves()}
    tree, fits = fitting.fit(db, caller, project_id=project_id, tree=unclamped(tree, names), names=names)
    # Refuses a metric of the wrong type or unit now, while it is easy to pick another.
    score_tree(tree, gather_recent(db, caller, project_id=project_id, metrics=tree.metrics).evidence)
    return trees.create(db, caller, project_id=project_id, tree=tree, fits=fits)


def _managed(caller: Caller) -> ColumnElement[bool]:
    own = user_id(caller)
    return (LibraryTreeRow.author_id == own) | exists().where(UserRow.id == own, UserRow.is_admin)


def _readable(caller: Caller) -> ColumnElement[bool]:
    """Select the users' trees that the caller may see.

    A token that is held to one project sees no user's tree, since those come from other projects.
    """
    shown = LibraryTreeRow.deleted_at.is_(None) | _managed(caller)
    return shown if caller.only_project is None else false()


def _entry(session: Session, caller: Caller, key: str) -> LibraryEntry:
    user_id(caller)
    if key in KEYS:
        return LibraryEntry(key, built_in(key))
    row, managed = _row(session, caller, key)
    return LibraryEntry(key, parse_tree(row.document, trees.ANY_SIZE), row.author, managed)


def _own_row(session: Session, caller: Caller, key: str) -> LibraryTreeRow:
    account_for(session, caller)
    if key in KEYS:
        raise BadInput(f"{quoted(built_in(key).name)} comes with AgentGauge, and stays in the library.")
    row, managed = _row(session, caller, key)
    if not managed:
        raise Forbidden(f"Only {row.author}, who added this tree, or an administrator can remove it.")
    return row


def _row(session: Session, caller: Caller, key: str) -> tuple[LibraryTreeRow, bool]:
    number = int(key) if re.fullmatch("[0-9]{1,9}", key) else 0
    query = select(LibraryTreeRow, _managed(caller)).where(LibraryTreeRow.id == number, _readable(caller))
    found = session.execute(query).first()
    if found is None:
        raise NotFound(f"The library has no tree {quoted(key)}. Its own are {listing(KEYS)}.")
    return found[0], bool(found[1])
