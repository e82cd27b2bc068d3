"""A run's files, at `<experiment>/<run>/artifacts/<path>`."""

import re
from collections.abc import Iterator
from typing import Any

from anyio import from_thread
from fastapi import APIRouter, Request, Response

from agentgauge.errors import NotFound
from agentgauge.features.mlflow import artifacts
from agentgauge.features.mlflow.api import download_artifact
from agentgauge.web.dependencies import Config, Db, SignedIn
from agentgauge.wording import quoted

router = APIRouter(prefix="/api/2.0")

_FILES = "/mlflow-artifacts/artifacts"
_PLACE = re.compile(r"/?[^/]+/([^/]+)/artifacts(?:/(.*?))?/?", re.DOTALL)


@router.put(_FILES + "/{place:path}")
def put_artifact(place: str, request: Request, caller: SignedIn, db: Db, config: Config) -> dict[str, str]:
    run, path = _run_and_path(place)
    artifacts.put(db, caller, config, run=run, path=path, content=_streamed(request))
    return {}


@router.get(_FILES)
def list_artifacts(path: str, caller: SignedIn, db: Db) -> dict[str, Any]:
    run, folder = _run_and_path(path)
    sizes = artifacts.folder_listing(db, caller, run=run, path=folder)
    files = [
        {"path": name, "is_dir": True} if size is None else {"path": name, "is_dir": False, "file_size": size}
        for name, size in sizes.items()
    ]
    return {"files": files}


@router.get(_FILES + "/{place:path}")
def get_artifact(place: str, caller: SignedIn, db: Db, config: Config) -> Response:
    run, path = _run_and_path(place)
    return download_artifact(artifacts.find(db, caller, run=run, path=path), caller, db, config)


def _run_and_path(place: str) -> tuple[str, str]:
    if parts := _PLACE.fullmatch(place):
        return parts[1], parts[2] or ""
    raise NotFound(f"{quoted(place)} is not within a run's artifacts, and AgentGauge keeps no others.")


def _streamed(request: Request) -> Iterator[bytes]:
    """Yield the body, a piece at a time, for a route that runs in a worker thread."""
    pieces = request.stream()

    async def next_piece() -> bytes | None:
        return await anext(pieces, None)

    return iter(lambda: from_thread.run(next_piece), None)
