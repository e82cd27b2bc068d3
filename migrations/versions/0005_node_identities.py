"""Gives each node of a tree an id that lasts across versions, and ties comments to those ids."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import count
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Node = dict[str, Any]

_READING = ("metric", "source", "agents", "scenario", "over_steps", "over_agents", "over_runs", "scale")

_trees = sa.table("trees", sa.column("id"), sa.column("last_node_id"))
_versions = sa.table(
    "tree_versions",
    *map(sa.column, ("tree_id", "version", "created_at")),
    sa.column("document", sa.JSON()),
    sa.column("node_ids", sa.JSON()),
)
_saved = sa.table("saved_verdicts", *map(sa.column, ("id", "tree_id", "tree_version")))
_comments = sa.table(
    "comments", *map(sa.column, ("id", "tree_id", "saved_verdict_id", "node", "node_id", "created_at"))
)


def upgrade() -> None:
    op.add_column("trees", sa.Column("last_node_id", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("tree_versions", sa.Column("node_ids", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("comments", sa.Column("node_id", sa.Integer(), nullable=True))
    for tree_id in op.get_bind().scalars(sa.select(_trees.c.id)).all():
        _number_nodes(tree_id)
    _tie_comments()
    with op.batch_alter_table("comments") as batch:
        batch.drop_column("node")


def _number_nodes(tree_id: int) -> None:
    """Number each version's nodes. A version that repeats an earlier one restored it, and takes its ids."""
    connection, own = op.get_bind(), _versions.c.tree_id == tree_id
    query = sa.select(_versions.c.version, _versions.c.document).where(own).order_by(_versions.c.version)
    fresh, seen = count(1), dict[str, dict[str, int]]()
    previous, ids = None, dict[str, int]()
    for version, document in connection.execute(query).all():
        root = document["root"]
        if (text := json.dumps(root)) not in seen:
            former: dict[str, str] = _former_names(previous, root) if previous else {}
            names = (node["name"] for node in _walk(root))
            seen[text] = {name: ids[former[name]] if name in former else next(fresh) for name in names}
        previous, ids = root, seen[text]
        connection.execute(_versions.update().where(own, _versions.c.version == version).values(node_ids=ids))
    connection.execute(_trees.update().where(_trees.c.id == tree_id).values(last_node_id=next(fresh) - 1))


def _former_names(old: Node, new: Node) -> dict[str, str]:
    """Pair nodes by what they measure, and then by name, which was all that told them apart when they were saved."""
    signs: tuple[Callable[[Node], Hashable], ...] = (
        lambda node: node["name"] if (node is old or node is new) and "children" in node else None,
        lambda node: (_measures(node), node["name"]),
        _measures,
        lambda node: ("children" in node, node["name"]),
        lambda node: "root" if (node is old or node is new) and "children" in node else None,
    )
    former: dict[str, str] = {}
    for sign in signs:
        before, after = _told_apart(old, sign, set(former.values())), _told_apart(new, sign, set(former))
        former |= {name: before[found] for found, name in after.items() if found in before}
    return former


def _told_apart(root: Node, sign: Callable[[Node], Hashable], paired: set[str]) -> dict[Hashable, str]:
    signs = {node["name"]: sign(node) for node in _walk(root) if node["name"] not in paired}
    counts = Counter(signs.values())
    return {found: name for name, found in signs.items() if found is not None and counts[found] == 1}


def _measures(node: Node) -> Hashable:
    leaves = (each for each in _walk(node) if "children" not in each)
    return "children" in node, *sorted(json.dumps([leaf.get(key) for key in _READING]) for leaf in leaves)


def _walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("children", ()):
        yield from _walk(child)


def _tie_comments() -> None:
    """Tie each comment to the node that had its name in the saved verdict, or else when it was written."""
    connection, version = op.get_bind(), _versions.c.version
    query = (
        sa.select(
            _comments,
            sa.func.coalesce(_comments.c.tree_id, _saved.c.tree_id).label("tree"),
            _saved.c.tree_version,
        )
        .outerjoin(_saved, _saved.c.id == _comments.c.saved_verdict_id)
        .where(_comments.c.node.is_not(None))
    )
    for comment in connection.execute(query).all():
        then = _versions.c.created_at <= comment.created_at
        likeliest = then if comment.tree_version is None else version == comment.tree_version
        versions = sa.select(_versions.c.node_ids).where(_versions.c.tree_id == comment.tree)
        with connection.scalars(versions.order_by(likeliest.desc(), version.desc())) as found:
            node_id = next((ids[comment.node] for ids in found if comment.node in ids), None)
        connection.execute(_comments.update().where(_comments.c.id == comment.id).values(node_id=node_id))
