"""The project that a command works on, which is in the local database or on a server."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from agentgauge.access import credentials
from agentgauge.access.roles import Caller
from agentgauge.anytime.upload import SweepUpload
from agentgauge.cli.uploads import files_to_send
from agentgauge.client.connection import Connection
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.history import gates
from agentgauge.features.imports import drafts
from agentgauge.features.imports.history import Import
from agentgauge.features.projects import projects
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.sweeps import cells, lifecycle
from agentgauge.features.sweeps.cells import CellAddress
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.mapping import to_mapping
from agentgauge.formats.reading import read_files
from agentgauge.scoring.gates.gate import Gate
from agentgauge.scoring.gates.options import GateOptions
from agentgauge.scoring.trees.files import to_document
from agentgauge.scoring.trees.tree import Tree
from agentgauge.settings import Settings, from_environment
from agentgauge.store.database import Database
from agentgauge.store.migrate import open_database
from agentgauge.wording import nearest, quoted

Url = Annotated[
    str | None,
    typer.Option("--url", help="A server. Else AGENTGAUGE_URL, else the local database.", metavar="URL"),
]
Token = Annotated[
    str | None, typer.Option("--token", help="The server's token. Else AGENTGAUGE_TOKEN.", metavar="TOKEN")
]

_POLL_SECONDS = 0.3


@dataclass(frozen=True, slots=True)
class LocalProject:
    """A project in the local database, which the command works on as its administrator."""

    db: Database
    caller: Caller
    settings: Settings
    id: int

    def add_files(
        self, paths: Sequence[Path], options: ReadOptions, progress: Callable[[float], bool]
    ) -> Import:
        return drafts.add_paths(
            self.db,
            self.caller,
            self.settings,
            project_id=self.id,
            paths=paths,
            options=options,
            progress=progress,
        )

    def change_variant(self, name: str, change: VariantUpdate) -> None:
        variants.put(self.db, self.caller, project_id=self.id, name=name, change=change)

    def gate(self, options: GateOptions, tree: Tree | None) -> Gate:
        return gates.run(self.db, self.caller, project_id=self.id, options=options, tree=tree)

    def add_sweep(self, upload: SweepUpload) -> int:
        return lifecycle.add_uploaded(
            self.db, self.caller, project_id=self.id, upload=upload, limits=self.settings.limits
        ).id

    def attach(self, sweep_id: int, square: CellAddress, variant: str) -> None:
        cells.attach(self.db, self.caller, sweep_id=sweep_id, square=square, variant=variant)

    def directions_to(self, page: str) -> str:
        home = self.db.file.resolve() if self.db.file else "the database"
        return f"It is in {home}, and its server shows it at /projects/{self.id}/{page}"


@dataclass(frozen=True, slots=True)
class RemoteProject:
    """A project on a server. It has the methods of a `LocalProject`, each as a call to the API."""

    server: Connection
    id: int

    def add_files(
        self, paths: Sequence[Path], options: ReadOptions, progress: Callable[[float], bool]
    ) -> Import:
        reading = read_files(paths, options, from_environment().limits)
        files, mapping = files_to_send(reading, options), msgspec.json.encode(to_mapping(options)).decode()
        flags = {"Prefer": "options=flags"}
        reply = self.server.call(
            "POST", f"/projects/{self.id}/imports", files=files, data={"mapping": mapping}, headers=flags
        )
        while reply["job"]:
            progress(reply["job"]["progress"])
            time.sleep(_POLL_SECONDS)
            reply = self.server.call("GET", f"/imports/{reply['id']}", headers=flags)
        if reply["state"] != "done":
            self.server.call("DELETE", f"/imports/{reply['id']}")
            raise BadInput(reply["error"] or "The import was cancelled on the server. Nothing was added.")
        done = msgspec.convert(reply, Import)
        if done.summary is not None:
            done.summary.warnings += reading.skipped_warnings
        return done

    def change_variant(self, name: str, change: VariantUpdate) -> None:
        given = {key: value for key, value in msgspec.to_builtins(change).items() if value is not None}
        self.server.call("POST", f"/projects/{self.id}/variants", json=given | {"name": name})

    def gate(self, options: GateOptions, tree: Tree | None) -> Gate:
        body = asdict(options) | {"tree": tree and to_document(tree)}
        return msgspec.convert(self.server.call("POST", f"/projects/{self.id}/gate", json=body), Gate)

    def add_sweep(self, upload: SweepUpload) -> int:
        sent = {"content": msgspec.json.encode(upload), "headers": {"Content-Type": "application/json"}}
        return int(self.server.call("POST", f"/projects/{self.id}/sweeps/results", **sent)["id"])

    def attach(self, sweep_id: int, square: CellAddress, variant: str) -> None:
        self.server.call(
            "POST", f"/sweeps/{sweep_id}/attachments", json=asdict(square) | {"variant": variant}
        )

    def directions_to(self, page: str) -> str:
        return f"See {self.server.url}/projects/{self.id}/{page}"


OpenProject = LocalProject | RemoteProject


@contextmanager
def open_project(name: str, url: str | None, token: str | None, *, create: bool) -> Iterator[OpenProject]:
    """Open the project on a server, if the options or the environment name one, or else in the local database."""
    if url or token or os.environ.get("AGENTGAUGE_URL"):
        with Connection(url, token, timeout=600) as server:
            yield RemoteProject(server, _remote_id(server, name, create))
        return
    settings = from_environment()
    with closing(
        open_database(settings.database_url, silent_after_seconds=settings.silent_after_seconds)
    ) as db:
        caller = credentials.administrator(db)
        if create:
            project = projects.create(db, caller, name=name, exist_ok=True)
        else:
            project = projects.by_name(db, caller, name=name)
        yield LocalProject(db, caller, settings, project.id)


def _remote_id(server: Connection, name: str, create: bool) -> int:
    if create:
        return int(server.call("POST", "/projects", json={"name": name, "exist_ok": True})["id"])
    found = [project["id"] for project in server.call("GET", "/projects", params={"name": name})["items"]]
    if len(found) > 1:
        raise BadInput(f"{len(found)} projects are named {quoted(name)}. Use a token that is limited to one.")
    if not found:
        known = [project["name"] for project in server.call("GET", "/projects")["items"]]
        raise NotFound(f"There is no project named {quoted(name)}.", hint=nearest(name, known))
    return int(found[0])
