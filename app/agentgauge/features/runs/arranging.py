"""Regroups a project's runs into variants, moves them, and leaves them out."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import Row, Text, bindparam, cast, delete, func, insert, select, update
from sqlalchemy.orm import Session

from agentgauge.access import activity
from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.runs import variants
from agentgauge.features.runs.runs import is_silent
from agentgauge.records.runs import is_seed, variant_name
from agentgauge.store import variants as stored_variants
from agentgauge.store.blocks import by_blocks
from agentgauge.store.database import Database, batches
from agentgauge.store.nesting import HAS_NESTED_RUNS, IS_NO_ATTEMPT, IS_SUPERSEDED
from agentgauge.store.tables.imports import RunHomeRow
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.store.tables.series import SeriesRow
from agentgauge.wording import count, listing, nearest, quoted

_VALUES_SHOWN = 6

# A run's id, its variant's id, its parameters, its marks, and the variant that it was first in if it has moved.
_Run = Row[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Parameter:
    """A parameter that runs can be regrouped by.

    `values` are the first few of its `value_count` different ones. `runs` is how many have it.
    """

    name: str
    values: list[str]
    value_count: int
    runs: int


@dataclass(frozen=True, slots=True)
class Grouping:
    """What runs can be regrouped by, and how many are not in the variant that they came in."""

    parameters: list[Parameter]
    moved: int


@dataclass(frozen=True, slots=True)
class RunsChanged:
    """How many runs changed, and how many were passed over for lacking every chosen parameter."""

    changed: int
    passed_over: int = 0


@dataclass(frozen=True, slots=True)
class RunCounts:
    """Runs by state. `silent` has the ids of those that never ended, and whose collectors went quiet."""

    runs: int
    running: int
    silent: list[int]
    finished: int
    crashed: int
    left_out: int


@dataclass(frozen=True, slots=True)
class UncountedParts:
    """A parent or a nested run whose `superseded` metrics do not count. Nothing does if it is `no_attempt`."""

    is_parent: bool
    no_attempt: bool
    superseded: list[str]


def census(db: Database, caller: Caller, *, project_id: int) -> RunCounts:
    with db.read() as session:
        project_for(session, caller, project_id, "read")
    blocks = by_blocks(db, project_id, _count_runs)
    states: Counter[str] = sum((states for states, _ in blocks), Counter())
    silent = []
    if states["running"]:
        own = (RunRow.project_id == project_id, ~RunRow.hidden)
        with db.read() as session:
            silent = list(session.scalars(select(RunRow.id).where(*own, is_silent(db)).order_by(RunRow.id)))
    running, left_out = states["running"] - len(silent), sum(left_out for _, left_out in blocks)
    return RunCounts(states.total(), running, silent, states["finished"], states["crashed"], left_out)


def _count_runs(session: Session, variant_ids: Sequence[int]) -> tuple[Counter[str], int]:
    """Count these variants' runs by state, and those that verdicts leave out."""
    left_out = func.count().filter(stored_variants.IS_LEFT_OUT | IS_NO_ATTEMPT)
    query = select(RunRow.state, func.count(), left_out).where(
        RunRow.variant_id.in_(variant_ids), ~RunRow.hidden
    )
    rows = session.execute(query.group_by(RunRow.state)).all()
    return Counter({state: runs for state, runs, _ in rows}), sum(left_out for *_, left_out in rows)


def uncounted_among(
    db: Database, caller: Caller, *, project_id: int, run_ids: Collection[int]
) -> dict[int, UncountedParts]:
    """Say, by id, what does not count of these runs because of their nesting."""
    query = (
        select(RunRow.id, HAS_NESTED_RUNS, IS_NO_ATTEMPT, SeriesRow.metric)
        .outerjoin(SeriesRow, (SeriesRow.run_id == RunRow.id) & IS_SUPERSEDED)
        .where(
            RunRow.project_id == project_id, RunRow.id.in_(run_ids), IS_NO_ATTEMPT | SeriesRow.id.is_not(None)
        )
        .order_by(SeriesRow.id)
    )
    found: dict[int, UncountedParts] = {}
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        for id_, is_parent, no_attempt, metric in session.execute(query):
            parts = found.setdefault(id_, UncountedParts(is_parent, no_attempt, []))
            parts.superseded.extend([metric] if metric else [])
    return found


def grouping(db: Database, caller: Caller, *, project_id: int) -> Grouping:
    # Few runs have moved, so they are looked up from their homes.
    homes = select(RunHomeRow.run_id).join(VariantRow).where(VariantRow.project_id == project_id)
    moved = select(func.count()).select_from(RunRow).where(RunRow.id.in_(homes), ~RunRow.hidden)
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        moved_runs = session.scalars(moved).one()
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for block in by_blocks(db, project_id, _count_values):
        for name, counts in block.items():
            values[name].update(counts)
    parameters = [
        Parameter(name, list(islice(counts, _VALUES_SHOWN)), len(counts), counts.total())
        for name, counts in values.items()
    ]
    return Grouping(parameters, moved_runs)


def _count_values(session: Session, variant_ids: Sequence[int]) -> dict[str, Counter[str]]:
    """Count the runs that have each value of each parameter but a seed, in the order in which they came."""
    written = cast(RunRow.parameters, Text)
    query = select(written, func.count()).where(RunRow.variant_id.in_(variant_ids), ~RunRow.hidden)
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for parameters, runs in session.execute(query.group_by(written).order_by(func.min(RunRow.id))):
        for name, value in json.loads(parameters).items():
            values[name][value] += runs
    return {name: counts for name, counts in values.items() if not is_seed(name)}


