"""What stands on a dashboard: charts, verdicts and notes, in order."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, row_for
from agentgauge.charts import frozen
from agentgauge.charts.frozen import Picture
from agentgauge.errors import BadInput, Forbidden, NotFound, TooLarge
from agentgauge.features.dashboards.boards import board_for, record
from agentgauge.features.dashboards.subjects import PinSubject
from agentgauge.features.matches.leagues import withheld_leagues
from agentgauge.features.ratings.blindness import WITHHELD, unseen_rubrics
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.features.verdicts.verdicts import VerdictQuestion
from agentgauge.store.database import Database
from agentgauge.store.lengths import LONGEST_NAME, check_revision, checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import DashboardRow, PinRow
from agentgauge.store.tables.dashboards import Kind as Kind
from agentgauge.store.tables.dashboards import Width as Width
from agentgauge.wording import quoted

MOST_PINS = 50
LONGEST_NOTE = 10_000
ALL_PINS = Window(limit=MOST_PINS)


@dataclass(frozen=True, slots=True)
class StoredPin:
    """A pin as it is stored. A note has no `subject`, and a live pin has no `frozen_at`.

    A pin that an earlier release stored is not `resolved` until its view has filled in its defaults.
    """

    id: int
    project_id: int
    dashboard_id: int
    kind: Kind
    title: str
    note: str
    width: Width
    subject: PinSubject | None
    resolved: bool
    default_title: bool
    frozen_at: datetime | None
    revision: int


@dataclass(frozen=True, slots=True)
class NewPin:
    """A pin to add. With a `picture` it is a frozen chart, which `uses_ratings` may keep from blind raters.

    With a saved verdict's id, or a question whose answer is to be saved, it is a frozen verdict.
    """

    kind: Kind
    title: str = ""
    note: str = ""
    width: Width = "full"
    subject: PinSubject | None = None
    uses_ratings: bool = True
    default_title: bool = False
    picture: Picture | None = None
    verdict: int | VerdictQuestion | None = None

    def __post_init__(self) -> None:
        _check_words(self.kind, self.title, self.note)


def add(db: Database, caller: Caller, *, dashboard_id: int, new: NewPin) -> StoredPin:
    """Add a pin at the end of a dashboard."""
    # A dashboard that would refuse the pin is found out first, so that no stray verdict is saved.
    with db.write() as session:
        board = board_for(session, caller, dashboard_id, "write")
        _with_room(session, board)
    row = prepare(db, caller, board.project_id, new)
    with db.write() as session:
        return insert(session, caller, board_for(session, caller, dashboard_id, "write"), row)


def prepare(db: Database, caller: Caller, project_id: int, new: NewPin) -> PinRow:
    """Do the slow part of pinning before the dashboard is locked: packing a chart, or saving a verdict."""
    row = PinRow(project_id=project_id, kind=new.kind, width=new.width, uses_ratings=new.uses_ratings)
    row.title, row.default_title, row.note = new.title.strip(), new.default_title, new.note.strip()
    if new.subject is not None:
        _set_subject(row, new.subject)
    if new.picture is not None:
        row.frozen_at, row.encoding, row.document = now(), frozen.ENCODING, frozen.pack(new.picture)
    if new.verdict is None:
        return row
    if isinstance(new.verdict, VerdictQuestion):
        saved = saved_verdicts.save(db, caller, project_id=project_id, question=new.verdict, title=row.title)
    else:
        saved = saved_verdicts.get(db, caller, verdict_id=new.verdict)
    if saved.project_id != project_id:
        raise NotFound(f"There is no saved verdict {saved.id}.")
    _set_subject(row, PinSubject("saved_verdict", {"verdict_id": {"saved_verdicts": saved.id}}))
    row.frozen_at = saved.created_at
    return row


def insert(session: Session, caller: Caller, board: DashboardRow, row: PinRow) -> StoredPin:
    row.dashboard_id = board.id
    _put_in_order(board, [*_with_room(session, board), row])
    session.add(row)
    record(session, caller, board, f"pinned {_named(row)}{', frozen,' if row.frozen_at else ''} to")
    session.flush()
    return _stored(row)


def list_pins(
    db: Database, caller: Caller, *, dashboard_id: int, window: Window = ALL_PINS, removed: bool = False
) -> Page[StoredPin]:
    """List the pins in their order. Of removed pins, the last one removed comes first."""
    gone = PinRow.deleted_at.is_not(None)
    query = select(PinRow).where(PinRow.dashboard_id == dashboard_id, gone if removed else ~gone)
    query = query.order_by(PinRow.deleted_at.desc() if removed else PinRow.position, PinRow.id)
    with db.read() as session:
        board_for(session, caller, dashboard_id, "read")
        return page_of(session, query, window, _stored)


def get(db: Database, caller: Caller, *, pin_id: int) -> StoredPin:
    """Get a pin, even one that was removed."""
    with db.read() as session:
        return _stored(row_for(session, caller, PinRow, pin_id, "read", "pin"))


def picture(db: Database, caller: Caller, *, pin_id: int) -> Picture:
    """Get what a frozen chart showed."""
    with db.read() as session:
        row = row_for(session, caller, PinRow, pin_id, "read", "pin")
        if _is_withheld(session, caller, row):
            raise Forbidden(WITHHELD)
        document = row.document
    if document is None:
        raise NotFound(f"Pin {pin_id} is not a frozen chart.")
    return frozen.unpack(document)


def is_withheld(db: Database, caller: Caller, *, pin_id: int) -> bool:
    """Whether the pin rests on ratings, and the caller is a rater who may not see them all yet."""
    with db.read() as session:
        return _is_withheld(session, caller, row_for(session, caller, PinRow, pin_id, "read", "pin"))


def change(
    db: Database,
    caller: Caller,
    *,
    pin_id: int,
    title: str | None = None,
    note: str | None = None,
    width: Width | None = None,
    revision: int | None = None,
) -> StoredPin:
    """Edit a pin. None leaves a part as it is. `revision` is the pin's."""
    with db.write() as session:
        board, row = _changing(session, caller, pin_id)
        check_revision(revision, row.revision, _named(row))
        given = {"title": title, "note": note, "width": width}
        changed = {
            part: value.strip()
            for part, value in given.items()
            if value is not None and value.strip() != getattr(row, part)
        }
        if changed:
            _check_words(row.kind, changed.get("title", row.title), changed.get("note", row.note))
            record(session, caller, board, f"changed the {' and '.join(changed)} of {_named(row)} on")
            for part, value in changed.items():
                setattr(row, part, value)
            row.default_title &= "title" not in changed
            row.revision += 1
        return _stored(row)


