"""MLflow's experiments, which are our projects. Experiment 0, where runs go that name none, is made on demand.

A token that reaches only one project logs to that one, whatever a script calls its experiment.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.access.roles import Caller, project_for, visible
from agentgauge.errors import NotFound
from agentgauge.features.mlflow import queries
from agentgauge.features.mlflow.queries import Field, Searchable
from agentgauge.features.projects import projects
from agentgauge.features.projects.projects import Project
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, slice_of
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.wording import quoted

DEFAULT_ID = "0"
DEFAULT_NAME = "Default"

EXPERIMENTS = Searchable(
    ("tags",), {"name": str} | dict.fromkeys(("experiment_id", "creation_time", "last_update_time"), int)
)


@dataclass(frozen=True, slots=True)
class Experiment:
    """A project as MLflow's clients see it. Times are in milliseconds."""

    experiment_id: int
    name: str
    creation_time: int
    last_update_time: int
    tags: Mapping[str, str]


def experiment_id(project_id: int, name: str) -> str:
    return DEFAULT_ID if name == DEFAULT_NAME else str(project_id)


def create(db: Database, caller: Caller, *, name: str, exist_ok: bool = False) -> Project:
    if caller.only_project is None or caller.read_only:
        return projects.create(db, caller, name=name, exist_ok=exist_ok)
    return projects.get(db, caller, project_id=caller.only_project)


def get(db: Database, caller: Caller, *, experiment: str) -> Project:
    if experiment == DEFAULT_ID:
        return named(db, caller, name=DEFAULT_NAME)
    return projects.get(db, caller, project_id=_number(experiment))


def named(db: Database, caller: Caller, *, name: str) -> Project:
    if name == DEFAULT_NAME:
        return create(db, caller, name=name, exist_ok=True)
    return projects.by_name(db, caller, name=name)


def describe(db: Database, caller: Caller, *, project_id: int) -> Experiment:
    with db.read() as session:
        return _view(project_for(session, caller, project_id, "read"))


def tag(db: Database, caller: Caller, *, project_id: int, changes: Mapping[str, str | None]) -> None:
    """Change an experiment's tags. A tag of None is removed."""
    with db.write() as session:
        row = project_for(session, caller, project_id, "write")
        row.tags = {
            name: value for name, value in {**(row.tags or {}), **changes}.items() if value is not None
        }


def search(
    db: Database, caller: Caller, *, filter_text: str, order_by: Sequence[str], window: Window
) -> Page[Experiment]:
    """Find the experiments that the caller may read, the newest first unless `order_by` says otherwise."""
    query = queries.parse(filter_text, order_by, EXPERIMENTS)
    in_use = select(ProjectRow).where(visible(caller), ProjectRow.deleted_at.is_(None))
    with db.read() as session:
        rows = session.scalars(in_use.order_by(ProjectRow.created_at.desc(), ProjectRow.id.desc()))
        return slice_of(query.apply(map(_view, rows), _value_of), window)


def project_ids(session: Session, caller: Caller, experiments: Sequence[str]) -> list[int]:
    """Return the projects to search. Experiment 0 is not made just to find it empty."""
    ids = [_number(each) for each in dict.fromkeys(experiments) if each != DEFAULT_ID]
    if DEFAULT_ID in experiments:
        if caller.only_project is not None:
            ids.append(caller.only_project)
        elif default := projects.named(session, caller, DEFAULT_NAME):
            ids.append(default.id)
    return [project_for(session, caller, each, "read").id for each in ids]


def _number(experiment: str) -> int:
    if not (experiment.isascii() and experiment.isdecimal() and len(experiment) < 20):
        raise NotFound(f"There is no experiment with the id {quoted(experiment)}.")
    return int(experiment)


def _view(row: ProjectRow) -> Experiment:
    created = round(row.created_at.timestamp() * 1000)
    return Experiment(int(experiment_id(row.id, row.name)), row.name, created, created, row.tags or {})


def _value_of(experiment: Experiment, field: Field) -> Any:
    return experiment.tags.get(field.key) if field.kind == "tags" else getattr(experiment, field.key)
