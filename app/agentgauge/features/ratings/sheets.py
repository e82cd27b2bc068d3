"""Rating sheets: uploaded, previewed, imported in one piece, and undone."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import BadInput, Conflict, Forbidden, Refusal
from agentgauge.features.ratings import changed_questions, raters, rubrics, sheet_merging
from agentgauge.features.ratings.blindness import is_blind
from agentgauge.features.runs import variants
from agentgauge.formats.base import InputFile, ReadOptions
from agentgauge.formats.ratings.own_rubric import QUESTIONS
from agentgauge.formats.ratings.plan import SheetColumn, SheetOptions, SheetPlan, best_fitting, plan_sheet
from agentgauge.formats.ratings.table import RatingSheet, read_sheet
from agentgauge.formats.ratings.wide import by_variant
from agentgauge.formats.tables.workbook import OTHER_SHEETS
from agentgauge.rating.checks import NAME_LENGTH, check_text
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.summary import RatingSummary, summarise
from agentgauge.records.limits import Limits
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import RatingSheetRow
from agentgauge.store.variants import hide_empty
from agentgauge.wording import listing, quoted

WAIT_FOR_CONFIRMATION = timedelta(days=1)

_FEW_ANSWERS = 20
_OTHER_TABS = (
    "To import another, upload the file again and name it under Worksheet. "
    "If each is about one variant, put its rows in that variant."
)


@dataclass(frozen=True, slots=True)
class StoredSheet:
    id: int
    project_id: int
    name: str
    ratings: int
    imported_at: datetime | None


@dataclass(frozen=True, slots=True)
class SheetPreview:
    """What importing would bring. With a `problem` it would be refused, and there is no `summary`."""

    sheet: StoredSheet
    rubric: Rubric | None
    new_rubric: str | None
    columns: tuple[SheetColumn, ...]
    players: bool
    ratings: int
    raters: int
    summary: RatingSummary | None
    warnings: tuple[str, ...]
    problem: str | None


@dataclass(frozen=True, slots=True)
class ImportedSheet:
    """The outcome of importing a sheet. `ratings` is 0 where the project had all of them already."""

    rubric: str
    ratings: int
    warnings: tuple[str, ...]


def upload(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    name: str,
    content: bytes,
    limits: Limits,
    encoding: str | None = None,
    worksheet: str | None = None,
) -> StoredSheet:
    """Keep a table until it is imported. No rating is stored yet."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        stale = RatingSheetRow.created_at < now() - WAIT_FOR_CONFIRMATION
        session.execute(delete(RatingSheetRow).where(stale, RatingSheetRow.imported_at.is_(None)))
    name = checked_name(PureWindowsPath(name).name, "The file's name", "file")
    row = RatingSheetRow(
        project_id=project_id, name=name, content=content, text_encoding=encoding, worksheet=worksheet
    )
    _read(row, content, limits, None)
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        session.add(row)
        session.flush()
        return _view(row)


def preview(
    db: Database, caller: Caller, *, sheet_id: int, options: SheetOptions, limits: Limits
) -> SheetPreview:
    stored, sheet, plan = _plan(db, caller, sheet_id, options, limits)
    warnings, summary = _warnings(sheet), None
    if plan.rubric and not plan.problem:
        warnings = _thin_scales(sheet, plan) + warnings
        summary = summarise(plan.rubric, plan.ratings, list(dict.fromkeys(r.variant for r in plan.ratings)))
        if plan.new_rubric and not any(criterion.reverse for criterion in plan.rubric.criteria):
            warnings.append(
                "No question is reversed, so a higher answer counts as better in every one of them."
            )
        if plan.new_rubric and min(plan.rubric.weights.values()) < 1:
            warnings.append(
                "Questions on a much longer scale get less weight, so as not to outvote the others."
            )
        with db.read() as session:
            warnings += sheet_merging.new_variants(session, stored.project_id, plan)
            warnings += sheet_merging.overlap(session, stored.project_id, plan)[1]
            warnings += raters.namesake_warnings(
                session, stored.project_id, {r.rater.key for r in plan.ratings}
            )
    return SheetPreview(
        sheet=stored,
        rubric=plan.rubric,
        new_rubric=plan.new_rubric,
        columns=plan.columns,
        players=plan.players,
        ratings=len(plan.ratings),
        raters=len({rating.rater.key for rating in plan.ratings}),
        summary=summary,
        warnings=tuple(warnings),
        problem=plan.problem.message if plan.problem else None,
    )


