"""Rating sheets: uploaded, previewed, imported in one piece, and undone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from sqlalchemy import delete, exists, insert, select
from sqlalchemy.orm import Session

from agentgauge.errors import BadInput, Conflict, Forbidden, Refusal
from agentgauge.formats.base import InputFile, ReadOptions
from agentgauge.formats.ratings.plan import SheetColumn, SheetOptions, SheetPlan, best_fitting, plan_sheet
from agentgauge.formats.ratings.sheets import Sheet, read_sheet
from agentgauge.rating.answers import Rating
from agentgauge.rating.checks import NAME_LENGTH, check_text
from agentgauge.rating.rubric import Rubric
from agentgauge.rating.summary import Summary, summarise
from agentgauge.records.limits import Limits
from agentgauge.services import activity, variants
from agentgauge.services.access import Caller, project_for, row_for
from agentgauge.services.checks import checked_name
from agentgauge.services.paging import Page, Window, page_of
from agentgauge.services.ratings import rubrics
from agentgauge.services.ratings.blindness import is_blind
from agentgauge.services.ratings.stored import encode, load
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.ratings import InvitationRow, RaterRow, RatingRow, RatingSheetRow
from agentgauge.store.variants import hide_empty
from agentgauge.wording import count, listing, nearest, quoted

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
        with db.read() as session:
            warnings += _new_variants(session, stored.project_id, plan)
            warnings += _overlap(session, stored.project_id, plan)[1]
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
        adds_nothing, warnings = _overlap(session, row.project_id, plan)
        if adds_nothing:
            session.delete(row)
            return ImportedSheet(plan.rubric.key, 0, tuple(warnings))
        if plan.new_rubric:
            lineage = rubrics.add(session, caller, row.project_id, plan.rubric)
        else:
            lineage = rubrics.in_use(session, row.project_id, plan.rubric.key)
        if lineage.newest.rubric != plan.rubric:
            raise Conflict("Somebody changed the rubric just now. Look at the preview again.")
        _store(session, row, lineage, plan.ratings)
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
        unused = (~exists().where(table.rater_id == RaterRow.id) for table in (RatingRow, InvitationRow))
        session.execute(delete(RaterRow).where(RaterRow.project_id == row.project_id, *unused))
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
        plan = plan_sheet(sheet, rubric, options)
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


def _rater_ids(session: Session, project_id: int) -> dict[str, int]:
    query = select(RaterRow.key, RaterRow.id).filter_by(project_id=project_id, deleted_at=None)
    return dict(session.execute(query).all())


def _overlap(session: Session, project_id: int, plan: SheetPlan) -> tuple[bool, list[str]]:
    """Whether the project has all these ratings already, and what to say of those that it has."""
    if plan.new_rubric or plan.rubric is None:
        return False, []
    ids = _rater_ids(session, project_id)
    lineage = rubrics.lineage_of(session, project_id, plan.rubric.key)
    stored = {(r.rater_id, r.variant, r.character, r.run): r for r in load(session, lineage)}
    sought = ((r, (ids.get(r.rater.key, 0), r.variant, r.character, r.run)) for r in plan.ratings)
    alike = Counter(_is_alike(rating, stored[key]) for rating, key in sought if key in stored)
    gone = select(RaterRow.key).where(RaterRow.project_id == project_id, RaterRow.deleted_at.is_not(None))
    returning = {rating.rater.key for rating in plan.ratings} & set(session.scalars(gone)) - set(ids)
    warnings = (
        (alike[True], f"The project already has {alike[True]:,} of these ratings. They count once."),
        (alike[False], f"This replaces {count(alike[False], 'earlier rating')} by the same raters."),
        (len(returning), f"This brings back {count(len(returning), 'deleted rater')}."),
    )
    return alike[True] == len(plan.ratings), [warning for cases, warning in warnings if cases]


def _new_variants(session: Session, project_id: int, plan: SheetPlan) -> list[str]:
    """Ratings of a misspelt variant would never meet its runs."""
    known = [variant.name for variant in session.scalars(variants.shown(project_id))]
    new = [name for name in dict.fromkeys(rating.variant for rating in plan.ratings) if name not in known]
    if not (known and new):
        return []
    return [
        f"The project has no variant {listing(map(quoted, new), 4, 'or')}, so importing adds "
        f"{'it' if len(new) == 1 else 'them'}.{nearest(new[0], known)}"
    ]


def _is_alike(first: Rating, second: Rating) -> bool:
    same_answers = encode(first.answers.values(), 0) == encode(second.answers.values(), 0)
    return same_answers and first.player == second.player


def _store(
    session: Session, row: RatingSheetRow, lineage: rubrics.Lineage, ratings: Sequence[Rating]
) -> None:
    project_id = row.project_id
    before = {variant.id for variant in session.scalars(variants.shown(project_id))}
    names = dict.fromkeys(rating.variant for rating in ratings)
    variant_ids = {name: variants.ensure(session, project_id, name).id for name in names}
    known = _rater_ids(session, project_id)
    if strangers := {r.rater.key: r.rater.name for r in ratings if r.rater.key not in known}:
        people = [{"project_id": project_id, "key": key, "name": name} for key, name in strangers.items()]
        session.execute(insert(RaterRow), people)
    rater_ids = _rater_ids(session, project_id)
    row.made_variant_ids = [id_ for id_ in variant_ids.values() if id_ not in before]
    row.content, row.ratings, row.imported_at = None, len(ratings), now()
    shared = {"project_id": project_id, "rubric_id": lineage.id, "sheet_id": row.id, "submitted_at": now()}
    rows = [
        {
            **shared,
            "rater_id": rater_ids[rating.rater.key],
            "variant_id": variant_ids[rating.variant],
            "character": rating.character or "",
            "occasion": rating.run or "",
            "player": rating.player,
            "answers": encode(rating.answers.values(), lineage.newest.version),
        }
        for rating in ratings
    ]
    session.execute(insert(RatingRow), rows)


def _view(row: RatingSheetRow) -> StoredSheet:
    return StoredSheet(row.id, row.project_id, row.name, row.ratings, row.imported_at)
