"""`agentgauge import`: files into the local database, or onto a server."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from rich.progress import Progress

from agentgauge import settings
from agentgauge.access import credentials
from agentgauge.cli.options import with_read_options
from agentgauge.cli.output import notices, print_json, print_warnings, say
from agentgauge.client.connection import Connection
from agentgauge.errors import BadInput
from agentgauge.features.imports import drafts
from agentgauge.features.imports.history import Import
from agentgauge.features.imports.summary import outcome
from agentgauge.features.projects import projects
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.mapping import to_mapping
from agentgauge.formats.reading import Reading, read_files
from agentgauge.formats.tables.parquet import folder_cells
from agentgauge.store.migrate import open_database
from agentgauge.wording import count, quoted

app = typer.Typer()

_POLL_SECONDS = 0.3


@app.command("import")
@with_read_options
def import_command(
    files: Annotated[
        list[Path], typer.Argument(help="Files or folders.", metavar="FILE...", show_default=False)
    ],
    project: Annotated[str, typer.Option(help="The project's name. It is made if need be.", metavar="NAME")],
    options: ReadOptions,
    url: Annotated[
        str | None,
        typer.Option("--url", help="A server. Else AGENTGAUGE_URL, else the local database.", metavar="URL"),
    ] = None,
    token: Annotated[
        str | None,
        typer.Option("--token", help="The server's token. Else AGENTGAUGE_TOKEN.", metavar="TOKEN"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the import as JSON.")] = False,
) -> None:
    """Add measurements and journals to a project: all of them, or none."""
    done = import_files(files, project=project, options=options, url=url, token=token)
    assert done.summary is not None
    print_warnings(done.summary.warnings)
    if as_json:
        print_json(done)
        return
    if repeats := sum(file.added_by is not None for file in done.summary.files):
        say(f"Passed over {count(repeats, 'file')} that {quoted(project)} already holds.")
    if done.summary.totals.runs:
        said = outcome(done.summary)
        say(f"{said} {'to' if said.startswith('Added') else 'into'} {quoted(project)}.")
        say(f"Design: {done.summary.design}.")
    if done.summary.counts:
        say(f"Runs: {done.summary.counts}.")


def import_files(
    paths: Sequence[Path],
    *,
    project: str,
    options: ReadOptions,
    url: str | None = None,
    token: str | None = None,
) -> Import:
    """Import to the server at `url` or `AGENTGAUGE_URL`, else to the local database, and wait for the end."""
    config = settings.from_environment()
    # Most faults show at once, before a project is made or a byte is sent.
    reading = read_files(paths, options, config.limits)
    with _progress_bar() as progress:
        if url or token or os.environ.get("AGENTGAUGE_URL"):
            with Connection(url, token, timeout=600) as server:
                return _send(server, project, reading, options, progress)
        with closing(open_database(config.database_url)) as db:
            caller = credentials.administrator(db)
            project_id = projects.create(db, caller, name=project, exist_ok=True).id
            return drafts.add_paths(
                db, caller, config, project_id=project_id, paths=paths, options=options, progress=progress
            )


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], bool]]:
    console = notices()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Importing", total=1)

        def show(share: float) -> bool:
            bar.update(task, completed=share)
            return True

        yield show


def _send(
    server: Connection,
    project: str,
    reading: Reading,
    options: ReadOptions,
    progress: Callable[[float], bool],
) -> Import:
    project_id = server.call("POST", "/projects", json={"name": project, "exist_ok": True})["id"]
    files = [("file", (name, _LazyFile(path))) for path, name in _upload_names(reading, options).items()]
    mapping = msgspec.json.encode(to_mapping(options)).decode()
    reply = server.call("POST", f"/projects/{project_id}/imports", files=files, data={"mapping": mapping})
    while reply["job"]:
        progress(reply["job"]["progress"])
        time.sleep(_POLL_SECONDS)
        reply = server.call("GET", f"/imports/{reply['id']}")
    if reply["state"] != "done":
        server.call("DELETE", f"/imports/{reply['id']}")
        raise BadInput(reply["error"] or "The import was cancelled on the server. Nothing was added.")
    done = msgspec.convert(reply, Import)
    if done.summary is not None:
        done.summary.warnings += reading.skipped_warnings
    return done


def _upload_names(reading: Reading, options: ReadOptions) -> dict[Path, str]:
    """Names with as many folders as variants may be named after, and no more of this machine's paths."""
    places = {file.path: Path(file.location) for file in reading.formats}
    try:
        root = Path(os.path.commonpath([place.parent for place in places.values()]))
    except ValueError:
        raise BadInput("These files are on different drives. Import them a drive at a time.") from None
    by_folder = options.variant_from == "folder" or any(
        f.name == "tensorboard" for f in reading.formats.values()
    )
    for file in reading.formats:
        # A partitioned table's folders are its columns.
        if file.source.kind == "parquet" and (cells := folder_cells(file)):
            root = min(root, Path(file.location.parents[len(cells)]), key=lambda path: len(path.parts))
    if by_folder or reading.bundles or reading.has_folders:
        root = root.parent
    while any(
        file.label in root.parts
        and file.label not in places[file.path].relative_to(root).parts
        and file.label != file.location.stem
        for file in reading.formats
    ):
        root = root.parent
    return {path: place.relative_to(root).as_posix() for path, place in places.items()}


class _LazyFile:
    """Open only while it is being sent, as a folder may hold more files than a process may have open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._at = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (self._path.stat().st_size if whence == os.SEEK_END else 0)
        return self._at

    def tell(self) -> int:
        return self._at

    def read(self, size: int = -1) -> bytes:
        with self._path.open("rb") as stream:
            stream.seek(self._at)
            data = stream.read(size)
        self._at += len(data)
        return data
