"""Rating sheets: uploaded, previewed, imported in one piece, and undone."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from sqlalchemy import delete, select

from agentgauge.errors import BadInput, Conflict, Forbidden, Refusal
from agentgauge.formats.base import InputFile, ReadOptions
from agentgauge.formats.ratings.plan import SheetColumn, SheetOptions, SheetPlan, best_fitting, plan_sheet
from agentgauge.formats.ratings.table import Sheet, read_sheet
from agentgauge.rating.checks import NAME_LENGTH, check_text
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.summary import Summary, summarise
from agentgauge.records.limits import Limits
from agentgauge.services import activity
from agentgauge.services.access import Caller, project_for, row_for
from agentgauge.services.checks import checked_name
from agentgauge.services.paging import Page, Window, page_of
from agentgauge.services.ratings import merging, raters, rubrics
from agentgauge.services.ratings.blindness import is_blind
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import RatingSheetRow
from agentgauge.store.variants import hide_empty
from agentgauge.wording import quoted

WAIT_FOR_CONFIRMATION = timedelta(days=1)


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
    summary: Summary | None
    warnings: tuple[str, ...]
    problem: str | None


@dataclass(frozen=True, slots=True)
class ImportedSheet:
    """`ratings` is 0 where the project had all of them already."""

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
    warnings, summary = list(sheet.file.warnings), None
    if plan.rubric and not plan.problem:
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
            warnings += merging.new_variants(session, stored.project_id, plan)
            warnings += merging.overlap(session, stored.project_id, plan)[1]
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
        adds_nothing, warnings = merging.overlap(session, row.project_id, plan)
        if adds_nothing:
            session.delete(row)
            return ImportedSheet(plan.rubric.key, 0, (*sheet.file.warnings, *warnings))
        if plan.new_rubric:
            lineage = rubrics.add(session, caller, row.project_id, plan.rubric)
        else:
            lineage = rubrics.in_use(session, row.project_id, plan.rubric.key)
        if lineage.newest.rubric != plan.rubric:
            raise Conflict("Somebody changed the rubric just now. Look at the preview again.")
        merging.store(session, row, lineage, plan.ratings)
        activity.note(session, caller, row.project_id, f"imported the rating sheet {quoted(row.name)}")
        return ImportedSheet(plan.rubric.key, row.ratings, (*sheet.file.warnings, *warnings))


def list_sheets(db: Database, caller: Caller, *, project_id: int, window: Window) -> Page[StoredSheet]:
    """Newest first."""
    query = select(RatingSheetRow).filter_by(project_id=project_id).order_by(RatingSheetRow.id.desc())
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query, window, _view)


def undo(db: Database, caller: Caller, *, sheet_id: int) -> None:
    """Remove a sheet's ratings, and the raters and variants that only it brought. It can be imported again."""
    with db.write() as session:
        row = row_for(session, caller, RatingSheetRow, sheet_id, "write", "sheet")
        session.delete(row)
        session.flush()
        raters.delete_unused(session, row.project_id)
        hide_empty(session, row.made_variant_ids)
        activity.note(session, caller, row.project_id, f"removed the rating sheet {quoted(row.name)}")


def _plan(
    db: Database, caller: Caller, sheet_id: int, options: SheetOptions, limits: Limits
) -> tuple[StoredSheet, Sheet, SheetPlan]:
    with db.read() as session:
        row = _waiting(row_for(session, caller, RatingSheetRow, sheet_id, "read", "sheet"))
        if is_blind(session, caller, row.project_id):
            raise Forbidden("A sheet holds other people's ratings, which a rater sees only after rating.")
        if options.rubric and options.new_rubric:
            raise BadInput("Give either a rubric or the name of a new one, not both.", field="new_rubric")
        check_text(options.variant or "", "The variant's name", "variant", NAME_LENGTH)
        sheet = _read(row, row.content or b"", limits, options.variant)
        if options.rubric:
            rubric: Rubric | None = rubrics.lineage_of(session, row.project_id, options.rubric).newest.rubric
        else:
            known = [stored.rubric for stored in rubrics.newest_of_each(session, row.project_id)]
            rubric = None if options.new_rubric is not None else best_fitting(sheet, known)
        plan = merging.with_known_variants(session, row.project_id, plan_sheet(sheet, rubric, options))
        plan = merging.with_known_raters(session, row.project_id, sheet, plan)
        if plan.new_rubric and plan.rubric and not plan.problem:
            try:
                rubrics.check_key_is_free(session, row.project_id, plan.rubric.key)
            except Refusal as taken:
                plan = replace(plan, ratings=(), problem=BadInput(taken.message, field="new_rubric"))
        return _view(row), sheet, plan


def _waiting(row: RatingSheetRow) -> RatingSheetRow:
    if row.imported_at is not None:
        raise Conflict(f"{quoted(row.name)} has been imported already.")
    return row


def _read(row: RatingSheetRow, content: bytes, limits: Limits, variant: str | None) -> Sheet:
    options = ReadOptions(
        encoding=row.text_encoding, sheet=row.worksheet, variant=variant and variant.strip()
    )
    # A workbook's reader may still hold the file, which Windows then refuses to delete.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "sheet")
        path.write_bytes(content)
        return read_sheet(
            InputFile(path, row.name, PureWindowsPath(row.name).stem, options=options, limits=limits)
        )


def _view(row: RatingSheetRow) -> StoredSheet:
    return StoredSheet(row.id, row.project_id, row.name, row.ratings, row.imported_at)
