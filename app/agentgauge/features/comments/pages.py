"""The forms that write comments, and the page of a whole thread.

The latest ones also stand under what they are about.
"""

from dataclasses import asdict, replace
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.errors import NotFound
from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import CommentTopic
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}/comments")

LATEST = Window(limit=20)

_About = Annotated[CommentTopic, Depends()]


@router.get("")
def thread_page(
    request: Request, project: CurrentProject, topic: _About, window: Paging, caller: SignedIn, db: Db
) -> Response:
    thread = comments.thread(db, caller, project_id=project.id, topic=topic, window=window)
    return render(request, "comments/thread.html", project=project, thread=thread, back=_home(project, topic))


@router.post("")
def add_comment(
    project: CurrentProject, topic: _About, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: thread_page(form.request, project, topic, Window(), caller, db))
    narrowed = replace(topic, node=form.text("node") or topic.node)
    added = comments.add(db, caller, project_id=project.id, topic=narrowed, text=form.text("text"))
    return _back(form, project, topic, added.id)


@router.post("/{comment_id}")
def edit_comment(
    project: CurrentProject, comment_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    topic = _topic_of(db, caller, project, comment_id)
    form.shown_by(lambda: thread_page(form.request, project, topic, Window(1000), caller, db))
    revision = form.integer("revision", "The revision") if "revision" in form else None
    comments.edit(db, caller, comment_id=comment_id, text=form.text("text"), revision=revision)
    return _back(form, project, topic, comment_id)


@router.post("/{comment_id}/delete")
def delete_comment(
    project: CurrentProject, comment_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    topic = _topic_of(db, caller, project, comment_id)
    comments.delete(db, caller, comment_id=comment_id)
    return _back(form, project, topic, comment_id)


@router.post("/{comment_id}/restore")
def restore_comment(
    project: CurrentProject, comment_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    topic = _topic_of(db, caller, project, comment_id)
    comments.restore(db, caller, comment_id=comment_id)
    return _back(form, project, topic, comment_id)


def _topic_of(db: Database, caller: Caller, project: Project, comment_id: int) -> CommentTopic:
    comment = comments.get(db, caller, comment_id=comment_id)
    if comment.project_id != project.id:
        raise NotFound(f"There is no comment {comment_id}.")
    return comment.topic


def _home(project: Project, topic: CommentTopic) -> str:
    if topic.dashboard is not None:
        return f"/projects/{project.id}/dashboards/{topic.dashboard}"
    if topic.verdict is not None:
        return f"/projects/{project.id}/verdicts/{topic.verdict}"
    return url(f"/projects/{project.id}/verdict", **asdict(topic))


def _back(form: Form, project: Project, topic: CommentTopic, comment_id: int) -> Response:
    """Redirect to the page that the form stood on, if that is within the project."""
    back = form.text("back")
    if not (back.startswith(f"/projects/{project.id}/") and back.isascii() and back.isprintable()):
        back = _home(project, topic)
    return redirect(f"{back}#comment-{comment_id}")
