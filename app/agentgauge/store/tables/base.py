"""The base of every table, and column types that behave alike on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import DateTime, Dialect, Double, ForeignKey, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from agentgauge.errors import BadInput
from agentgauge.wording import quoted


def now() -> datetime:
    return datetime.now(UTC)


class Instant(TypeDecorator[datetime]):
    """A moment in time, stored as UTC and read back with its zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return None if value is None else value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return None if value is None else value.replace(tzinfo=UTC)


class UserText(TypeDecorator[str]):
    """Text of any length. What a database driver would choke on is refused in words."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is not None and ("\0" in value or not (value.isascii() or _is_unicode(value))):
            shown = quoted(ascii(value)[1:-1])
            raise BadInput(f"The text {shown} holds a NUL or half a character, which cannot be stored.")
        return value


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


class BaseRow(DeclarativeBase):
    # SQLite can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {str: UserText, datetime: Instant, float: Double}


# For a table whose rows are purged: SQLite would otherwise give a purged row's id to the next one.
IDS_NEVER_REUSED = {"sqlite_autoincrement": True}

Key = Annotated[int, mapped_column(primary_key=True)]
Created = Annotated[datetime, mapped_column(default=now)]


def maybe_part_of(table: str) -> Mapped[int | None]:
    """Make a column as `part_of` does, for a row that need not have such an owner."""
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True)


def part_of(table: str, *, primary_key: bool = False, index: bool = True) -> Mapped[int]:
    """Make a column that names the row's owner in `table`. The row goes when its owner does."""
    return mapped_column(
        ForeignKey(f"{table}.id", ondelete="CASCADE"),
        primary_key=primary_key,
        index=index and not primary_key,
    )
