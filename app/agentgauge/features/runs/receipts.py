"""Takes a batch for a run exactly once, however often it is sent."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, check_run
from agentgauge.store.database import Database, connection_of
from agentgauge.store.lengths import checked_name
from agentgauge.store.prepared import Prepared
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ReceiptRow, RunRow

_EARLIER = Prepared(
    select(ReceiptRow.stored).filter_by(
        run_id=bindparam("run_id"), kind=bindparam("kind"), key=bindparam("key")
    )
)
_ADD_RECEIPT = Prepared(insert(ReceiptRow))
_HEARD_FROM = Prepared(update(RunRow).where(RunRow.id == bindparam("run")).values(seen_at=bindparam("now")))


@dataclass(frozen=True, slots=True)
class Receipt:
    """How many points or events the batch put on disk."""

    stored: int


def receive(
    db: Database,
    caller: Caller,
    *,
    run_id: int,
    kind: str,
    key: str | None,
    store: Callable[[Session], int],
    run_key: str | None = None,
) -> Receipt:
    """Call `store` in one transaction, unless a batch of this kind with this `key` was stored before.

    With a `run_key`, the run must be the one that was started with it. `store` must change nothing but the database.
    """
    key = None if key is None else checked_name(key, "A key", "key")
    batch = {"run_id": run_id, "kind": kind, "key": key}

    def take(session: Session) -> Receipt:
        check_run(session, caller, run_id, "write", key=run_key)
        connection = connection_of(session)
        if key is not None and (earlier := _EARLIER.first(connection, batch)):
            return Receipt(*earlier)
        stored = store(session)
        _HEARD_FROM.change(connection, [{"run": run_id, "now": now()}])
        if key is not None:
            _ADD_RECEIPT.change(connection, [{**batch, "stored": stored}])
        return Receipt(stored)

    return db.write_with_others(take)
