"""Variants: the builds or configurations that a project compares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy import DateTime, Row, Select, exists, select, type_coerce, update
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for, row_for
from agentgauge.errors import Conflict
from agentgauge.scoring.order.builds import BuildArrival, order_builds
from agentgauge.scoring.order.names import has_open_date
from agentgauge.store.database import Database, batches
from agentgauge.store.lengths import check_revision, checked_name
from agentgauge.store.nesting import HOLDS_NO_ATTEMPT
from agentgauge.store.paging import Page, Window, slice_of
from agentgauge.store.tables.imports import FormerNameRow
from agentgauge.store.tables.projects import NestingRow, RunRow, VariantRow
from agentgauge.store.tables.sweeps import AttachedCellRow
from agentgauge.wording import listing, quoted

Named = TypeVar("Named", bound=VariantRow | Row[*tuple[Any, ...]])

_ORDERS_REMEMBERED = 16
_FIELD_WORDS = {
    "name": "its name",
    "date": "its date",
    "commit": "its commit",
    "note": "its note",
    "is_baseline": "whether it is the baseline",
    "left_out": "whether it counts",
}

# For other services: false for a variant that has no attempt in view, but a sweep's cell or runs that group others.
IS_BUILD = (
    (
        ~exists().where(AttachedCellRow.variant_id == VariantRow.id)
        | exists().where(RunRow.variant_id == VariantRow.id, ~RunRow.hidden)
    )
    # Only nested runs can be no attempts, and it is asked just once whether there are any.
    & (~select(NestingRow.run_id).correlate(None).exists() | ~HOLDS_NO_ATTEMPT)
).label("is_build")


@dataclass(frozen=True, slots=True)
class Variant:
    """A variant as the API and the pages show it.

    `date` is the stated one, else the one in its name, else the time of its arrival.
    """

    id: int
    project_id: int
    name: str
    parameters: dict[str, str]
    date: datetime
    commit: str
    note: str
    is_baseline: bool
    accepted: bool
    left_out: bool
    revision: int


@dataclass(frozen=True, slots=True)
class VariantUpdate:
    """What to set on a variant. None leaves a field as it is; a date without a zone is UTC.

    An `accepted` build's drop is meant, so it counts as good. Accepting a build that is newer than the
    pinned baseline moves the pin to it, unless `is_baseline` is false.
    """

    name: str | None = None
    date: datetime | None = None
    commit: str | None = None
    note: str | None = None
    is_baseline: bool | None = None
    accepted: bool | None = None
    left_out: bool | None = None
    revision: int | None = None


def put(
    db: Database, caller: Caller, *, project_id: int, name: str, change: VariantUpdate | None = None
) -> Variant:
    """Return the variant of that name, made if need be, with any `change` applied."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        row = ensure(session, project_id, name)
        if change is not None:
            _apply(session, caller, row, change)
        return _view(row, _date_of(session, row))


def get(db: Database, caller: Caller, *, variant_id: int, project_id: int | None = None) -> Variant:
    with db.read() as session:
        row = row_for(session, caller, VariantRow, variant_id, "read", "variant", within=project_id)
        return _view(row, _date_of(session, row))


def list_variants(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    window: Window,
    newest_first: bool = False,
    first: Sequence[str] = (),
) -> Page[Variant]:
    """List a project's variants in the order of builds, after any that are to come `first`."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        dates = order_of(session, project_id)
        ordered = list(dates)[:: -1 if newest_first else 1]
        page = slice_of(list(dict.fromkeys([*filter(dates.__contains__, first), *ordered])), window)
        rows = {
            row.name: row
            for some in batches(page.items)
            for row in session.scalars(shown(project_id).where(VariantRow.name.in_(some)))
        }
        return page.holding(_view(rows[name], dates[name]) for name in page.items)


def names(db: Database, caller: Caller, *, project_id: int) -> list[str]:
    """Return every variant's name, in the order in which they were made: the order that gives each its colour."""
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return names_in(session, project_id)


def names_in(session: Session, project_id: int) -> list[str]:
    return list(session.scalars(shown(project_id).with_only_columns(VariantRow.name)))


def baseline_and_latest(db: Database, caller: Caller, *, project_id: int) -> tuple[str, ...]:
    """Return the pinned baseline's name and that of the newest other build. Empty unless there are both."""
    names = shown(project_id).with_only_columns(VariantRow.name)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        baseline = session.scalar(names.where(VariantRow.is_baseline, ~VariantRow.left_out))
        if baseline is None:
            return ()
        passed_over = {baseline, *non_builds(session, project_id)}
        passed_over.update(session.scalars(names.where(VariantRow.left_out)))
        others = [name for name in order_of(session, project_id) if name not in passed_over]
    return (baseline, others[-1]) if others else ()


def change(db: Database, caller: Caller, *, variant_id: int, change: VariantUpdate) -> Variant:
    with db.write() as session:
        row = row_for(session, caller, VariantRow, variant_id, "write", "variant")
        edit(session, caller, row, change)
        return _view(row, _date_of(session, row))


def edit(session: Session, caller: Caller, row: VariantRow, change: VariantUpdate) -> None:
    """Apply a change, and note it in the activity log."""
    was = {field: getattr(row, field) for field in _FIELD_WORDS}
    _apply(session, caller, row, change)
    if changed := [words for field, words in _FIELD_WORDS.items() if getattr(row, field) != was[field]]:
        deed = f"changed the variant {quoted(was['name'])}: {listing(changed)}"
        activity.note(session, caller, row.project_id, deed)


