"""Taking a batch for a run exactly once, however often it is sent."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from agentgauge.services.access import Caller, row_for
from agentgauge.services.checks import checked_name
from agentgauge.store.database import Database
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import ReceiptRow, RunRow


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
    store: Callable[[Session, RunRow], int],
) -> Receipt:
    """Call `store` in one transaction, unless a batch of this kind with this `key` was stored before."""
    key = None if key is None else checked_name(key, "A key", "key")
    with db.write() as session:
        run = row_for(session, caller, RunRow, run_id, "write", "run")
        if key is not None and (earlier := session.get(ReceiptRow, (run_id, kind, key))):
            return Receipt(earlier.stored)
        stored = store(session, run)
        run.seen_at = now()
        if key is not None:
            session.add(ReceiptRow(run_id=run_id, kind=kind, key=key, stored=stored))
        return Receipt(stored)
