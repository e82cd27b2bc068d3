"""What stands on a dashboard: charts, verdicts and notes, in order."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, row_for
from agentgauge.charts import frozen
from agentgauge.charts.frozen import Picture
from agentgauge.errors import BadInput, Forbidden, NotFound, TooLarge
from agentgauge.features.dashboards.boards import board_for, record
from agentgauge.features.ratings.blindness import WITHHELD, unseen_rubrics
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.features.verdicts.verdicts import Question
from agentgauge.store.checks import LONGEST_NAME, check_revision, checked_name
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import DashboardRow, PinRow
from agentgauge.store.tables.dashboards import Kind as Kind
from agentgauge.store.tables.dashboards import Width as Width
from agentgauge.wording import quoted

MOST_PINS = 50
LONGEST_NOTE = 10_000
ALL_PINS = Window(limit=MOST_PINS)

# The pages whose charts never rest on ratings.
_WITHOUT_RATINGS = ("metrics", "journals", "sweeps")


@dataclass(frozen=True, slots=True)
class Pin:
    """`address` is the page that it comes from, and `chart` its id there. A live pin has no `frozen_at`."""

    id: int
    dashboard_id: int
    kind: Kind
    title: str
    note: str
    width: Width
    address: str | None
    chart: str | None
    frozen_at: datetime | None
    revision: int


@dataclass(frozen=True, slots=True)
class NewPin:
    """`page` follows the project's own address, as in `history?node=Speed`.

    With a `picture` it is a frozen chart. With a saved verdict's id, or a question whose answer is to be
    saved, it is a frozen verdict.
    """

    kind: Kind
    title: str = ""
    note: str = ""
    width: Width = "full"
    page: str | None = None
    chart: str | None = None
    picture: Picture | None = None
    verdict: int | Question | None = None

    def __post_init__(self) -> None:
        _check_words(self.kind, self.title, self.note)


def add(db: Database, caller: Caller, *, dashboard_id: int, new: NewPin) -> Pin:
    """Put it last."""
    # A dashboard that would refuse the pin is found out first, so that no stray verdict is saved.
    with db.write() as session:
        board = board_for(session, caller, dashboard_id, "write")
        _with_room(session, board)
    row = prepare(db, caller, board.project_id, new)
    with db.write() as session:
        return insert(session, caller, board_for(session, caller, dashboard_id, "write"), row)


def prepare(db: Database, caller: Caller, project_id: int, new: NewPin) -> PinRow:
    """The slow part of pinning, done before the dashboard is locked: packing a chart, or saving a verdict."""
    row = PinRow(project_id=project_id, kind=new.kind, width=new.width, page=new.page, chart=new.chart)
    row.title, row.note = new.title.strip(), new.note.strip()
    if new.picture is not None:
        row.frozen_at, row.encoding, row.document = now(), frozen.ENCODING, frozen.pack(new.picture)
    if new.verdict is None:
        return row
    if isinstance(new.verdict, Question):
        saved = saved_verdicts.save(db, caller, project_id=project_id, question=new.verdict, title=row.title)
    else:
        saved = saved_verdicts.get(db, caller, verdict_id=new.verdict)
    if saved.project_id != project_id:
        raise NotFound(f"There is no saved verdict {saved.id}.")
    row.page, row.saved_verdict_id, row.frozen_at = None, saved.id, saved.created_at
    return row


def insert(session: Session, caller: Caller, board: DashboardRow, row: PinRow) -> Pin:
    row.dashboard_id = board.id
    _put_in_order(board, [*_with_room(session, board), row])
    session.add(row)
    record(session, caller, board, f"pinned {_named(row)}{', frozen,' if row.frozen_at else ''} to")
    session.flush()
    return _view(row)


def list_pins(
    db: Database, caller: Caller, *, dashboard_id: int, window: Window = ALL_PINS, removed: bool = False
) -> Page[Pin]:
    """In their order. Of removed pins, the last one removed comes first."""
    gone = PinRow.deleted_at.is_not(None)
    query = select(PinRow).where(PinRow.dashboard_id == dashboard_id, gone if removed else ~gone)
    query = query.order_by(PinRow.deleted_at.desc() if removed else PinRow.position, PinRow.id)
    with db.read() as session:
        board_for(session, caller, dashboard_id, "read")
        return page_of(session, query, window, _view)


def get(db: Database, caller: Caller, *, pin_id: int) -> Pin:
    """Also one that was removed."""
    with db.read() as session:
        return _view(row_for(session, caller, PinRow, pin_id, "read", "pin"))


def picture(db: Database, caller: Caller, *, pin_id: int) -> Picture:
    """What a frozen chart showed."""
    with db.read() as session:
        row = row_for(session, caller, PinRow, pin_id, "read", "pin")
        if not (row.page or "").startswith(_WITHOUT_RATINGS) and unseen_rubrics(
            session, caller, row.project_id
        ):
            raise Forbidden(WITHHELD)
        document = row.document
    if document is None:
        raise NotFound(f"Pin {pin_id} is not a frozen chart.")
    return frozen.unpack(document)


def change(
    db: Database,
    caller: Caller,
    *,
    pin_id: int,
    title: str | None = None,
    note: str | None = None,
    width: Width | None = None,
    revision: int | None = None,
) -> Pin:
    """None leaves a part as it is. `revision` is the pin's."""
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
            row.revision += 1
        return _view(row)


def move(db: Database, caller: Caller, *, pin_id: int, position: int, revision: int | None = None) -> None:
    """`position` counts from 0, and past the end is last. `revision` is the dashboard's."""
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


def restore(db: Database, caller: Caller, *, pin_id: int) -> Pin:
    """Put it back where it stood."""
    with db.write() as session:
        row = row_for(session, caller, PinRow, pin_id, "write", "pin")
        board = board_for(session, caller, row.dashboard_id, "write")
        if row.deleted_at is not None:
            rows = _with_room(session, board)
            rows.insert(row.position, row)
            row.deleted_at = None
            _put_in_order(board, rows)
            record(session, caller, board, f"put {_named(row)} back on")
        return _view(row)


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
    """Never by a note's text, since the lists of changes outlast a purge."""
    return quoted(row.title, 50) if row.title else "a note"


def _view(row: PinRow) -> Pin:
    page = row.page if row.saved_verdict_id is None else f"verdicts/{row.saved_verdict_id}"
    address = None
    if page is not None:
        address = f"/projects/{row.project_id}{'/' if page.partition('?')[0] else ''}{page}"
    return Pin(
        row.id,
        row.dashboard_id,
        row.kind,
        row.title,
        row.note,
        row.width,
        address,
        row.chart,
        row.frozen_at,
        row.revision,
    )
