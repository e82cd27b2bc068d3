"""Comments on a dashboard, on a verdict, or on one node of a verdict."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, partial

from sqlalchemy import and_, false, or_, select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, check_role, project_for, row_for
from agentgauge.errors import BadInput, Forbidden, NotFound, TooLarge
from agentgauge.features.dashboards import boards
from agentgauge.features.trees import trees
from agentgauge.features.trees.trees import StoredTree
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.store.database import Database
from agentgauge.store.lengths import check_revision
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import CommentRow
from agentgauge.store.tables.trees import SavedVerdictRow
from agentgauge.wording import nearest, quoted

LONGEST_COMMENT = 10_000
# For this long, a deleted comment is still listed for its author, who can restore it.
_SECOND_THOUGHTS = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class CommentTopic:
    """What comments are about: a dashboard, a tree, which stands for its live verdict, or a saved verdict.

    A `node` has its name in the saved verdict, or in the tree's `version`, which is the newest unless given.
    """

    dashboard: int | None = None
    tree: int | None = None
    verdict: int | None = None
    node: str | None = None
    version: int | None = None


@dataclass(frozen=True, slots=True)
class Comment:
    """One person's comment. Only its author, to whom it is `own`, is shown a `deleted` one.

    `node_gone` and `node_renamed_to` say what has become of the topic's node in the tree's newest version.
    """

    id: int
    project_id: int
    topic: CommentTopic
    author: str
    text: str
    revision: int
    created_at: datetime
    edited_at: datetime | None
    own: bool
    deleted: bool
    node_id: int | None
    node_gone: bool = False
    node_renamed_to: str | None = None


@dataclass(frozen=True, slots=True)
class CommentThread:
    """A topic's comments. `title` is like `the dashboard "Nightly"`, and a new comment can be on any of `nodes`."""

    topic: CommentTopic
    title: str
    nodes: list[str]
    comments: Page[Comment]


def thread(
    db: Database, caller: Caller, *, project_id: int, topic: CommentTopic, window: Window
) -> CommentThread:
    """List a topic's comments, newest first. A whole verdict's include those on its nodes.

    A name that the tree no longer has finds the comments on the node that had it last.
    """
    title, nodes = _subject(db, caller, project_id, topic)
    row = CommentRow
    regretted = and_(row.user_id == caller.user_id, row.deleted_at > now() - _SECOND_THOUGHTS)
    query = select(row).where(
        row.dashboard_id == topic.dashboard,
        row.tree_id == topic.tree,
        row.saved_verdict_id == topic.verdict,
        or_(row.deleted_at.is_(None), regretted),
    )
    if topic.node is not None:
        node_id = _node_id(db, caller, topic)
        query = query.where(false() if node_id is None else row.node_id == node_id)
    with db.read() as session:
        comments = page_of(session, query.order_by(row.id.desc()), window, lambda row: _view(caller, row))
    named = _with_node_names(db, caller, comments.items, topic.version)
    return CommentThread(topic, title, nodes, replace(comments, items=named))


def add(db: Database, caller: Caller, *, project_id: int, topic: CommentTopic, text: str) -> Comment:
    check_role(db, caller, project_id=project_id, need="rate")
    title, nodes = _subject(db, caller, project_id, topic)
    if topic.node is not None and topic.node not in nodes:
        raise BadInput(
            f"There is no node {quoted(topic.node)} in {title}.",
            hint=nearest(topic.node, nodes),
            field="node",
        )
    row = CommentRow(
        project_id=project_id,
        dashboard_id=topic.dashboard,
        tree_id=topic.tree,
        saved_verdict_id=topic.verdict,
        node_id=_node_id(db, caller, topic),
        user_id=caller.user_id,
        author=caller.name,
        text=_checked(text),
    )
    with db.write() as session:
        project_for(session, caller, project_id, "rate")
        session.add(row)
        about = title if topic.node is None else f"{quoted(topic.node)} in {title}"
        activity.note(session, caller, project_id, f"commented on {about}")
        session.flush()
    return get(db, caller, comment_id=row.id)


def get(db: Database, caller: Caller, *, comment_id: int) -> Comment:
    with db.read() as session:
        comment = _view(caller, row_for(session, caller, CommentRow, comment_id, "read", "comment"))
    if comment.deleted and not comment.own:
        raise NotFound(f"There is no comment {comment_id}.")
    return _with_node_names(db, caller, [comment])[0]


def edit(db: Database, caller: Caller, *, comment_id: int, text: str, revision: int | None = None) -> Comment:
    with db.write() as session:
        row = _changing(session, caller, comment_id, "edited")
        check_revision(revision, row.revision, "this comment")
        row.text, row.edited_at, row.revision = _checked(text), now(), row.revision + 1
    return get(db, caller, comment_id=comment_id)


