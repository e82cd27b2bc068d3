"""The triggers that renew stamps, so that no writer in any process can forget to.

They are made from the watches and the tables as this release has them, and so belong to no migration. Their names
hold a digest of them all, by which a database's own are known to be this release's.
"""

import re
import zlib
from collections.abc import Iterator
from functools import cache

from sqlalchemy import Connection

from agentgauge.store.tables import metadata
from agentgauge.store.tables.stamps import EVERY_VARIANT
from agentgauge.store.watches import WATCHES, Watch

_PREFIX = "stamp_"
_DIGEST = "DIGEST"
# Tokens have 40 bits, so that millions of them can be summed.
_MASK = 2**40 - 1

_SQLITE_TOKEN = f"random() & {_MASK}"

# A transaction has one token, so it writes each stamp once however many rows it changes. It skips a row that
# another holds, so stamps make no writer wait and can be part of no deadlock.
_POSTGRESQL_RENEW = f"""
CREATE FUNCTION {_PREFIX}renew(project integer, changed integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    own bigint := hashtextextended(concat(txid_current(), extract(epoch FROM now())), 0) & {_MASK};
BEGIN
    PERFORM FROM stamps WHERE project_id = project AND subject = changed AND token = own;
    IF FOUND THEN RETURN; END IF;
    UPDATE stamps SET token = own WHERE project_id = project AND subject = changed AND slot = (
        SELECT slot FROM stamps WHERE project_id = project AND subject = changed
        LIMIT 1 FOR UPDATE SKIP LOCKED
    );
    IF NOT FOUND THEN INSERT INTO stamps VALUES (project, changed, txid_current(), own); END IF;
END $$"""


def are_current(connection: Connection) -> bool:
    """Tell whether the database has this release's triggers, and no others of ours."""
    return _installed(connection) == _definitions(connection.dialect.name).keys()


def install(connection: Connection) -> None:
    """Put this release's triggers in place, and renew every stamp, since anything may have changed without them."""
    remove(connection)
    everything = f"SELECT id, {EVERY_VARIANT} FROM projects WHERE true"
    is_sqlite = connection.dialect.name == "sqlite"
    for statement in _definitions(connection.dialect.name).values():
        connection.exec_driver_sql(statement)
    connection.exec_driver_sql(
        _sqlite_renewal(everything) if is_sqlite else f"SELECT {_postgresql_renewal(everything)}"
    )


def remove(connection: Connection) -> None:
    """Take the triggers away, as before the tables are altered."""
    drop = "DROP TRIGGER {}" if connection.dialect.name == "sqlite" else "DROP FUNCTION {} CASCADE"
    for name in _installed(connection):
        connection.exec_driver_sql(drop.format(connection.dialect.identifier_preparer.quote(name)))


def _installed(connection: Connection) -> set[str]:
    """List the names of our triggers or, on PostgreSQL, of their functions."""
    query = (
        "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        if connection.dialect.name == "sqlite"
        else "SELECT proname FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace "
        "WHERE nspname = current_schema()"
    )
    return {name for name in connection.exec_driver_sql(query).scalars() if name.startswith(_PREFIX)}


@cache
def _definitions(dialect: str) -> dict[str, str]:
    """Map each name that `_installed` should list to the statements that make it."""
    define = _sqlite_triggers if dialect == "sqlite" else _postgresql_triggers
    found = {} if dialect == "sqlite" else {f"{_PREFIX}renew": _POSTGRESQL_RENEW}
    for number, watch in enumerate(WATCHES):
        found.update(define(f"{_PREFIX}{_DIGEST}_{number}_{watch.table}", watch))
    digest = f"{zlib.crc32(repr(found).encode()):08x}"
    return {name.replace(_DIGEST, digest): text.replace(_DIGEST, digest) for name, text in found.items()}


def _columns(watch: Watch) -> list[str]:
    names = watch.only or metadata().tables[watch.table].c.keys()
    return [f'"{name}"' for name in names if name not in watch.ignored]


def _keys(watch: Watch) -> list[str]:
    """List the columns that decide which stamps a row has."""
    return sorted(set(re.findall(r"\{row\}\.(\w+)", " ".join(watch.subjects))))


def _sqlite_triggers(name: str, watch: Watch) -> Iterator[tuple[str, str]]:
    def renewals(row: str, condition: str = "") -> str:
        return "".join(f"{_sqlite_renewal(query.format(row=row) + condition)};" for query in watch.subjects)

    def differs(columns: list[str]) -> str:
        return " OR ".join(f"OLD.{column} IS NOT NEW.{column}" for column in columns)

    columns, owners = _columns(watch), [key for key in _keys(watch) if key != "id"]
    moved = renewals("OLD", f" AND ({differs(owners)})") if owners else ""
    update = f"UPDATE OF {', '.join(columns)} ON {watch.table} WHEN {differs(columns)}"
    for suffix, event, body in (
        ("insert", f"INSERT ON {watch.table}", renewals("NEW")),
        ("delete", f"DELETE ON {watch.table}", renewals("OLD")),
        ("update", update, renewals("NEW") + moved),
    ):
        yield f"{name}_{suffix}", f"CREATE TRIGGER {name}_{suffix} AFTER {event} BEGIN {body} END"


def _sqlite_renewal(subjects: str) -> str:
    return (
        "INSERT INTO stamps (slot, token, project_id, subject) "
        f"SELECT 0, {_SQLITE_TOKEN},{subjects.removeprefix('SELECT')} "
        "ON CONFLICT (project_id, subject, slot) DO UPDATE SET token = excluded.token"
    )


def _postgresql_triggers(name: str, watch: Watch) -> Iterator[tuple[str, str]]:
    def renewals(row: str, unless: str) -> str:
        # Rows come in runs with the same owner, and the transaction notes the last so as to skip the rest.
        owner = f"concat_ws(' ', '{name}'{''.join(f', {row}.{key}' for key in _keys(watch))})"
        steps = "".join(f"PERFORM {_postgresql_renewal(query.format(row=row))};" for query in watch.subjects)
        return (
            f"IF TG_OP <> '{unless}' AND current_setting('agentgauge.stamped', true) IS DISTINCT FROM {owner} "
            f"THEN PERFORM set_config('agentgauge.stamped', {owner}, true); {steps} END IF;"
        )

    columns = _columns(watch)
    # JSON has no equality, but its text has.
    differs = " OR ".join(f"OLD.{column}::text IS DISTINCT FROM NEW.{column}::text" for column in columns)
    call = f"EXECUTE FUNCTION {name}()"
    # A plan is kept for the session, so one that was made while a table was small must not scan it.
    statements = (
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$ "
        f"BEGIN {renewals('OLD', 'INSERT')} {renewals('NEW', 'DELETE')} RETURN NULL; END $$",
        f"CREATE TRIGGER {name} AFTER INSERT OR DELETE ON {watch.table} FOR EACH ROW {call}",
        f"CREATE TRIGGER {name}_update AFTER UPDATE OF {', '.join(columns)} ON {watch.table} "
        f"FOR EACH ROW WHEN ({differs}) {call}",
    )
    yield name, ";".join(statements)


def _postgresql_renewal(subjects: str) -> str:
    return (
        f"{_PREFIX}renew(project, subject) FROM (SELECT DISTINCT * FROM ({subjects}) s (project, subject)) d"
    )
