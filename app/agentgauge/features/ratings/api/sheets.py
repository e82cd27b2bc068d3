"""Rating sheets."""

from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from pydantic import ConfigDict, Field

from agentgauge.features.ratings import sheets
from agentgauge.features.ratings.sheets import ImportedSheet, SheetPreview, StoredSheet
from agentgauge.formats.ratings.plan import SheetOptions
from agentgauge.formats.ratings.scales import scale_between
from agentgauge.rating.rubric import Scale
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn

router = APIRouter(tags=["rating sheets"])


class ScaleEnds(Body):
    """A scale of plain numbers, such as 1 to 7."""

    lowest: int
    highest: int


class SheetChoices(Body):
    """How a sheet is to be read. What is left out is guessed. The preview shows the guesses."""

    model_config = ConfigDict(str_strip_whitespace=True)

    rubric: str | None = None
    new_rubric: str | None = None
    columns: dict[str, str] = Field(default_factory=dict)
    scales: dict[str, Scale | ScaleEnds] = Field(default_factory=dict)
    variant: str | None = None
    players: bool | None = None

    def options(self) -> SheetOptions:
        scales = {
            column: scale_between(it.lowest, it.highest, column, "scales")
            if isinstance(it, ScaleEnds)
            else it
            for column, it in self.scales.items()
        }
        return SheetOptions(self.rubric, self.new_rubric, self.columns, scales, self.variant, self.players)


@router.post("/projects/{project_id}/rating-sheets", status_code=201)
def upload_rating_sheet(
    project_id: int,
    file: UploadFile,
    caller: SignedIn,
    db: Db,
    settings: Config,
    encoding: Annotated[str | None, Form()] = None,
    worksheet: Annotated[str | None, Form()] = None,
) -> StoredSheet:
    """Upload a rating sheet, which then waits a day to be previewed and imported."""
    return sheets.upload(
        db,
        caller,
        project_id=project_id,
        name=file.filename or "",
        content=file.file.read(),
        limits=settings.limits,
        encoding=encoding,
        worksheet=worksheet,
    )


@router.get("/projects/{project_id}/rating-sheets")
def list_rating_sheets(project_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[StoredSheet]:
    return sheets.list_sheets(db, caller, project_id=project_id, window=window)


@router.post("/rating-sheets/{sheet_id}/preview")
def preview_rating_sheet(
    sheet_id: int, body: SheetChoices, caller: SignedIn, db: Db, settings: Config
) -> SheetPreview:
    return sheets.preview(db, caller, sheet_id=sheet_id, options=body.options(), limits=settings.limits)


@router.post("/rating-sheets/{sheet_id}/confirm")
def confirm_rating_sheet(
    sheet_id: int, body: SheetChoices, caller: SignedIn, db: Db, settings: Config
) -> ImportedSheet:
    """Import all of the sheet, or none of it."""
    return sheets.confirm(db, caller, sheet_id=sheet_id, options=body.options(), limits=settings.limits)


@router.delete("/rating-sheets/{sheet_id}", status_code=204)
def undo_rating_sheet(sheet_id: int, caller: SignedIn, db: Db) -> None:
    """Undo the import. Any ratings that it replaced count again."""
    sheets.undo(db, caller, sheet_id=sheet_id)
