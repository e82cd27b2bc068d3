"""Runs as MLflow's clients start, describe and end them.

MLflow's id for a run is our id followed by the run's random key, in hexadecimal. So logging needs no
look-up, and an id that another database gave out is not taken for a run of this one.
"""

import re
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, Need, check_run, project_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.mlflow import experiments, nesting, placing
from agentgauge.features.mlflow.matching.rules import RUN_NAME, MatchedRun, matching_of
from agentgauge.features.runs.receipts import receive
from agentgauge.formats.measurements.mlflow import Value, split_key, values_of
from agentgauge.records.runs import RunState
from agentgauge.records.series import NO_AGENT, Metric, Series
from agentgauge.scoring.series.order import in_order
from agentgauge.store import series as stored_series
from agentgauge.store.database import Database, batches
from agentgauge.store.lengths import checked_name
from agentgauge.store.tables.base import now
from agentgauge.store.tables.mlflow import MlflowRunRow
from agentgauge.store.tables.projects import ProjectRow, RunRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.wording import quoted

STATES: dict[str, RunState] = {
    "RUNNING": "running",
    "SCHEDULED": "running",
    "FINISHED": "finished",
    "FAILED": "crashed",
    "KILLED": "crashed",
}

_ID = re.compile("([0-9a-f]{8})([0-9a-f]{24})")


@dataclass(frozen=True, slots=True)
class MlflowRun:
    """A run as MLflow's clients see it.

    `latest` has the last point of each metric and agent, where it was asked for.
    """

    id: str
    experiment: str
    name: str
    status: str
    start_time: int
    end_time: int | None
    parameters: Mapping[str, str]
    tags: Mapping[str, str]
    latest: list[Series] = field(default_factory=list)

    @property
    def user_id(self) -> str:
        return self.tags.get("mlflow.user", "")

    @property
    def artifact_uri(self) -> str:
        return f"mlflow-artifacts:/{self.experiment}/{self.id}/artifacts"


def create(
    db: Database,
    caller: Caller,
    *,
    experiment: str,
    name: str,
    start_time: int | None,
    tags: Mapping[str, str],
) -> MlflowRun:
    project_id = experiments.get(db, caller, experiment=experiment).id
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        details = MlflowRunRow(status="RUNNING", start_time=start_time or round(time.time() * 1000))
        details.tags = dict(tags)
        nesting.inherit(session, project_id, details)
        read = MatchedRun(matching_of(session, project_id), {}, details)
        variant = placing.variant_for(session, project_id, read)
        run = RunRow(project_id=project_id, variant_id=variant.id, name="", key=secrets.token_hex(12))
        session.add(run)
        session.flush()
        details.run_id, details.grouping = run.id, read.grouping
        session.add(details)
        _tag(run, details, {**tags, RUN_NAME: name or tags.get(RUN_NAME) or f"run {run.id}"})
        _settle(session, run, details, has_new_parent=nesting.PARENT in tags)
        return view_of(session, run, details)


def describe(db: Database, caller: Caller, *, run: str, need: Need) -> MlflowRun:
    """Return the run without its metrics, if the caller may use it so."""
    with db.read() if need == "read" else db.write() as session:
        row = row_of(session, caller, run, need)
        return view_of(session, row, session.get_one(MlflowRunRow, row.id))


def get(db: Database, caller: Caller, *, run: str) -> MlflowRun:
    with db.read() as session:
        row = row_of(session, caller, run, "read")
        details = session.get_one(MlflowRunRow, row.id)
        return replace(view_of(session, row, details), latest=latest_of(session, [row.id])[row.id])


def update(
    db: Database, caller: Caller, *, run: str, status: str | None, end_time: int | None, name: str
) -> MlflowRun:
    """Change a run's status, end time or name.

    Unlike a heartbeat, the status RUNNING does revive a run: that is how MLflow resumes one.
    """
    with db.write() as session:
        row = row_of(session, caller, run, "write")
        if status is not None and status not in STATES:
            raise BadInput(f"The status {quoted(status)} is none of {', '.join(STATES)}.")
        details = session.get_one(MlflowRunRow, row.id)
        if status is not None:
            details.status, row.state = status, STATES[status]
        details.end_time, row.seen_at = end_time or details.end_time, now()
        if name:
            _tag(row, details, {RUN_NAME: name})
            _settle(session, row, details, has_new_parent=False)
        return view_of(session, row, details)


def log(
    db: Database,
    caller: Caller,
    *,
    run: str,
    series: Sequence[Series] = (),
    parameters: Sequence[tuple[str, str]] = (),
    tags: Mapping[str, str | None] | None = None,
    key: str | None = None,
) -> None:
    """Store a batch, all of it or none, and once for each `key`. A tag of None is removed."""
    run_id, run_key = _parts_of(run)

    def store(session: Session) -> int:
        has_new_series = stored_series.append(session, ((run_id, part) for part in series))
        if parameters or tags or has_new_series:
            row, details = session.get_one(RunRow, run_id), session.get_one(MlflowRunRow, run_id)
            if parameters or tags:
                _set_parameters(row, parameters)
                _tag(row, details, tags or {})
                _settle(session, row, details, has_new_parent=nesting.PARENT in (tags or {}))
            elif (matching := matching_of(session, row.project_id)).metrics:
                task = MatchedRun(matching, row.parameters, details).own_task
                stored_series.set_aliases(session, run_id, matching.aliases(task))
        return sum(map(len, series))

    receive(db, caller, run_id=run_id, run_key=run_key, kind="mlflow", key=key, store=store)


