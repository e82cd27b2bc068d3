"""Verdicts, live and saved, as JSON and as tables."""

from fastapi import APIRouter, Response

from agentgauge.features.verdicts import saved_verdicts, verdicts
from agentgauge.features.verdicts.saved_verdicts import SavedSummary, SavedVerdict
from agentgauge.features.verdicts.verdicts import VerdictAnswer
from agentgauge.features.verdicts.views import AskedVerdict, TableFormat, verdict_download
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body, encoded
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.downloads import XLSX_TYPE, answers_with

router = APIRouter(tags=["verdicts"])

_TABLES = answers_with("text/csv", XLSX_TYPE)


class NewSavedVerdict(Body):
    title: str | None = None


@router.get("/projects/{project_id}/verdict", response_model=VerdictAnswer)
def get_verdict(project_id: int, asked: AskedVerdict, caller: SignedIn, db: Db) -> Response:
    """Which variant is better, why, and how sure that is. Add `weight.NAME=0.5` to try another weight."""
    return encoded(verdicts.ask(db, caller, project_id=project_id, question=asked.question))


@router.post("/projects/{project_id}/verdicts", status_code=201)
def save_verdict(
    project_id: int, asked: AskedVerdict, caller: SignedIn, db: Db, body: NewSavedVerdict | None = None
) -> SavedVerdict:
    """Keep the verdict that the same query gives now. It never changes."""
    return saved_verdicts.save(
        db, caller, project_id=project_id, question=asked.question, title=body.title if body else None
    )


@router.get("/projects/{project_id}/verdicts")
def list_saved_verdicts(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[SavedSummary]:
    return saved_verdicts.list_saved(db, caller, project_id=project_id, window=window)


@router.get("/verdicts/{verdict_id}")
def get_saved_verdict(verdict_id: int, caller: SignedIn, db: Db) -> SavedVerdict:
    return saved_verdicts.get(db, caller, verdict_id=verdict_id)


@router.get("/projects/{project_id}/verdict.{table_format}", response_class=Response, responses=_TABLES)
def download_verdict(
    project_id: int, table_format: TableFormat, asked: AskedVerdict, caller: SignedIn, db: Db
) -> Response:
    answer, standing = verdicts.ask_in_full(db, caller, project_id=project_id, question=asked.question)
    return verdict_download(answer, table_format, standing)


@router.get("/verdicts/{verdict_id}/table.{table_format}", response_class=Response, responses=_TABLES)
def download_saved_verdict(verdict_id: int, table_format: TableFormat, caller: SignedIn, db: Db) -> Response:
    return verdict_download(saved_verdicts.get(db, caller, verdict_id=verdict_id).answer, table_format)
