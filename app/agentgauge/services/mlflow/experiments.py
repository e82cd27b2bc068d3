"""MLflow's experiments are our projects. Experiment 0, where runs go that name none, is made on demand.

A token that reaches only one project logs to that one, whatever a script calls its experiment.
"""

from agentgauge.errors import NotFound
from agentgauge.services import projects
from agentgauge.services.access import Caller
from agentgauge.services.projects import Project
from agentgauge.store.database import Database
from agentgauge.wording import quoted

DEFAULT_ID = "0"
DEFAULT_NAME = "Default"


def experiment_id(project_id: int, name: str) -> str:
    return DEFAULT_ID if name == DEFAULT_NAME else str(project_id)


def create(db: Database, caller: Caller, *, name: str, exist_ok: bool = False) -> Project:
    if caller.only_project is None or caller.read_only:
        return projects.create(db, caller, name=name, exist_ok=exist_ok)
    return projects.get(db, caller, project_id=caller.only_project)


def get(db: Database, caller: Caller, *, experiment: str) -> Project:
    if experiment == DEFAULT_ID:
        return named(db, caller, name=DEFAULT_NAME)
    if not (experiment.isascii() and experiment.isdecimal() and len(experiment) < 20):
        raise NotFound(f"There is no experiment with the id {quoted(experiment)}.")
    return projects.get(db, caller, project_id=int(experiment))


def named(db: Database, caller: Caller, *, name: str) -> Project:
    if name == DEFAULT_NAME:
        return create(db, caller, name=name, exist_ok=True)
    return projects.by_name(db, caller, name=name)
