"""Statements that every request or batch runs. SQLAlchemy takes ten times as long over one as SQLite does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVarTuple, overload

from sqlalchemy import Connection, Dialect, Select, UpdateBase
from sqlalchemy.exc import DBAPIError

Columns = TypeVarTuple("Columns")

Values = Mapping[str, Any]
_Converter = Callable[[Any], Any]


class Prepared(Generic[*Columns]):
    """A statement that SQLAlchemy compiles once for each kind of database, and that then goes straight to the driver.

    Values pass through their columns' types, and faults are SQLAlchemy's, as with any statement. But each value must
    be a `bindparam` or a constant: no list is expanded, no column gets its default, and no session is flushed.
    """

    @overload
    def __init__(self, statement: Select[*Columns]) -> None: ...

    @overload
    def __init__(self: "Prepared[()]", statement: UpdateBase) -> None: ...

    def __init__(self, statement: Select[*tuple[Any, ...]] | UpdateBase) -> None:
        self._statement = statement
        self._forms: dict[str, _Compiled] = {}

    def first(self, connection: Connection, values: Values) -> tuple[*Columns] | None:
        return next(iter(self.rows(connection, values)), None)

    def rows(self, connection: Connection, values: Values) -> list[tuple[*Columns]]:
        form, cursor = self._form(connection.dialect), connection.connection.cursor()
        try:
            rows = cursor.execute(form.sql, form.bound(values)).fetchall()
        except connection.dialect.loaded_dbapi.Error as error:
            raise _fault(connection, form.sql, error) from error
        return [form.read(row) for row in rows] if form.readers else rows

    def change(self, connection: Connection, each: Iterable[Values]) -> None:
        """Run an insert, an update or a delete once for each set of values."""
        form = self._form(connection.dialect)
        bound = [form.bound(values) for values in each]
        try:
            connection.connection.cursor().executemany(form.sql, bound)
        except connection.dialect.loaded_dbapi.Error as error:
            raise _fault(connection, form.sql, error) from error

    def _form(self, dialect: Dialect) -> "_Compiled":
        if dialect.name not in self._forms:
            self._forms[dialect.name] = _compile(self._statement, dialect)
        return self._forms[dialect.name]


@dataclass(frozen=True, slots=True)
class _Compiled:
    """A statement for one driver. `order` is that of its values, for a driver that takes them without names."""

    sql: str
    order: Sequence[str] | None
    constants: dict[str, Any]
    writers: list[tuple[str, _Converter]]
    readers: list[tuple[int, _Converter]]

    def bound(self, given: Values) -> Any:
        values = {**self.constants, **given}
        for name, write in self.writers:
            values[name] = write(values[name])
        return values if self.order is None else [values[name] for name in self.order]

    def read(self, row: Sequence[Any]) -> tuple[Any, ...]:
        values = list(row)
        for place, read in self.readers:
            values[place] = read(values[place])
        return tuple(values)


def _compile(statement: Select[*tuple[Any, ...]] | UpdateBase, dialect: Dialect) -> _Compiled:
    compiled = statement.compile(dialect=dialect)
    binds = {name: bind for bind, name in compiled.bind_names.items()}
    return _Compiled(
        sql=compiled.string,
        order=compiled.positiontup,
        constants={name: bind.value for name, bind in binds.items() if not bind.required},
        writers=[
            (name, write)
            for name, bind in binds.items()
            if (write := bind.type.dialect_impl(dialect).bind_processor(dialect))
        ],
        readers=[
            (place, read)
            for place, column in enumerate(statement.exported_columns)
            if (read := column.type.dialect_impl(dialect).result_processor(dialect, None))
        ],
    )


def _fault(connection: Connection, sql: str, error: Any) -> Exception:
    dialect = connection.dialect
    if lost := dialect.is_disconnect(error, connection.connection, None):
        connection.invalidate(error)
    fault: Exception = DBAPIError.instance(
        sql, None, error, dialect.loaded_dbapi.Error, connection_invalidated=lost, dialect=dialect
    )
    return fault
