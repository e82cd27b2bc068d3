"""Logged models. Each is a folder of its run's artifacts: `policy`, then `policy.2` for the next of that name.

A model's id is made of the run's id and the folder's name.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from sqlalchemy import select

from agentgauge.access.roles import Caller, Need
from agentgauge.errors import NotFound
from agentgauge.features.mlflow import experiments, runs
from agentgauge.features.mlflow.runs import MlflowRun
from agentgauge.store.database import Database
from agentgauge.store.lengths import checked_name
from agentgauge.store.tables.mlflow import ArtifactRow, MlflowRunRow
from agentgauge.store.tables.projects import MAY_BE_MLFLOWS, RunRow
from agentgauge.wording import quoted

_ID = re.compile("m-([0-9a-f]{32})-((?:[0-9a-f]{2})+)")
_MANIFEST = "/MLmodel"


@dataclass(frozen=True, slots=True)
class Model:
    run: MlflowRun
    name: str
    folder: str

    @property
    def id(self) -> str:
        return f"m-{self.run.id}-{self.folder.encode().hex()}"


def create(db: Database, caller: Caller, *, run: str, name: str) -> Model:
    name = checked_name(name, "A model's name")
    with db.write() as session:
        row = runs.row_of(session, caller, run, "write")
        details = session.get_one(MlflowRunRow, row.id)
        # A model may also have come as plain files.
        manifests = select(ArtifactRow.path).where(
            ArtifactRow.run_id == row.id, ArtifactRow.path.endswith(_MANIFEST)
        )
        known = details.models or {}
        taken = {*known, *(path.removesuffix(_MANIFEST) for path in session.scalars(manifests))}
        folders = (name if number == 1 else f"{name}.{number}" for number in count(1))
        folder = next(each for each in folders if each not in taken)
        details.models = {**known, folder: name}
        return Model(runs.view_of(session, row, details), name, folder)


def get(db: Database, caller: Caller, *, model: str, need: Need) -> Model:
    if (parts := _ID.fullmatch(model)) is None:
        raise NotFound(f"There is no model with the id {quoted(model)}.")
    folder = bytes.fromhex(parts[2]).decode(errors="replace")
    with db.read() if need == "read" else db.write() as session:
        row = runs.row_of(session, caller, parts[1], need)
        details = session.get_one(MlflowRunRow, row.id)
        return Model(runs.view_of(session, row, details), (details.models or {}).get(folder, folder), folder)


def successors(db: Database, caller: Caller, *, within: Sequence[str], name: str) -> list[Model]:
    """Find each run's latest whole model of this name, where that is not the one in the folder of this name."""
    with db.read() as session:
        rows = session.execute(
            select(RunRow, MlflowRunRow, ArtifactRow.path)
            .join_from(RunRow, MlflowRunRow)
            .join(ArtifactRow, ArtifactRow.run_id == RunRow.id)
            .where(MAY_BE_MLFLOWS)
            .where(RunRow.project_id.in_(experiments.project_ids(session, caller, within)), ~RunRow.hidden)
            .where(
                ArtifactRow.path.startswith(f"{name}.", autoescape=True), ArtifactRow.path.endswith(_MANIFEST)
            )
            .order_by(ArtifactRow.id)
        )
        latest = {
            row.id: Model(runs.view_of(session, row, details), name, folder)
            for row, details, path in rows.all()
            if (details.models or {}).get(folder := path.removesuffix(_MANIFEST)) == name
        }
        return list(latest.values())