def regroup(db: Database, caller: Caller, *, project_id: int, by: Sequence[str]) -> RunsChanged:
    """Put each run in the variant that these of its parameters name, such as `q=0.5, n=20`."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if not by:
            raise BadInput("Choose at least one parameter to group the runs by.", field="by")
        runs = _runs(session, project_id)
        known = {name for run in runs for name in run.parameters}
        for name in by:
            if is_seed(name):
                raise BadInput(
                    f"{quoted(name)} is a seed. Runs that differ only in it are one variant.", field="by"
                )
            if name not in known:
                raise BadInput(
                    f"No run has the parameter {quoted(name)}.", hint=nearest(name, known), field="by"
                )
        owners: dict[str, int] = {}
        targets = {}
        for run in runs:
            if settings := {name: run.parameters[name] for name in by if name in run.parameters}:
                name = variant_name(settings)
                if name not in owners:
                    owners[name] = variants.ensure(session, project_id, name, parameters=settings).id
                targets[run.id] = owners[name]
        activity.note(session, caller, project_id, f"regrouped the runs by {listing(map(quoted, by))}")
        return RunsChanged(_move_with_marks(session, runs, targets), len(runs) - len(targets))


def restore(db: Database, caller: Caller, *, project_id: int) -> RunsChanged:
    """Put every run back in the variant that it came in."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        runs = _runs(session, project_id)
        targets = {run.id: run.home for run in runs if run.home is not None}
        for ids in batches(set(targets.values())):
            session.connection().execute(
                update(VariantRow).where(VariantRow.id.in_(ids)).values(hidden=False)
            )
        activity.note(session, caller, project_id, "put the runs back in the variants that they came in")
        return RunsChanged(_move_with_marks(session, runs, targets))


def change_runs(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    run_ids: Collection[int],
    variant: str | None = None,
    left_out: bool | None = None,
) -> RunsChanged:
    """Move these runs to a variant, which is made if need be, or leave them out of verdicts, or both."""
    with db.write() as session:
        project_for(session, caller, project_id, "write")
        if not run_ids:
            raise BadInput("Choose at least one run.", field="runs")
        runs = _runs(session, project_id)
        if unknown := set(run_ids) - {run.id for run in runs}:
            raise NotFound(f"This project has no run {min(unknown)}.", field="runs")
        many = count(len(set(run_ids)), "run")
        if left_out is not None:
            deed = f"left {many} out of verdicts" if left_out else f"let {many} count again"
            activity.note(session, caller, project_id, deed)
        if variant is not None:
            activity.note(session, caller, project_id, f"moved {many} to {quoted(variant)}")
            target = variants.ensure(session, project_id, variant, follow=False)
            _move(session, runs, dict.fromkeys(run_ids, target.id))
        for ids in batches(run_ids) if left_out is not None else ():
            session.connection().execute(update(RunRow).where(RunRow.id.in_(ids)).values(left_out=left_out))
            session.connection().execute(
                update(RunHomeRow).where(RunHomeRow.run_id.in_(ids)).values(marked=False)
            )
        return RunsChanged(len(set(run_ids)))


def _runs(session: Session, project_id: int) -> Sequence[_Run]:
    return session.execute(
        select(RunRow.id, RunRow.variant_id, RunRow.parameters, RunHomeRow.variant_id.label("home"))
        .add_columns(RunRow.left_out, VariantRow.left_out.label("variant_left_out"), RunHomeRow.marked)
        .join(VariantRow, VariantRow.id == RunRow.variant_id)
        .outerjoin(RunHomeRow, RunHomeRow.run_id == RunRow.id)
        .where(RunRow.project_id == project_id, ~RunRow.hidden)
        .order_by(RunRow.id)
    ).all()


def _move_with_marks(session: Session, runs: Sequence[_Run], targets: Mapping[int, int]) -> int:
    """Move runs without letting any count that did not.

    A run that leaves a left-out variant stays left out, by a mark of its own until it is back there.
    """
    moving = [run for run in runs if targets.get(run.id, run.variant_id) != run.variant_id]
    moved = _move(session, runs, targets)
    marking = [run for run in moving if run.variant_left_out and not run.left_out]
    connection = session.connection()
    for ids in batches(run.id for run in marking):
        connection.execute(update(RunRow).where(RunRow.id.in_(ids)).values(left_out=True))
    for ids in batches(run.id for run in marking if run.home is None):
        connection.execute(update(RunHomeRow).where(RunHomeRow.run_id.in_(ids)).values(marked=True))
    for ids in batches(run.id for run in moving if run.marked and run.home == targets[run.id]):
        connection.execute(update(RunRow).where(RunRow.id.in_(ids)).values(left_out=False))
    return moved


def _move(session: Session, runs: Sequence[_Run], targets: Mapping[int, int]) -> int:
    """Give runs their target variants, remembering where each began. Emptied variants leave the view."""
    moving = [run for run in runs if targets.get(run.id, run.variant_id) != run.variant_id]
    if not moving:
        return 0
    connection = session.connection()
    if leaving := [{"run_id": run.id, "variant_id": run.variant_id} for run in moving if run.home is None]:
        connection.execute(insert(RunHomeRow), leaving)
    for ids in batches(run.id for run in moving if run.home == targets[run.id]):
        connection.execute(delete(RunHomeRow).where(RunHomeRow.run_id.in_(ids)))
    moves = [{"run": run.id, "variant_id": targets[run.id]} for run in moving]
    connection.execute(update(RunRow).where(RunRow.id == bindparam("run")), moves)
    stored_variants.hide_empty(session, {run.variant_id for run in moving})
    return len(moving)
