"""`agentgauge gate`: gate a project's newest build, after importing it if its files are given."""

import os
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from agentgauge.access import credentials
from agentgauge.cli.gating import Gating, read_tree, show_gate, with_gating
from agentgauge.cli.imports import import_files
from agentgauge.cli.options import with_read_options
from agentgauge.cli.output import print_json, print_warnings, results
from agentgauge.client.connection import Connection
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.history import gates
from agentgauge.features.projects import projects
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import Change
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.scoring.gates.gate import Gate
from agentgauge.scoring.gates.options import GateOptions
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.scoring.trees.files import to_document
from agentgauge.scoring.trees.tree import Tree
from agentgauge.settings import from_environment
from agentgauge.store.migrate import open_database
from agentgauge.wording import count, listing, nearest, quoted

app = typer.Typer()


@dataclass(frozen=True, slots=True)
class _Request:
    """`project_id` is known after an import. `details` are to be set on the candidate."""

    project: str
    project_id: int | None
    tree: Tree | None
    options: GateOptions
    details: Change
    accept: bool


def _build(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="About the imported build")


@app.command()
@with_read_options
@with_gating
def gate(
    project: Annotated[str, typer.Option(help="The project's name.", metavar="NAME")],
    options: ReadOptions,
    gating: Gating,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="A build to import first.")
    ] = None,
    tree_file: Annotated[
        Path | None, typer.Option("--tree", help="Else the project's tree.", metavar="FILE")
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="A server. Else AGENTGAUGE_URL, else the local database.")
    ] = None,
    token: Annotated[str | None, typer.Option(help="The server's token. Else AGENTGAUGE_TOKEN.")] = None,
    commit: Annotated[str | None, _build("Its commit.", "HASH")] = None,
    note: Annotated[str | None, _build("What changed in it.", "TEXT")] = None,
    date: Annotated[
        str | None, _build("When it was made, in ISO 8601. Else the date in its name, or now.", "DATE")
    ] = None,
    accept: Annotated[
        bool,
        typer.Option(
            "--accept", help="The build's drop is meant: hold later builds to it.", rich_help_panel="Gate"
        ),
    ] = False,
) -> None:
    """Exit 1 unless a project's build is as good as its pinned baseline or, with none pinned, the last good build."""
    details = Change(commit=commit, note=note, date=_date(date))
    if details != Change() and not files:
        raise BadInput("--commit, --note and --date describe a build that is imported. Give its files.")
    tree = None if tree_file is None else read_tree(tree_file, from_environment().limits)
    gate_options = gating.options
    if tree and gate_options.node is not None:
        tree.find(gate_options.node)
    imported = None
    if files:
        gate_options = replace(gate_options, candidate=_candidate_in(files, options, gate_options.candidate))
        imported = import_files(files, project=project, options=options, url=url, token=token)
        if imported.summary and gate_options.candidate:
            candidate = imported.summary.renamed.get(gate_options.candidate, gate_options.candidate)
            gate_options = replace(gate_options, candidate=candidate)
    notes = imported.summary.warnings if imported and imported.summary else []
    request = _Request(
        project, imported.project_id if imported else None, tree, gate_options, details, accept
    )
    remote = url or token or os.environ.get("AGENTGAUGE_URL")
    result = _on_server(request, url, token) if remote else _locally(request)
    result = replace(result, warnings=(*notes, *result.warnings))
    gating.write_reports(result)
    print_warnings(result.warnings)
    if gating.as_json:
        print_json(result)
    else:
        show_gate(results(), result)
    if not result.passed:
        raise typer.Exit(1)


def _date(text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise BadInput(f"--date is {quoted(text)}. Write it like 2026-03-14 or 2026-03-14T02:00Z.") from None


def _candidate_in(files: list[Path], options: ReadOptions, candidate: str | None) -> str:
    """Read before they are imported, so that files which make several builds by mistake store nothing."""
    reading = read_files(files, options, from_environment().limits)
    builds = list(dict.fromkeys(run.variant for run in reading))
    if candidate is None and len(builds) > 1:
        raise BadInput(
            f"These files hold {count(len(builds), 'variant')}: {listing(map(quoted, builds))}. To make them one "
            "build, add --variant NAME or --variant-from folder. To import them all, name the --candidate."
        )
    return builds[0] if candidate is None else known_variant(candidate, builds, "candidate")


def _on_server(request: _Request, url: str | None, token: str | None) -> Gate:
    with Connection(url, token, timeout=600) as server:
        home = f"/projects/{request.project_id or _find_project(server, request.project)}"
        if request.details != Change():
            given = {k: v for k, v in msgspec.to_builtins(request.details).items() if v is not None}
            server.call("POST", f"{home}/variants", json=given | {"name": request.options.candidate})
        body = asdict(request.options) | {"tree": request.tree and to_document(request.tree)}
        result = msgspec.convert(server.call("POST", f"{home}/gate", json=body), Gate)
        if request.accept:
            server.call("POST", f"{home}/variants", json={"name": result.candidate, "accepted": True})
            body["candidate"] = result.candidate
            result = msgspec.convert(server.call("POST", f"{home}/gate", json=body), Gate)
        return result


def _find_project(server: Connection, name: str) -> int:
    found = [project["id"] for project in server.call("GET", "/projects", params={"name": name})["items"]]
    if len(found) > 1:
        raise BadInput(f"{len(found)} projects are named {quoted(name)}. Use a token that is limited to one.")
    if not found:
        known = [project["name"] for project in server.call("GET", "/projects")["items"]]
        raise NotFound(f"There is no project named {quoted(name)}.{nearest(name, known)}")
    return int(found[0])


def _locally(request: _Request) -> Gate:
    config = from_environment()
    with closing(open_database(config.database_url, silent_after_seconds=config.silent_after_seconds)) as db:
        caller, candidate = credentials.administrator(db), request.options.candidate
        project_id = projects.by_name(db, caller, name=request.project).id
        if request.details != Change() and candidate is not None:
            variants.put(db, caller, project_id=project_id, name=candidate, change=request.details)
        result = gates.run(db, caller, project_id=project_id, options=request.options, tree=request.tree)
        if request.accept:
            variants.put(
                db, caller, project_id=project_id, name=result.candidate, change=Change(accepted=True)
            )
            options = replace(request.options, candidate=result.candidate)
            result = gates.run(db, caller, project_id=project_id, options=options, tree=request.tree)
        return result
