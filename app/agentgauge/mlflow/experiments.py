"""Experiments, which are our projects."""

from typing import Any

import msgspec
from fastapi import APIRouter

from agentgauge.services.mlflow import experiments
from agentgauge.services.projects import Project
from agentgauge.web.bodies import RawBody, decode
from agentgauge.web.dependencies import Db, SignedIn

router = APIRouter(prefix="/api/2.0/mlflow/experiments")


class NewExperiment(msgspec.Struct):
    name: str


@router.post("/create")
def create_experiment(body: RawBody, caller: SignedIn, db: Db) -> dict[str, str]:
    project = experiments.create(db, caller, name=decode(body, NewExperiment).name)
    return {"experiment_id": experiments.experiment_id(project.id, project.name)}


@router.get("/get")
def get_experiment(experiment_id: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    return _reply(experiments.get(db, caller, experiment=experiment_id))


@router.get("/get-by-name")
def get_experiment_by_name(experiment_name: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    return _reply(experiments.named(db, caller, name=experiment_name))


def _reply(project: Project) -> dict[str, Any]:
    experiment_id = experiments.experiment_id(project.id, project.name)
    created = round(project.created_at.timestamp() * 1000)
    return {
        "experiment": {
            "experiment_id": experiment_id,
            "name": project.name,
            "artifact_location": f"mlflow-artifacts:/{experiment_id}",
            "lifecycle_stage": "active",
            "creation_time": created,
            "last_update_time": created,
        }
    }
