"""Takes a batch for a run exactly once, however often it is sent."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, check_run
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ReceiptRow, RunRow

# Every batch runs these, and building a statement takes longer than running it.
_EARLIER = select(ReceiptRow.stored).filter_by(
    run_id=bindparam("run_id"), kind=bindparam("kind"), key=bindparam("key")
)
_ADD_RECEIPT = insert(ReceiptRow)
_HEARD_FROM = update(RunRow).where(RunRow.id == bindparam("run"))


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

    With a `run_key`, the run must be the one that was started with it.
    """
    key = None if key is None else checked_name(key, "A key", "key")
    batch = {"run_id": run_id, "kind": kind, "key": key}
    with db.write() as session:
        check_run(session, caller, run_id, "write", key=run_key)
        connection = session.connection()
        if key is not None and (earlier := connection.scalar(_EARLIER, batch)) is not None:
            return Receipt(earlier)
        stored = store(session)
        connection.execute(_HEARD_FROM, {"run": run_id, "seen_at": now()})
        if key is not None:
            connection.execute(_ADD_RECEIPT, {**batch, "stored": stored})
        return Receipt(stored)