def confirm(
    db: Database, caller: Caller, *, sheet_id: int, options: SheetOptions, limits: Limits
) -> ImportedSheet:
    _, sheet, plan = _plan(db, caller, sheet_id, options, limits)
    if plan.problem or plan.rubric is None:
        raise plan.problem or BadInput("The sheet has no rubric.")
    with db.write() as session:
        row = _waiting(row_for(session, caller, RatingSheetRow, sheet_id, "write", "sheet"))
        adds_nothing, warnings = sheet_merging.overlap(session, row.project_id, plan)
        if adds_nothing:
            session.delete(row)
            return ImportedSheet(plan.rubric.key, 0, (*_warnings(sheet), *warnings))
        if plan.new_rubric:
            lineage = rubrics.add(session, caller, row.project_id, plan.rubric)
        else:
            lineage = rubrics.in_use(session, row.project_id, plan.rubric.key)
        if lineage.newest.rubric != (plan.extends or plan.rubric):
            raise Conflict("Somebody changed the rubric just now. Look at the preview again.")
        if plan.extends:
            rubrics.revise(session, caller, lineage, plan.rubric, None)
            lineage = rubrics.in_use(session, row.project_id, plan.rubric.key)
        sheet_merging.store(session, row, lineage, plan.ratings)
        activity.note(session, caller, row.project_id, f"imported the rating sheet {quoted(row.name)}")
        return ImportedSheet(plan.rubric.key, row.ratings, (*_warnings(sheet), *warnings))


def list_sheets(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[StoredSheet]:
    """List a project's sheets, newest first."""
    query = select(RatingSheetRow).filter_by(project_id=project_id).order_by(RatingSheetRow.id.desc())
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query, window, _view)


def undo(db: Database, caller: Caller, *, sheet_id: int) -> None:
    """Remove a sheet's ratings, and the raters, variants and questions that only it brought."""
    with db.write() as session:
        row = row_for(session, caller, RatingSheetRow, sheet_id, "write", "sheet")
        rubric_id = changed_questions.rubric_of(session, row)
        session.delete(row)
        session.flush()
        if rubric_id:
            changed_questions.remove_added(session, caller, row, rubric_id)
        raters.delete_unused(session, row.project_id)
        hide_empty(session, row.made_variant_ids)
        activity.note(session, caller, row.project_id, f"removed the rating sheet {quoted(row.name)}")


def _plan(
    db: Database, caller: Caller, sheet_id: int, options: SheetOptions, limits: Limits
) -> tuple[StoredSheet, RatingSheet, SheetPlan]:
    with db.read() as session:
        row = _waiting(row_for(session, caller, RatingSheetRow, sheet_id, "read", "sheet"))
        if is_blind(session, caller, row.project_id):
            raise Forbidden("A sheet holds other people's ratings, which a rater sees only after rating.")
        if options.rubric and options.new_rubric:
            raise BadInput("Give either a rubric or the name of a new one, not both.", field="new_rubric")
        check_text(options.variant or "", "The variant's name", "variant", NAME_LENGTH)
        sheet = _read(row, row.content or b"", limits, options.variant)
        known = [stored.rubric for stored in rubrics.newest_of_each(session, row.project_id)]
        sheet = by_variant(
            sheet,
            variants.names_in(session, row.project_id),
            {*options.columns, *(name for it in known for c in it.scored for name in (c.title, c.key))},
        )
        if options.rubric:
            rubric: Rubric | None = rubrics.lineage_of(session, row.project_id, options.rubric).newest.rubric
        else:
            rubric = None if options.new_rubric is not None else best_fitting(sheet, known)
        before = len(sheet.file.warnings)
        plan = _merged(session, row.project_id, sheet, rubric, options)
        options = changed_questions.with_changes(session, row.project_id, sheet, plan, options)
        if options.presumed:
            del sheet.file.warnings[before:]
            plan = _merged(session, row.project_id, sheet, rubric, options)
        _warn_of_changes(sheet, plan, options)
        if plan.new_rubric and plan.rubric and not plan.problem:
            try:
                rubrics.check_key_is_free(session, row.project_id, plan.rubric.key)
            except Refusal as taken:
                plan = replace(plan, ratings=(), problem=BadInput.of(taken.diagnostic, field="new_rubric"))
        return _view(row), sheet, plan


