"""Verdicts as CSV files and workbooks."""

from fastapi import APIRouter, Response

from agentgauge.services import saved_verdicts, verdicts
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.downloads import XLSX_TYPE, answers_with
from agentgauge.web.questions import Asked
from agentgauge.web.verdict_tables import TableFormat, verdict_download

router = APIRouter(
    tags=["verdicts"],
    default_response_class=Response,
    responses=answers_with("text/csv", XLSX_TYPE),
)


@router.get("/projects/{project_id}/verdict.{table_format}")
def download_verdict(
    project_id: int, table_format: TableFormat, question: Asked, caller: SignedIn, db: Db
) -> Response:
    return verdict_download(verdicts.ask(db, caller, project_id=project_id, question=question), table_format)


@router.get("/verdicts/{verdict_id}/table.{table_format}")
def download_saved_verdict(verdict_id: int, table_format: TableFormat, caller: SignedIn, db: Db) -> Response:
    return verdict_download(saved_verdicts.get(db, caller, verdict_id=verdict_id).answer, table_format)
