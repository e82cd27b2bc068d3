"""Importing ratings from a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import require_in_project
from agentgauge.errors import BadInput
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.ratings import rubrics, sheets
from agentgauge.features.ratings.pages.rubric_fields import Fields, scale_fields, typed_scale
from agentgauge.formats.ratings.exports import is_bookkeeping
from agentgauge.formats.ratings.own_rubric import QUESTIONS
from agentgauge.formats.ratings.plan import ANSWERS_SHOWN, SheetColumn, SheetOptions
from agentgauge.formats.ratings.scales import USUAL_ENDS, numbered, scale_between
from agentgauge.rating.checks import FEWEST_LEVELS
from agentgauge.rating.library import BUILT_IN
from agentgauge.rating.rubric import Scale
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import count, quoted

router = APIRouter(prefix="/projects/{project_id}/ratings/sheets")

_NO_RATING = "none"
_FEWEST_FOLDED = 3


@dataclass(frozen=True, slots=True)
class ScaleQuestion:
    """What the preview asks once of the columns, by index, whose answers suggest the same scale."""

    columns: dict[int, str]
    span: tuple[float, float]
    choices: list[str]
    chosen: str | None


@router.get("")
def sheets_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    page = sheets.list_sheets(db, caller, project_id=project.id, window=window)
    return render(request, "ratings/sheets.html", project=project, sheets=page)


@router.post("")
def upload_sheet(
    project: CurrentProject, form: Submitted, caller: SignedIn, db: Db, settings: Config
) -> Response:
    form.shown_by(lambda: sheets_page(form.request, project, Window(), caller, db))
    if len(files := form.files("file")) != 1:
        raise BadInput("Choose one file.", field="file")
    sheet = sheets.upload(
        db,
        caller,
        project_id=project.id,
        name=files[0].filename or "",
        content=files[0].file.read(),
        limits=settings.limits,
        encoding=form.text("encoding") or None,
        worksheet=form.text("worksheet") or None,
    )
    return redirect(f"/projects/{project.id}/ratings/sheets/{sheet.id}")


@router.get("/{sheet_id}")
def preview_page(
    request: Request,
    project: CurrentProject,
    sheet_id: int,
    caller: SignedIn,
    db: Db,
    settings: Config,
    rubric: str | None = None,
) -> Response:
    """Show how a sheet would be read. An empty `rubric` asks for a new one."""
    require_in_project(db, caller, project_id=project.id, noun="sheet", row_id=sheet_id)
    options = SheetOptions(rubric=rubric or None, new_rubric="" if rubric == "" else None)
    return _preview(request, project, sheet_id, options, caller, db, settings)


@router.post("/{sheet_id}")
def preview_or_import(
    project: CurrentProject, sheet_id: int, form: Submitted, caller: SignedIn, db: Db, settings: Config
) -> Response:
    require_in_project(db, caller, project_id=project.id, noun="sheet", row_id=sheet_id)
    rubric, request = form.text("rubric"), form.request
    form.shown_by(lambda: preview_page(request, project, sheet_id, caller, db, settings, rubric))
    options = _typed_options(form)
    if "confirm" not in form:
        return _preview(request, project, sheet_id, options, caller, db, settings)
    form.shown_by(lambda: _preview(request, project, sheet_id, options, caller, db, settings))
    done = sheets.confirm(db, caller, sheet_id=sheet_id, options=options, limits=settings.limits)
    notice = f"Imported {count(done.ratings, 'rating')}." if done.ratings else "The sheet holds nothing new."
    return redirect(url(f"/projects/{project.id}/ratings", rubric=done.rubric), notice)


@router.post("/{sheet_id}/undo")
def undo_sheet(project: CurrentProject, sheet_id: int, caller: SignedIn, db: Db) -> Response:
    require_in_project(db, caller, project_id=project.id, noun="sheet", row_id=sheet_id)
    sheets.undo(db, caller, sheet_id=sheet_id)
    return redirect(
        f"/projects/{project.id}/ratings/sheets", "The sheet is gone, with any ratings that it brought."
    )


def _preview(
    request: Request,
    project: CurrentProject,
    sheet_id: int,
    options: SheetOptions,
    caller: SignedIn,
    db: Db,
    settings: Config,
) -> Response:
    preview = sheets.preview(db, caller, sheet_id=sheet_id, options=options, limits=settings.limits)
    columns = dict(enumerate(preview.columns))
    folded = [
        n for n, it in columns.items() if it.role == "ignore" and (is_bookkeeping(it.name) or not it.answers)
    ]
    folded = folded if _FEWEST_FOLDED <= len(folded) < len(columns) else []
    return render(
        request,
        "ratings/preview.html",
        project=project,
        preview=preview,
        variant=options.variant or "",
        scale_questions=_scale_questions(preview.columns),
        shown_columns=sorted(columns.keys() - folded, key=lambda n: (not columns[n].suspect, n)),
        folded_columns=folded,
        may_grow=preview.rubric is not None and preview.rubric.key not in BUILT_IN,
        no_rating=_NO_RATING,
        scales=[_scale_fields(column) for column in preview.columns],
        rubrics=rubrics.list_rubrics(db, caller, project_id=project.id),
    )


def _scale_questions(columns: Sequence[SheetColumn]) -> list[ScaleQuestion]:
    alike: dict[tuple[range, str | None], dict[int, SheetColumn]] = defaultdict(dict)
    for index, column in enumerate(columns):
        if column.guess and column.role in QUESTIONS:
            alike[column.guess.levels, _given_ends(column)][index] = column
    questions = []
    for (guess, chosen), own in alike.items():
        numbers = [number for column in own.values() for number in column.span or ()]
        least, most = min(numbers), max(numbers)
        ends = dict.fromkeys([(guess[0], guess[-1]), *USUAL_ENDS, (1, 4), (1, 6), (0, 6), (1, 9)])
        holding = sorted(
            ((a, b) for a, b in ends if (a >= 0 or least < 0) and a <= least and most <= b),
            key=lambda it: (it[1], -it[0]),
        )
        choices = list(dict.fromkeys(filter(None, [*(f"{a} to {b}" for a, b in holding), chosen])))
        questions.append(ScaleQuestion({n: it.name for n, it in own.items()}, (least, most), choices, chosen))
    return questions


def _given_ends(column: SheetColumn) -> str | None:
    scale = column.scale
    return f"{scale.lowest} to {scale.highest}" if scale and column.scale_from == "given" else None


def _scale_fields(column: SheetColumn) -> Fields:
    """Fill in a column's scale fields. A guess is not filled in, since it would then pass for the user's word.

    Where there is no scale at all, the column's own answers are a start: they only need ordering.
    """
    if column.scale is None and FEWEST_LEVELS <= len(column.answers) < ANSWERS_SHOWN:
        return scale_fields(Scale(labels=column.answers)) | {"scale.levels": ""}
    scale = column.scale
    if (
        scale
        and column.guess
        and (column.scale_from == "guess" or scale == numbered(scale.lowest, scale.highest))
    ):
        return scale_fields(scale) | {"scale.levels": ""}
    return scale_fields(scale)


def _typed_options(form: Form) -> SheetOptions:
    roles, scales = {}, {}
    for index, name in enumerate(form.texts("column")):
        path = f"columns.{index}"
        field = form.text(f"{path}.asked_in")
        ends = form.text(field) if field else ""
        roles[name] = "ignore" if ends == _NO_RATING else form.text(f"{path}.role")
        if roles[name] in QUESTIONS:
            scales[name] = typed_scale(form, f"{path}.scale", f"The column {quoted(name)}")
            if scales[name] is None and (found := re.fullmatch(r"(-?\d{1,3}) to (-?\d{1,3})", ends)):
                scales[name] = scale_between(int(found[1]), int(found[2]), name, field)
    return SheetOptions(
        rubric=form.text("rubric") or None,
        new_rubric=None if form.text("rubric") else form.text("new_rubric"),
        columns=roles,
        scales={name: scale for name, scale in scales.items() if scale},
        variant=form.text("variant") or None,
        players=form.text("raters") == "players",
    )