def _merged(
    session: Session, project_id: int, sheet: RatingSheet, rubric: Rubric | None, options: SheetOptions
) -> SheetPlan:
    versions = rubrics.lineage_of(session, project_id, rubric.key).versions if rubric else ()
    plan = plan_sheet(sheet, rubric, options, {c.key for past in versions for c in past.rubric.criteria})
    plan = sheet_merging.with_known_variants(session, project_id, plan)
    return sheet_merging.with_known_raters(session, project_id, sheet, plan)


def _warn_of_changes(sheet: RatingSheet, plan: SheetPlan, options: SheetOptions) -> None:
    for column, role in options.presumed.items():
        if plan.rubric and role.startswith("answer:"):
            title = quoted(plan.rubric.criterion(role.removeprefix("answer:")).title, 60)
            cause = f"{quoted(column, 60)} has the earlier answers to {title}, so it counts as that question."
            sheet.file.warn("reworded_question", cause)
    if plan.extends and plan.rubric:
        titles = (quoted(c.title, 60) for c in plan.rubric.criteria[len(plan.extends.criteria) :])
        cause = f"importing adds {listing(titles, most=5)} to the rubric {quoted(plan.rubric.name)}."
        sheet.file.warn("new_questions", cause)


def _warnings(sheet: RatingSheet) -> list[str]:
    """The reader's warnings, worded for the form that uploads a sheet."""
    own = (replace(it, hint=_OTHER_TABS) if it.code == OTHER_SHEETS else it for it in sheet.file.warnings)
    return [warning.sentence({"--encoding": "“Text encoding”"}) for warning in own]


def _thin_scales(sheet: RatingSheet, plan: SheetPlan) -> list[str]:
    """Warn of scales that rest on few answers. A few answers from 1 to 5 may come from a scale of 1 to 7."""
    thin = [
        f"{quoted(column.name, 60)} ({column.scale.lowest} to {column.scale.highest})"
        for column in plan.columns
        if column.role in QUESTIONS and column.scale and column.scale_from == "answers"
        if sum(map(bool, sheet.columns[column.name])) < _FEW_ANSWERS
    ]
    return [f"Only a few answers show the scale of {listing(thin, most=3)}. Check it."] if thin else []


def _waiting(row: RatingSheetRow) -> RatingSheetRow:
    if row.imported_at is not None:
        raise Conflict(f"{quoted(row.name)} has been imported already.")
    return row


def _read(row: RatingSheetRow, content: bytes, limits: Limits, variant: str | None) -> RatingSheet:
    options = ReadOptions(
        encoding=row.text_encoding, sheet=row.worksheet, variant=variant and variant.strip()
    )
    # A workbook's reader may still hold the file, which Windows then refuses to delete.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "sheet")
        path.write_bytes(content)
        label = PureWindowsPath(row.name).stem
        return read_sheet(InputFile(path, row.name, label, options=options, limits=limits))


def _view(row: RatingSheetRow) -> StoredSheet:
    return StoredSheet(row.id, row.project_id, row.name, row.ratings, row.imported_at)
