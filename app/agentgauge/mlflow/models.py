"""What `log_model` calls. A model is kept as a folder of its run's artifacts, and nothing else is stored of it.

Its id is made of the run's id and the folder's name.
"""

import re
from typing import Any

import msgspec
from fastapi import APIRouter

from agentgauge.errors import BadInput, NotFound
from agentgauge.services.access import Need
from agentgauge.services.mlflow import runs
from agentgauge.services.mlflow.runs import MlflowRun
from agentgauge.web.bodies import RawBody, decode
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.wording import quoted

router = APIRouter(prefix="/api/2.0/mlflow")

_ID = re.compile("m-([0-9a-f]{32})-((?:[0-9a-f]{2})+)")


class NewModel(msgspec.Struct):
    source_run_id: str = ""
    name: str = ""


class Outputs(msgspec.Struct):
    run_id: str


@router.post("/logged-models")
def create_model(body: RawBody, caller: SignedIn, db: Db) -> dict[str, Any]:
    new = decode(body, NewModel)
    if not new.source_run_id:
        raise BadInput("AgentGauge keeps a model with its run. Log it inside `with mlflow.start_run():`.")
    return _reply(runs.describe(db, caller, run=new.source_run_id, need="write"), new.name or "model")


@router.get("/logged-models/{model}")
def get_model(model: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    return _found(db, caller, model, "read")


@router.patch("/logged-models/{model}")
@router.post("/logged-models/{model}/params")
def finish_model(model: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    """Its parameters are its run's, and it is ready once its files are."""
    return _found(db, caller, model, "write")


@router.post("/runs/outputs")
def log_outputs(body: RawBody, caller: SignedIn, db: Db) -> dict[str, Any]:
    """A model's id already says which run put it out."""
    runs.describe(db, caller, run=decode(body, Outputs).run_id, need="write")
    return {}


@router.post("/logged-models/search")
async def search_models() -> dict[str, Any]:
    """The client asks whenever it lists a folder of a run, where it finds the models' files anyway."""
    return {"models": []}


def _found(db: Db, caller: SignedIn, model: str, need: Need) -> dict[str, Any]:
    if (parts := _ID.fullmatch(model)) is None:
        raise NotFound(f"There is no model with the id {quoted(model)}.")
    name = bytes.fromhex(parts[2]).decode(errors="replace")
    return _reply(runs.describe(db, caller, run=parts[1], need=need), name)


def _reply(run: MlflowRun, name: str) -> dict[str, Any]:
    info = {
        "model_id": f"m-{run.id}-{name.encode().hex()}",
        "experiment_id": run.experiment,
        "name": name,
        "source_run_id": run.id,
        "artifact_uri": f"{run.artifact_uri}/{name}",
        "status": "LOGGED_MODEL_READY",
    }
    return {"model": {"info": info}}