def delete(db: Database, caller: Caller, *, comment_id: int) -> None:
    with db.write() as session:
        _changing(session, caller, comment_id, "deleted").deleted_at = now()


def restore(db: Database, caller: Caller, *, comment_id: int) -> Comment:
    with db.write() as session:
        _changing(session, caller, comment_id, "restored").deleted_at = None
    return get(db, caller, comment_id=comment_id)


def _subject(db: Database, caller: Caller, project_id: int, topic: CommentTopic) -> tuple[str, list[str]]:
    """Find the topic's title and its nodes' names. One of another project is refused."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
    match topic:
        case CommentTopic(dashboard=int(dashboard_id), tree=None, verdict=None):
            board = boards.get(db, caller, dashboard_id=dashboard_id, project_id=project_id)
            return f"the dashboard {quoted(board.name)}", []
        case CommentTopic(dashboard=None, tree=int(tree_id), verdict=None):
            tree = trees.get(db, caller, tree_id=tree_id, version=topic.version, project_id=project_id).tree
            return f"the verdict of {quoted(tree.name)}", [node.name for node in tree.root.walk()]
        case CommentTopic(dashboard=None, tree=None, verdict=int(verdict_id)):
            saved = saved_verdicts.get(db, caller, verdict_id=verdict_id)
            if saved.project_id != project_id:
                raise NotFound(f"There is no saved verdict {verdict_id}.")
            return f"the saved verdict {quoted(saved.title)}", [n.name for n in saved.answer.verdict.nodes]
    raise BadInput('Say what the comments are about with one of "dashboard", "tree" and "verdict".')


def _tree_of(db: Database, caller: Caller, topic: CommentTopic) -> StoredTree:
    """Load the version of the tree that names a verdict's nodes."""
    if topic.tree is not None:
        return trees.get(db, caller, tree_id=topic.tree, version=topic.version)
    with db.read() as session:
        saved = session.get_one(SavedVerdictRow, topic.verdict)
    return trees.get(db, caller, tree_id=saved.tree_id, version=saved.tree_version)


def _node_id(db: Database, caller: Caller, topic: CommentTopic) -> int | None:
    if topic.node is None or topic.dashboard is not None:
        return None
    shown = _tree_of(db, caller, topic)
    having = trees.with_node(db, caller, preferred=shown, node=topic.node)
    return having.node_id(topic.node) if having else None


def _with_node_names(
    db: Database, caller: Caller, comments: list[Comment], version: int | None = None
) -> list[Comment]:
    """Name the nodes of one topic's comments as its verdict does, or else as they were last called."""
    if all(comment.node_id is None for comment in comments):
        return comments
    shown = _tree_of(db, caller, replace(comments[0].topic, version=version))
    newest = trees.get(db, caller, tree_id=shown.id)
    with_node = cache(partial(trees.with_node, db, caller, preferred=shown))

    def named(comment: Comment) -> Comment:
        if comment.node_id is None or not (having := with_node(node=comment.node_id)):
            return comment
        name, today = having.node_name(comment.node_id), newest.node_name(comment.node_id)
        earlier = comment.topic.tree and having.version != newest.version
        topic = replace(comment.topic, node=name, version=having.version if earlier else None)
        return replace(
            comment, topic=topic, node_gone=today is None, node_renamed_to=None if today == name else today
        )

    return list(map(named, comments))


def _checked(text: str) -> str:
    if not text.strip():
        raise BadInput("A comment cannot be empty.", field="text")
    if len(text) > LONGEST_COMMENT:
        raise TooLarge(
            f"The comment is over {LONGEST_COMMENT:,} characters long. Split it in two.", field="text"
        )
    return text.strip()


def _changing(session: Session, caller: Caller, comment_id: int, verb: str) -> CommentRow:
    row = row_for(session, caller, CommentRow, comment_id, "rate", "comment")
    if row.user_id != caller.user_id:
        raise Forbidden(f"Only {row.author}, who wrote this comment, may change it.")
    activity.note(session, caller, row.project_id, f"{verb} a comment")
    return row


def _view(caller: Caller, row: CommentRow) -> Comment:
    return Comment(
        row.id,
        row.project_id,
        CommentTopic(row.dashboard_id, row.tree_id, row.saved_verdict_id),
        row.author,
        row.text,
        row.revision,
        row.created_at,
        row.edited_at,
        own=row.user_id == caller.user_id,
        deleted=row.deleted_at is not None,
        node_id=row.node_id,
    )
