"""Comments on dashboards, verdicts and their nodes."""

from typing import Annotated

from fastapi import APIRouter, Depends

from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import Comment, CommentTopic
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Db, Paging, SignedIn

router = APIRouter(tags=["comments"])


class NewComment(Body):
    text: str
    dashboard: int | None = None
    tree: int | None = None
    verdict: int | None = None
    node: str | None = None


class CommentChange(Body):
    text: str
    revision: int | None = None


@router.get("/projects/{project_id}/comments")
def list_comments(
    project_id: int, topic: Annotated[CommentTopic, Depends()], window: Paging, caller: SignedIn, db: Db
) -> Page[Comment]:
    """List the comments on one `dashboard`, `tree` (its live verdict) or saved `verdict`, newest first.

    Comments follow a `node` through renames. A former name finds them too, and so does that of a node which has
    gone.
    """
    return comments.thread(db, caller, project_id=project_id, topic=topic, window=window).comments


@router.post("/projects/{project_id}/comments", status_code=201)
def add_comment(project_id: int, body: NewComment, caller: SignedIn, db: Db) -> Comment:
    """Comment on one `dashboard`, `tree` (its live verdict) or saved `verdict`, or on a verdict's `node`."""
    topic = CommentTopic(body.dashboard, body.tree, body.verdict, body.node)
    return comments.add(db, caller, project_id=project_id, topic=topic, text=body.text)


@router.patch("/comments/{comment_id}")
def edit_comment(comment_id: int, body: CommentChange, caller: SignedIn, db: Db) -> Comment:
    """Change a comment's text. Only its author may."""
    return comments.edit(db, caller, comment_id=comment_id, **dict(body))


@router.delete("/comments/{comment_id}", status_code=204)
def delete_comment(comment_id: int, caller: SignedIn, db: Db) -> None:
    comments.delete(db, caller, comment_id=comment_id)


@router.post("/comments/{comment_id}/restore")
def restore_comment(comment_id: int, caller: SignedIn, db: Db) -> Comment:
    return comments.restore(db, caller, comment_id=comment_id)