def shown(project_id: int) -> Select[VariantRow]:
    """Return the query for a project's variants, in the order in which they were made. See also `in_order`."""
    return (
        select(VariantRow)
        .where(VariantRow.project_id == project_id, ~VariantRow.hidden)
        .order_by(VariantRow.id)
    )


def non_builds(session: Session, project_id: int) -> set[str]:
    """Name the variants that only stand for a sweep's cell, or for runs that group others."""
    return set(session.scalars(shown(project_id).with_only_columns(VariantRow.name).where(~IS_BUILD)))


def order_of(session: Session, project_id: int) -> Mapping[str, datetime]:
    """Return the variants' names in the order of builds, oldest first, each with its date.

    The order is worked out when it is read, so adding a build writes nothing but its own row.
    """
    row = VariantRow
    columns = row.name, type_coerce(row.date, DateTime), row.date_stated, row.place
    query = shown(project_id).with_only_columns(*columns)
    return _ordered(tuple(zip(*session.execute(query), strict=True)))


@lru_cache(maxsize=_ORDERS_REMEMBERED)
def _ordered(columns: tuple[tuple[Any, ...], ...]) -> Mapping[str, datetime]:
    """Order builds by the columns that `order_of` reads. It is remembered by all of them, so it is never stale."""
    arrivals = [
        BuildArrival(name, date.replace(tzinfo=UTC), stated, place)
        for name, date, stated, place in zip(*columns, strict=True)
    ]
    return order_builds(arrivals)


def in_order(session: Session, project_id: int, rows: Iterable[Named]) -> list[Named]:
    """Sort rows of `shown` that have the variant's `name` into the order of builds."""
    positions = {name: position for position, name in enumerate(order_of(session, project_id))}
    return sorted(rows, key=lambda row: positions.get(row.name, len(positions)))


def ensure(
    session: Session,
    project_id: int,
    name: str,
    *,
    parameters: Mapping[str, str] | None = None,
    hidden: bool = False,
    follow: bool = True,
) -> VariantRow:
    """Return the variant of that name, made if need be. Unless `hidden`, it is shown from now on.

    With `follow`, a name that no variant has any more leads to the one that last had it.
    """
    name = checked_name(name, "A variant's name", "variant")
    row = receiving(session, project_id, name) if follow else _named(session, project_id, name)
    if row is None:
        row = VariantRow(project_id=project_id, name=name, parameters=dict(parameters or {}), hidden=hidden)
        session.add(row)
        session.flush()
    row.hidden &= hidden
    return row


def receiving(session: Session, project_id: int, name: str) -> VariantRow | None:
    """Find the variant that takes the runs which come under this name."""
    former = select(VariantRow).join(FormerNameRow).where(FormerNameRow.project_id == project_id)
    return _named(session, project_id, name) or session.scalar(former.where(FormerNameRow.name == name))


def _apply(session: Session, caller: Caller, row: VariantRow, change: VariantUpdate) -> None:
    check_revision(change.revision, row.revision, f"the variant {quoted(row.name)}")
    if change.name is not None:
        name = checked_name(change.name, "A variant's name")
        holder = _named(session, row.project_id, name)
        if holder is not None and holder is not row:
            if not holder.hidden:
                raise Conflict(f"This project already has a variant named {quoted(name)}.", field="name")
            holder.name = f"{name} (earlier, {holder.id})"
            session.flush()
        if name != row.name:
            session.merge(FormerNameRow(project_id=row.project_id, name=row.name, variant_id=row.id))
        row.name = name
    if change.accepted is not None and change.accepted != row.accepted:
        deed = "accepted" if change.accepted else "no longer accepts"
        activity.note(session, caller, row.project_id, f"{deed} the build {quoted(row.name)}")
    if change.date is not None:
        date = change.date.replace(tzinfo=change.date.tzinfo or UTC)
        row.place = row.place if date == row.date else None
        row.date, row.date_stated = date, True
    for field in ("commit", "note", "is_baseline", "accepted", "left_out"):
        if (value := getattr(change, field)) is not None:
            setattr(row, field, value)
    if change.is_baseline or (change.accepted and change.is_baseline is None and _follows_pin(session, row)):
        others = (VariantRow.project_id == row.project_id, VariantRow.id != row.id, VariantRow.is_baseline)
        session.execute(
            update(VariantRow).where(*others).values(is_baseline=False, revision=VariantRow.revision + 1)
        )
        row.is_baseline = True
    row.revision += 1


def _follows_pin(session: Session, row: VariantRow) -> bool:
    """Tell whether this is a build that counts, and is newer than a pinned baseline."""
    session.flush()
    itself = (VariantRow.id == row.id) & ~VariantRow.left_out & IS_BUILD
    pair = session.scalars(shown(row.project_id).where(VariantRow.is_baseline | itself)).all()
    return len(pair) == 2 and in_order(session, row.project_id, pair)[1] is row


def _named(session: Session, project_id: int, name: str) -> VariantRow | None:
    return session.scalar(
        select(VariantRow).where(VariantRow.project_id == project_id, VariantRow.name == name)
    )


def _date_of(session: Session, row: VariantRow) -> datetime:
    """Work out a variant's date.

    The other names are read only where they may settle how a date in this one is meant.
    """
    if row.date_stated:
        return row.date
    if not has_open_date(row.name):
        return order_builds([BuildArrival(row.name, row.date)])[row.name]
    return order_of(session, row.project_id).get(row.name, row.date)


def _view(row: VariantRow, date: datetime) -> Variant:
    return Variant(
        row.id,
        row.project_id,
        row.name,
        row.parameters,
        date,
        row.commit,
        row.note,
        row.is_baseline,
        row.accepted,
        row.left_out,
        row.revision,
    )
