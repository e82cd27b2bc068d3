"""What `log_model` and `load_model` call."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
from fastapi import APIRouter

from agentgauge.errors import BadInput
from agentgauge.features.mlflow import models
from agentgauge.features.mlflow.models import Model
from agentgauge.web.bodies import RawBody, decode
from agentgauge.web.dependencies import Db, SignedIn

router = APIRouter(prefix="/api/2.0/mlflow")

_BY_NAME = re.compile("name = '([^']*)'")


class NewModel(msgspec.Struct):
    source_run_id: str = ""
    name: str = ""


class ModelSearch(msgspec.Struct):
    experiment_ids: Sequence[str | int] = ()
    filter: str = ""


@router.post("/logged-models")
def create_model(body: RawBody, caller: SignedIn, db: Db) -> dict[str, Any]:
    new = decode(body, NewModel)
    if not new.source_run_id:
        raise BadInput("AgentGauge keeps a model with its run. Log it inside `with mlflow.start_run():`.")
    return {"model": _document(models.create(db, caller, run=new.source_run_id, name=new.name or "model"))}


@router.get("/logged-models/{model}")
def get_model(model: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    return {"model": _document(models.get(db, caller, model=model, need="read"))}


@router.patch("/logged-models/{model}")
@router.post("/logged-models/{model}/params")
def finish_model(model: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    """Acknowledge a change to a model. Its parameters are its run's, and it is ready once its files are."""
    return {"model": _document(models.get(db, caller, model=model, need="write"))}


@router.post("/logged-models/search")
def search_models(body: RawBody, caller: SignedIn, db: Db) -> dict[str, Any]:
    """Find a run's latest model of a name.

    The client asks by name for `runs:/<run>/<name>`, and lays what it finds over the run's own folder.
    """
    asked = decode(body or b"{}", ModelSearch)
    named = _BY_NAME.fullmatch(asked.filter)
    within = [str(each) for each in asked.experiment_ids]
    found = models.successors(db, caller, within=within, name=named[1]) if named else []
    return {"models": [_document(model) for model in found]}


def _document(model: Model) -> dict[str, Any]:
    info = {
        "model_id": model.id,
        "experiment_id": model.run.experiment,
        "name": model.name,
        "source_run_id": model.run.id,
        "artifact_uri": f"{model.run.artifact_uri}/{model.folder}",
        "status": "LOGGED_MODEL_READY",
    }
    return {"info": info}
