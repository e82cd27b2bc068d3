"""Experiments, which are our projects."""

from collections.abc import Sequence
from typing import Any

import msgspec
from fastapi import APIRouter

from agentgauge.features.mlflow import experiments
from agentgauge.features.mlflow.experiments import Experiment
from agentgauge.features.mlflow.protocol.runs import KeyValue
from agentgauge.features.mlflow.protocol.searches import Search, next_page
from agentgauge.web.bodies import RawBody, decode
from agentgauge.web.dependencies import Db, SignedIn

router = APIRouter(prefix="/api/2.0/mlflow/experiments")


class NewExperiment(msgspec.Struct):
    name: str
    tags: Sequence[KeyValue] = ()


class ExperimentTag(KeyValue, kw_only=True):
    experiment_id: str | int


@router.post("/create")
def create_experiment(body: RawBody, caller: SignedIn, db: Db) -> dict[str, str]:
    new = decode(body, NewExperiment)
    project = experiments.create(db, caller, name=new.name)
    if new.tags:
        experiments.tag(db, caller, project_id=project.id, changes={tag.key: tag.value for tag in new.tags})
    return {"experiment_id": experiments.experiment_id(project.id, project.name)}


@router.get("/get")
def get_experiment(experiment_id: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    project = experiments.get(db, caller, experiment=experiment_id)
    return {"experiment": _document(experiments.describe(db, caller, project_id=project.id))}


@router.get("/get-by-name")
def get_experiment_by_name(experiment_name: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    project = experiments.named(db, caller, name=experiment_name)
    return {"experiment": _document(experiments.describe(db, caller, project_id=project.id))}


@router.post("/set-experiment-tag")
def set_experiment_tag(body: RawBody, caller: SignedIn, db: Db) -> dict[str, Any]:
    tag = decode(body, ExperimentTag)
    project = experiments.get(db, caller, experiment=str(tag.experiment_id))
    experiments.tag(db, caller, project_id=project.id, changes={tag.key: tag.value})
    return {}


@router.post("/delete-experiment-tag")
def delete_experiment_tag(body: RawBody, caller: SignedIn, db: Db) -> dict[str, Any]:
    tag = decode(body, ExperimentTag)
    project = experiments.get(db, caller, experiment=str(tag.experiment_id))
    experiments.tag(db, caller, project_id=project.id, changes={tag.key: None})
    return {}


@router.post("/search")
def search_experiments(body: RawBody, caller: SignedIn, db: Db) -> dict[str, Any]:
    asked = decode(body, Search)
    page = experiments.search(
        db, caller, filter_text=asked.filter or "", order_by=asked.order_by, window=asked.window
    )
    return {"experiments": [_document(each) for each in page.items], **next_page(page)}


def _document(experiment: Experiment) -> dict[str, Any]:
    return {
        "experiment_id": str(experiment.experiment_id),
        "name": experiment.name,
        "artifact_location": f"mlflow-artifacts:/{experiment.experiment_id}",
        "lifecycle_stage": "active",
        "creation_time": experiment.creation_time,
        "last_update_time": experiment.last_update_time,
        "tags": [{"key": key, "value": value} for key, value in experiment.tags.items()],
    }
