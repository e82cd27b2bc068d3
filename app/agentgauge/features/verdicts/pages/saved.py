"""Saving a verdict, and the pages of those that were saved."""

from fastapi import APIRouter, Request, Response

from agentgauge.charts.base import colours
from agentgauge.errors import NotFound
from agentgauge.features.comments import comments
from agentgauge.features.comments.comments import Topic
from agentgauge.features.comments.pages import LATEST
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.runs import variants
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.features.verdicts.pages.view import VerdictView
from agentgauge.features.verdicts.saved_verdicts import SavedVerdict
from agentgauge.features.verdicts.views import Asked, TableFormat, verdict_download
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.pinning import ShownVerdict, hand_over_verdict
from agentgauge.web.templating import render

router = APIRouter(prefix="/projects/{project_id}")


@router.post("/verdicts")
def save_verdict(project_id: int, question: Asked, form: Submitted, caller: SignedIn, db: Db) -> Response:
    saved = saved_verdicts.save(
        db, caller, project_id=project_id, question=question, title=form.text("title")
    )
    return redirect(f"/projects/{project_id}/verdicts/{saved.id}", "Saved. This page will never change.")


@router.get("/verdicts")
def saved_list(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    saved = saved_verdicts.list_saved(db, caller, project_id=project.id, window=window)
    return render(request, "verdicts/saved_list.html", project=project, saved=saved)


@router.get("/verdicts/{verdict_id}")
def saved_page(
    request: Request,
    project: CurrentProject,
    verdict_id: int,
    caller: SignedIn,
    db: Db,
    drawn: str | None = None,
) -> Response:
    saved = _within(project.id, saved_verdicts.get(db, caller, verdict_id=verdict_id))
    # A variant that was renamed since still needs a colour.
    names = [
        *variants.names(db, caller, project_id=project.id),
        *(v.name for v in saved.answer.verdict.variants),
    ]
    view = VerdictView(saved.answer, project.id, colours(dict.fromkeys(names)), lambda _node: None, drawn)
    hand_over_verdict(request, ShownVerdict(saved.title, saved.answer, view.ranking, saved.id))
    thread = comments.thread(db, caller, project_id=project.id, topic=Topic(verdict=saved.id), window=LATEST)
    return render(request, "verdicts/saved.html", project=project, saved=saved, view=view, thread=thread)


@router.get("/verdicts/{verdict_id}/table.{table_format}")
def saved_table(
    project_id: int, verdict_id: int, table_format: TableFormat, caller: SignedIn, db: Db
) -> Response:
    saved = _within(project_id, saved_verdicts.get(db, caller, verdict_id=verdict_id))
    return verdict_download(saved.answer, table_format)


def _within(project_id: int, saved: SavedVerdict) -> SavedVerdict:
    if saved.project_id != project_id:
        raise NotFound(f"This project has no saved verdict {saved.id}.")
    return saved