def move(db: Database, caller: Caller, *, pin_id: int, position: int, revision: int | None = None) -> None:
    """Move a pin to a position from 0, where past the end is last. `revision` is the dashboard's."""
    with db.write() as session:
        board, row = _changing(session, caller, pin_id)
        check_revision(revision, board.revision, "this dashboard")
        rows = _standing(session, board)
        place = min(max(position, 0), len(rows) - 1)
        if rows[place] is not row:
            rows.remove(row)
            rows.insert(place, row)
            _put_in_order(board, rows)
            record(session, caller, board, f"moved {_named(row)} to place {place + 1} on")


def remove(db: Database, caller: Caller, *, pin_id: int) -> None:
    with db.write() as session:
        board, row = _changing(session, caller, pin_id)
        row.deleted_at = now()
        _put_in_order(board, _standing(session, board))
        record(session, caller, board, f"removed {_named(row)} from")


def restore(db: Database, caller: Caller, *, pin_id: int) -> StoredPin:
    """Put a removed pin back where it stood."""
    with db.write() as session:
        row = row_for(session, caller, PinRow, pin_id, "write", "pin")
        board = board_for(session, caller, row.dashboard_id, "write")
        if row.deleted_at is not None:
            rows = _with_room(session, board)
            rows.insert(row.position, row)
            row.deleted_at = None
            _put_in_order(board, rows)
            record(session, caller, board, f"put {_named(row)} back on")
        return _stored(row)


def unresolved(db: Database) -> list[StoredPin]:
    """List every project's pins whose defaults are still to be filled in. This is for the server's own use."""
    with db.read() as session:
        return [_stored(row) for row in session.scalars(select(PinRow).where(~PinRow.resolved))]


def resolve(db: Database, *, pin_id: int, subject: PinSubject, default_title: bool) -> None:
    """Store the subject that the view of an unresolved pin has filled in. This is for the server's own use."""
    with db.write() as session:
        for row in session.scalars(select(PinRow).where(PinRow.id == pin_id, ~PinRow.resolved)).all():
            _set_subject(row, subject)
            row.default_title = default_title


def retitle(db: Database, *, pin_id: int, title: str) -> None:
    """Keep a default title in step with its chart's. This is for the server's own use."""
    with db.write() as session:
        session.execute(update(PinRow).filter_by(id=pin_id, default_title=True).values(title=title))


def _is_withheld(session: Session, caller: Caller, row: PinRow) -> bool:
    asker = session, caller, row.project_id
    return row.uses_ratings and bool(unseen_rubrics(*asker) or withheld_leagues(*asker))


def _set_subject(row: PinRow, subject: PinSubject) -> None:
    row.view, row.parameters, row.chart, row.resolved = subject.view, subject.parameters, subject.chart, True


def _check_words(kind: Kind, title: str, note: str) -> None:
    if kind != "note" or len(title) > LONGEST_NAME:
        checked_name(title, "The title", "title")
    if kind == "note" and not (title.strip() or note.strip()):
        raise BadInput("A note needs a title or some text.", field="note")
    if len(note) > LONGEST_NOTE:
        raise TooLarge(f"The note is over {LONGEST_NOTE:,} characters long. Split it in two.", field="note")


def _changing(session: Session, caller: Caller, pin_id: int) -> tuple[DashboardRow, PinRow]:
    row = row_for(session, caller, PinRow, pin_id, "write", "pin")
    board = board_for(session, caller, row.dashboard_id, "write")
    if row.deleted_at is not None:
        raise BadInput(f"Somebody has removed {_named(row)}. Put it back first.")
    return board, row


def _standing(session: Session, board: DashboardRow) -> list[PinRow]:
    query = select(PinRow).where(PinRow.dashboard_id == board.id, PinRow.deleted_at.is_(None))
    return list(session.scalars(query.order_by(PinRow.position)))


def _with_room(session: Session, board: DashboardRow) -> list[PinRow]:
    rows = _standing(session, board)
    if len(rows) >= MOST_PINS:
        raise BadInput(f"{quoted(board.name)} is full, with {MOST_PINS} pins. Remove one, or start another.")
    return rows


def _put_in_order(board: DashboardRow, rows: list[PinRow]) -> None:
    for position, row in enumerate(rows):
        row.position = position
    board.revision += 1


def _named(row: PinRow) -> str:
    """Name a pin for the activity log. A note's text is never used, since the log outlasts a purge."""
    return quoted(row.title, 50) if row.title else "a note"


def _stored(row: PinRow) -> StoredPin:
    return StoredPin(
        row.id,
        row.project_id,
        row.dashboard_id,
        row.kind,
        row.title,
        row.note,
        row.width,
        None if row.view is None else PinSubject(row.view, row.parameters or {}, row.chart),
        row.resolved,
        row.default_title,
        row.frozen_at,
        row.revision,
    )
