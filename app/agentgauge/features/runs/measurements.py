"""Records a run's measurements, and reads them back."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, check_run
from agentgauge.errors import NotFound
from agentgauge.features.runs.receipts import Receipt, receive
from agentgauge.records.series import Series
from agentgauge.scoring.series.order import in_order
from agentgauge.store import series as stored_series
from agentgauge.store.database import Database
from agentgauge.store.tables.series import SeriesRow
from agentgauge.wording import nearest, quoted


def record(
    db: Database, caller: Caller, *, run_id: int, series: Sequence[Series], key: str | None = None
) -> Receipt:
    """Append to the run's series: all of them or none, and once for each `key`."""

    def store(session: Session) -> int:
        stored_series.append(session, ((run_id, part) for part in series))
        return sum(map(len, series))

    return receive(db, caller, run_id=run_id, kind="measurements", key=key, store=store)


def read(db: Database, caller: Caller, *, run_id: int, metric: str, agent: str | None = None) -> Series:
    """Return every point of one metric, by step: those of one agent, or of all."""
    with db.read() as session:
        check_run(session, caller, run_id, "read")
        own = SeriesRow.run_id == run_id
        series_id = session.scalar(select(SeriesRow.id).where(own, SeriesRow.metric == metric))
        if series_id is None:
            known = session.scalars(select(SeriesRow.metric).where(own))
            raise NotFound(
                f"Run {run_id} has no metric {quoted(metric)}.", hint=nearest(metric, known), field="metric"
            )
        ((_, series),) = stored_series.load(session, [series_id])
    if agent is not None:
        if agent not in series.agents:
            message = f"No agent {quoted(agent)} reported {quoted(metric)} in run {run_id}."
            raise NotFound(message, hint=nearest(agent, series.agents), field="agent")
        series = series.take(np.asarray(series.agent_codes) == series.agents.index(agent))
    return in_order(series)
