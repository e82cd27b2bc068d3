"""Comments on a dashboard, on a verdict, or on one node of a verdict."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import and_, or_, select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, check_role, project_for, row_for
from agentgauge.errors import BadInput, Forbidden, NotFound, TooLarge
from agentgauge.features.dashboards import boards
from agentgauge.features.trees import trees
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.store.checks import check_revision
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import CommentRow
from agentgauge.wording import nearest, quoted

LONGEST_COMMENT = 10_000
# For this long, a deleted comment is still listed for its author, who can restore it.
_SECOND_THOUGHTS = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Topic:
    """One of a dashboard, a tree, which stands for its live verdict, and a saved verdict."""

    dashboard: int | None = None
    tree: int | None = None
    verdict: int | None = None
    node: str | None = None


@dataclass(frozen=True, slots=True)
class Comment:
    """Only its author, to whom it is `own`, is shown a `deleted` one."""

    id: int
    project_id: int
    topic: Topic
    author: str
    text: str
    revision: int
    created_at: datetime
    edited_at: datetime | None
    own: bool
    deleted: bool


@dataclass(frozen=True, slots=True)
class Thread:
    """`title` is as in `the dashboard "Nightly"`. `nodes` are those that a comment could be about."""

    topic: Topic
    title: str
    nodes: list[str]
    comments: Page[Comment]


def thread(db: Database, caller: Caller, *, project_id: int, topic: Topic, window: Window) -> Thread:
    """Newest first. A whole verdict's comments include those on its nodes."""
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
        query = query.where(row.node == topic.node)
    with db.read() as session:
        comments = page_of(session, query.order_by(row.id.desc()), window, lambda row: _view(caller, row))
    return Thread(topic, title, nodes, comments)


def add(db: Database, caller: Caller, *, project_id: int, topic: Topic, text: str) -> Comment:
    check_role(db, caller, project_id=project_id, need="rate")
    title, nodes = _subject(db, caller, project_id, topic)
    if topic.node is not None and topic.node not in nodes:
        raise BadInput(
            f"There is no node {quoted(topic.node)} in {title}.{nearest(topic.node, nodes)}", field="node"
        )
    row = CommentRow(
        project_id=project_id,
        dashboard_id=topic.dashboard,
        tree_id=topic.tree,
        saved_verdict_id=topic.verdict,
        node=topic.node,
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
        return _view(caller, row)


def get(db: Database, caller: Caller, *, comment_id: int) -> Comment:
    with db.read() as session:
        comment = _view(caller, row_for(session, caller, CommentRow, comment_id, "read", "comment"))
    if comment.deleted and not comment.own:
        raise NotFound(f"There is no comment {comment_id}.")
    return comment


def edit(db: Database, caller: Caller, *, comment_id: int, text: str, revision: int | None = None) -> Comment:
    with db.write() as session:
        row = _changing(session, caller, comment_id, "edited")
        check_revision(revision, row.revision, "this comment")
        row.text, row.edited_at, row.revision = _checked(text), now(), row.revision + 1
        return _view(caller, row)


def delete(db: Database, caller: Caller, *, comment_id: int) -> None:
    with db.write() as session:
        _changing(session, caller, comment_id, "deleted").deleted_at = now()


def restore(db: Database, caller: Caller, *, comment_id: int) -> Comment:
    with db.write() as session:
        row = _changing(session, caller, comment_id, "restored")
        row.deleted_at = None
        return _view(caller, row)


def _subject(db: Database, caller: Caller, project_id: int, topic: Topic) -> tuple[str, list[str]]:
    """What the topic is called, and its nodes, if it belongs to the project."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
    match topic:
        case Topic(dashboard=int(dashboard_id), tree=None, verdict=None):
            board = boards.get(db, caller, dashboard_id=dashboard_id, project_id=project_id)
            return f"the dashboard {quoted(board.name)}", []
        case Topic(dashboard=None, tree=int(tree_id), verdict=None):
            if stored := trees.of_project(db, caller, project_id=project_id, tree_id=tree_id):
                names = [node.name for node in stored.tree.root.walk()]
                return f"the verdict of {quoted(stored.tree.name)}", names
        case Topic(dashboard=None, tree=None, verdict=int(verdict_id)):
            saved = saved_verdicts.get(db, caller, verdict_id=verdict_id)
            if saved.project_id != project_id:
                raise NotFound(f"There is no saved verdict {verdict_id}.")
            return f"the saved verdict {quoted(saved.title)}", [n.name for n in saved.answer.verdict.nodes]
    raise BadInput('Say what the comments are about with one of "dashboard", "tree" and "verdict".')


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
        Topic(row.dashboard_id, row.tree_id, row.saved_verdict_id, row.node),
        row.author,
        row.text,
        row.revision,
        row.created_at,
        row.edited_at,
        own=row.user_id == caller.user_id,
        deleted=row.deleted_at is not None,
    )
