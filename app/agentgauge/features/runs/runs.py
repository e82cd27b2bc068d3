"""Starts, describes and ends runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, check_run, project_for, row_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.runs import variants
from agentgauge.features.runs.receipts import Receipt, receive
from agentgauge.records.runs import RunState, is_seed, seed_of
from agentgauge.records.samples import Unit
from agentgauge.records.series import Series
from agentgauge.scoring.series.order import in_order
from agentgauge.store import series as stored_series
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.paging import Page, Window, page_of
from agentgauge.store.tables.base import now
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.wording import nearest, quoted


@dataclass(frozen=True, slots=True)
class StoredRun:
    """A run as the API and the pages show it.

    `duration` is its stated length in seconds. `seen_at` is when its collector was last heard from.
    """

    id: int
    project_id: int
    variant_id: int
    variant: str
    name: str
    parameters: dict[str, str]
    seed: str | None
    scenario: str | None
    task: str | None
    duration: float | None
    state: RunState
    collector: str
    video_url: str | None
    left_out: bool
    variant_left_out: bool
    created_at: datetime
    seen_at: datetime


def start(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    variant: str,
    name: str | None = None,
    parameters: Mapping[str, str] | None = None,
    scenario: str | None = None,
    task: str | None = None,
    duration: float | None = None,
    collector: str = "",
    video_url: str | None = None,
    key: str | None = None,
) -> int:
    """Start a run and return its id, or return that of the run that was started with this `key`."""
    parameters = dict(parameters or {})
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if key is not None:
            key = checked_name(key, "A key", "key")
            earlier = session.scalar(
                select(RunRow.id).where(RunRow.project_id == project_id, RunRow.key == key)
            )
            if earlier is not None:
                return earlier
        owner = variants.ensure(session, project_id, variant, parameters=less_seed(parameters.items()))
        seed = seed_of(parameters)
        row = RunRow(
            project_id=project_id,
            variant_id=owner.id,
            name=checked_name(name, "A run's name") if name else _default_name(session, owner.id, seed),
            key=key,
            parameters=parameters,
            seed=seed,
            scenario=scenario or None,
            task=task or None,
            duration=duration,
            collector=collector,
            video_url=web_address(video_url),
        )
        session.add(row)
        session.flush()
        return row.id


def get(db: Database, caller: Caller, *, run_id: int, project_id: int | None = None) -> StoredRun:
    with db.read() as session:
        row = row_for(session, caller, RunRow, run_id, "read", "run", within=project_id)
        return _with_variant(session, row)


def list_runs(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    window: Window,
    variant: str | None = None,
    state: RunState | None = None,
) -> Page[StoredRun]:
    """List a project's runs, newest first."""
    query = (
        select(RunRow, VariantRow.name, VariantRow.left_out)
        .join(VariantRow)
        .where(RunRow.project_id == project_id, ~RunRow.hidden)
        .order_by(RunRow.id.desc())
    )
    if variant is not None:
        query = query.where(VariantRow.name == variant)
    if state is not None:
        query = query.where(RunRow.state == state)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        return page_of(session, query, window, _view)


def change(
    db: Database,
    caller: Caller,
    *,
    run_id: int,
    state: RunState | None = None,
    name: str | None = None,
    video_url: str | None = None,
    left_out: bool | None = None,
    duration: float | None = None,
) -> StoredRun:
    """Change a run.

    None leaves a field as it is. The state `running` is a heartbeat, and never revives a run that ended.
    """
    with db.write() as session:
        row = row_for(session, caller, RunRow, run_id, "write", "run")
        if state is not None:
            row.state, row.seen_at = (row.state if state == "running" else state), now()
        if name is not None:
            row.name = checked_name(name, "A run's name")
        if video_url is not None:
            row.video_url = web_address(video_url)
        if left_out is not None:
            row.left_out = left_out
        if duration is not None:
            row.duration = duration
        return _with_variant(session, row)


def is_silent(db: Database) -> ColumnElement[bool]:
    """Return the condition that a run never ended, and that its collector has gone quiet."""
    return (RunRow.state == "running") & (RunRow.seen_at < now() - db.silent_after)


def unit_columns(db: Database) -> tuple[Any, ...]:
    """Return what to select of a run for `unit_of`."""
    state = case((is_silent(db), "silent"), else_=RunRow.state)
    return RunRow.id, RunRow.name, RunRow.seed, RunRow.scenario, state, RunRow.task


def unit_of(variant: str, *columns: Any) -> Unit:
    run_id, *rest = columns
    return Unit(variant, "run", str(run_id), *rest)


def less_seed(parameters: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name: value for name, value in parameters if not is_seed(name)}


def _default_name(session: Session, variant_id: int, seed: str | None) -> str:
    if seed is not None:
        return f"seed {seed}"
    return f"run {session.scalars(select(func.count()).where(RunRow.variant_id == variant_id)).one() + 1}"


def web_address(text: str | None) -> str | None:
    """Check a video's address. Pages link to it, so it must not be a script."""
    if not text:
        return None
    try:
        if urlsplit(text).scheme in ("http", "https"):
            return text
    except ValueError:
        pass
    raise BadInput(
        f"The video's address, {quoted(text)}, must start with http:// or https://.", field="video_url"
    )


def _with_variant(session: Session, row: RunRow) -> StoredRun:
    variant = session.get_one(VariantRow, row.variant_id)
    return _view(row, variant.name, variant.left_out)


def _view(row: RunRow, variant: str, variant_left_out: bool) -> StoredRun:
    return StoredRun(
        id=row.id,
        project_id=row.project_id,
        variant_id=row.variant_id,
        variant=variant,
        name=row.name,
        parameters=row.parameters,
        seed=row.seed,
        scenario=row.scenario,
        task=row.task,
        duration=row.duration,
        state=row.state,
        collector=row.collector,
        video_url=row.video_url,
        left_out=row.left_out,
        variant_left_out=variant_left_out,
        created_at=row.created_at,
        seen_at=row.seen_at,
    )


def record_measurements(
    db: Database, caller: Caller, *, run_id: int, series: Sequence[Series], key: str | None = None
) -> Receipt:
    """Append to the run's series: all of them or none, and once for each `key`."""

    def store(session: Session) -> int:
        stored_series.append(session, ((run_id, part) for part in series))
        return sum(map(len, series))

    return receive(db, caller, run_id=run_id, kind="measurements", key=key, store=store)


def read_measurements(
    db: Database, caller: Caller, *, run_id: int, metric: str, agent: str | None = None
) -> Series:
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