def history(db: Database, caller: Caller, *, run: str, metric: str, agent: str | None) -> Series:
    """Return one agent's points by step, or those that have no agent. An unknown metric has none."""
    with db.read() as session:
        own = SeriesRow.run_id == row_of(session, caller, run, "read").id
        ids = session.scalars(
            select(SeriesRow.id).where(own, SeriesRow.metric == metric, SeriesRow.type != "category")
        )
        for _, series in stored_series.load(session, ids.all()):
            if agent is None or agent in series.agents:
                code = NO_AGENT if agent is None else series.agents.index(agent)
                return in_order(
                    series if series.agent_codes is None else series.take(series.agent_codes == code)
                )
    return Series(Metric(metric), np.empty(0))


def unlogged(db: Database, caller: Caller, *, run: str, values: Sequence[Value]) -> list[Value]:
    """Return the values that the run does not hold yet, at the same step and time."""
    held = set()
    for key in {value.key for value in values}:
        agent, metric = split_key(key)
        series = history(db, caller, run=run, metric=metric, agent=agent)
        held |= {(key, value.step, value.timestamp) for value in values_of(series)}
    return [value for value in values if (value.key, int(value.step), int(value.timestamp)) not in held]


def locate(db: Database, caller: Caller, *, run: str) -> tuple[int, int]:
    """Return our own ids of its project and of the run."""
    with db.read() as session:
        row = row_of(session, caller, run, "read")
        return row.project_id, row.id


def row_of(session: Session, caller: Caller, run: str, need: Need) -> RunRow:
    """Return the run that MLflow knows by this id."""
    run_id, run_key = _parts_of(run)
    check_run(session, caller, run_id, need, key=run_key)
    return session.get_one(RunRow, run_id)


def view_of(session: Session, row: RunRow, details: MlflowRunRow) -> MlflowRun:
    """Describe the run without its metrics."""
    project = session.get_one(ProjectRow, row.project_id)
    # The run may have been ended on a page or through our own API.
    status = details.status if STATES[details.status] == row.state else _status_of(row.state)
    return MlflowRun(
        id=f"{row.id:08x}{row.key}",
        experiment=experiments.experiment_id(project.id, project.name),
        name=row.name,
        status=status,
        start_time=details.start_time,
        end_time=details.end_time,
        parameters=row.parameters,
        tags={**details.tags, RUN_NAME: row.name},
    )


def latest_of(
    session: Session, run_ids: Collection[int], metrics: Collection[str] | None = None
) -> dict[int, list[Series]]:
    """Return, by run, the last point of each metric that it logged, or of these `metrics`."""
    logged = select(SeriesRow.id, SeriesRow.run_id).where(
        SeriesRow.type != "category", SeriesRow.alias_of.is_(None)
    )
    if metrics is not None:
        logged = logged.where(SeriesRow.metric.in_(metrics))
    owners = {
        id_: run_id
        for ids in batches(run_ids)
        for id_, run_id in session.execute(logged.where(SeriesRow.run_id.in_(ids)))
    }
    latest: dict[int, list[Series]] = {run_id: [] for run_id in run_ids}
    for id_, series in stored_series.load(session, owners):
        latest[owners[id_]].append(_latest(series))
    return latest


def _parts_of(run: str) -> tuple[int, str]:
    if parts := _ID.fullmatch(run):
        return int(parts[1], 16), parts[2]
    raise NotFound(f"There is no run with the id {quoted(run)}.")


def _settle(session: Session, row: RunRow, details: MlflowRunRow, *, has_new_parent: bool) -> None:
    """Place a run whose tags or parameters have changed, and the runs that are nested in it."""
    for run, its in [(row, details), *nesting.descendants_of(session, row.id)]:
        before = its.parent_parameters, its.parent_tags
        if has_new_parent:
            nesting.link(session, run, its)
        nesting.inherit(session, run.project_id, its)
        if run is row or before != (its.parent_parameters, its.parent_tags):
            placing.place(session, run, its)


def _set_parameters(row: RunRow, parameters: Sequence[tuple[str, str]]) -> None:
    merged = dict(row.parameters)
    for name, value in parameters:
        if merged.setdefault(name, value) != value:
            raise BadInput(
                f"The parameter {quoted(name)} is {quoted(merged[name])} in this run, and cannot be changed "
                f"to {quoted(value)}. Log what changes as a metric or a tag."
            )
    row.parameters = merged


def _tag(row: RunRow, details: MlflowRunRow, changes: Mapping[str, str | None]) -> None:
    merged = {**details.tags, **changes}
    details.tags = {name: value for name, value in merged.items() if value is not None}
    if name := changes.get(RUN_NAME):
        row.name = checked_name(name, "A run's name")
    script = re.split(r"[/\\]", details.tags.get("mlflow.source.name", ""))[-1]
    row.collector = f"{script} (MLflow)" if script else "MLflow"


def _latest(series: Series) -> Series:
    series = in_order(series)
    codes = np.zeros(len(series)) if series.agent_codes is None else series.agent_codes
    return series.take(len(series) - 1 - np.unique(codes[::-1], return_index=True)[1])


def _status_of(state: RunState) -> str:
    return next(status for status, ours in STATES.items() if ours == state)
