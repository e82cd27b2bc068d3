"""Add data: dropping files, their preview, and the project's earlier imports."""

import io
import json
import shlex
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from agentgauge.access import credentials
from agentgauge.access.roles import Caller
from agentgauge.charts.base import colours
from agentgauge.features.imports import drafts, history
from agentgauge.features.imports.api import ROLE_FIELDS, SETTINGS, uploads_in
from agentgauge.features.imports.history import Import
from agentgauge.features.imports.summary import ColumnSummary, describe, outcome
from agentgauge.features.imports.uploads import UploadedFile
from agentgauge.features.mlflow.matching import survey
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import variants
from agentgauge.features.trees import trees
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.mapping import from_mapping
from agentgauge.formats.reading import FORMATS
from agentgauge.records.limits import MEGABYTE
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn, base_url
from agentgauge.web.downloads import download
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import quoted

router = APIRouter(prefix="/projects/{project_id}/imports")

# Up to this size, the preview follows every keystroke.
_LIVE_BYTES = 2 * MEGABYTE
# The form's controls, by the command line's options that do the same.
_LABELS = {
    **{
        f"--{name.replace('_', '-')}": f"the role “{role.capitalize()}”" for name, role in ROLE_FIELDS.items()
    },
    **{f"--{name}": f"“{name.capitalize()}”" for name in ("delimiter", "encoding", "sheet", "format")},
    "--ignore": "the role “Left out”",
    "--decimal": "“Decimal mark”",
    "--time-format": "“Time format”",
    "--pattern": "pattern",
    "--replace": "the choice “Replace them”",
    "--keep-both": "the choice “Keep both”",
    "--variant": "the field “Or put all runs in”",
    "--variant-from folder": "the choice “Each file's folder”",
    "--variant-from file": "the choice “Each file's name”",
}


def _import(project: CurrentProject, import_id: int, caller: SignedIn, db: Db) -> Import:
    return history.get(db, caller, import_id=import_id, project_id=project.id)


CurrentImport = Annotated[Import, Depends(_import)]


@router.get("")
def add_data_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    return _add_data(request, project, window, caller, db)


@router.post("")
def upload(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db, settings: Config) -> Response:
    form.shown_by(lambda: _add_data(form.request, project, Window(), caller, db))
    files = uploads_in(form)
    # Not stripped: a table's first cell may be empty.
    if (pasted := "".join(form.texts("text"))).strip():
        name = form.text("name").replace("/", "-") or "pasted"
        files.append(UploadedFile(f"{name}.txt", io.BytesIO(pasted.encode())))
    draft = drafts.start(db, caller, settings, project_id=project.id, files=files, options=ReadOptions())
    return redirect(_address(draft))


@router.post("/token")
def make_token(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    made = credentials.create_token(
        db, caller, name=f"Logging to {project.name}"[:200], project_id=project.id
    )
    return _add_data(request, project, Window(), caller, db, token=made.token)


@router.get("/{import_id}")
def import_page(
    request: Request,
    project: CurrentProject,
    found: CurrentImport,
    caller: SignedIn,
    db: Db,
    confirmed: bool = False,
    compare: bool = False,
) -> Response:
    """Show an import's preview or its record.

    With `confirmed`, it leads on to the project once the import is stored; with `compare`, to its first tree.
    """
    if confirmed and found.state == "done" and "x-refresh" not in request.headers:
        return _onward(found, compare)
    earlier = history.list_imports(db, caller, project_id=project.id, window=Window(20)).items
    known = variants.names(db, caller, project_id=project.id)
    brought = [variant.name for variant in found.summary.variants] if found.summary else []
    players = (
        [each.name for each in found.summary.matches.players]
        if found.summary and found.summary.matches
        else []
    )
    names = list(dict.fromkeys([*known, *brought, *players]))
    return render(
        request,
        "imports/import.html",
        project=project,
        found=found,
        confirmed=confirmed,
        error=found.refusal and found.refusal.sentence(_LABELS),
        warnings=[it.sentence(_LABELS) for it in found.summary.diagnostics] if found.summary else [],
        described=describe(found.summary) if found.summary else "",
        options=from_mapping(found.mapping),
        columns=_columns(found),
        formats=[(known.name, known.title.removeprefix("a ").removeprefix("an ")) for known in FORMATS],
        live=found.size <= _LIVE_BYTES,
        known=known,
        colours=colours(names),
        first_verdict=len(names) > 1
        and not players
        and trees.of_project(db, caller, project_id=project.id) is None,
        model=next((other for other in earlier if other.state == "done" and len(other.mapping) > 1), None),
    )


@router.post("/{import_id}")
def preview_again(
    form: Submitted, project: CurrentProject, found: CurrentImport, caller: SignedIn, db: Db, settings: Config
) -> Response:
    if "like" in form:
        options = from_mapping(_import(project, form.integer("like", "The import"), caller, db).mapping)
        options = replace(options, overlap=None)
    else:
        options = _options(form)
    drafts.preview(db, caller, settings, import_id=found.id, options=options)
    return redirect(_address(found))


@router.post("/{import_id}/confirm")
def confirm(
    form: Submitted, found: CurrentImport, caller: SignedIn, db: Db, settings: Config, compare: bool = False
) -> Response:
    found = drafts.confirm(db, caller, settings, import_id=found.id, options=_options(form))
    if found.state == "done":
        return _onward(found, compare)
    return redirect(url(_address(found), confirmed=1, compare=1 if compare else None))


@router.post("/{import_id}/discard")
def discard(found: CurrentImport, caller: SignedIn, db: Db, settings: Config) -> Response:
    drafts.discard(db, caller, settings, import_id=found.id)
    return redirect(f"/projects/{found.project_id}/imports", "Nothing was added.")


@router.post("/{import_id}/undo")
def undo(project: CurrentProject, found: CurrentImport, caller: SignedIn, db: Db) -> Response:
    undone = history.undo(db, caller, import_id=found.id)
    return redirect(f"/projects/{project.id}/imports", f"{_contents(undone)} are taken out.")


@router.post("/{import_id}/redo")
def redo(
    form: Submitted, project: CurrentProject, found: CurrentImport, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: _add_data(form.request, project, Window(), caller, db))
    redone = history.redo(db, caller, import_id=found.id)
    return redirect(f"/projects/{project.id}/imports", f"{_contents(redone)} are back.")


@router.get("/{import_id}/mapping")
def download_mapping(found: CurrentImport) -> Response:
    mapping = {key: value for key, value in found.mapping.items() if key != "overlap"}
    text = json.dumps(mapping, indent=2, ensure_ascii=False) + "\n"
    return download(text, "mapping.json", "application/json")


def _add_data(
    request: Request, project: Project, window: Window, caller: Caller, db: Database, token: str | None = None
) -> Response:
    return render(
        request,
        "imports/add.html",
        project=project,
        imports=history.list_imports(db, caller, project_id=project.id, window=window),
        describe=describe,
        token=token,
        unmatched=survey.notice(db, caller, project_id=project.id),
        address=base_url(request),
        in_python=json.dumps(project.name, ensure_ascii=False),
        in_shell=shlex.quote(project.name),
    )


def _address(found: Import) -> str:
    return f"/projects/{found.project_id}/imports/{found.id}"


def _contents(found: Import) -> str:
    summary = found.summary
    kinds = (
        "runs"
        if not (summary and summary.matches)
        else "runs and matches"
        if summary.totals.runs
        else "matches"
    )
    return f"The {kinds} of {quoted(found.name)}"


def _onward(done: Import, compare: bool) -> Response:
    summary, notice = done.summary, "Nothing was new."
    if summary and summary.matches and summary.brings_any and not compare:
        fates = "" if summary.matches.new == summary.matches.total else f": {summary.matches.fates}"
        return redirect(f"/projects/{done.project_id}/matches", f"{outcome(summary)}{fates}.")
    if summary and summary.totals.runs:
        overlaps = summary.counts and (summary.counts.known or summary.counts.replaced)
        notice = f"{outcome(summary)}: {summary.counts}." if overlaps else f"{outcome(summary)}."
    return redirect(f"/projects/{done.project_id}{'/trees/new' if compare else ''}", notice)


def _options(form: Form) -> ReadOptions:
    """Read the preview's form as options. A column whose role is left empty keeps the one that is found for it."""
    roles = {name: role for name, role in zip(form.texts("column"), form.texts("role"), strict=False) if role}
    settings = {name: form.text(name) for name in SETTINGS if form.text(name)}
    return from_mapping({**settings, "roles": roles}, "The form")


def _columns(found: Import) -> list[ColumnSummary]:
    """List the columns that were read, and any that only the mapping names, so that its roles can be taken back."""
    columns = {column.name: column for column in found.summary.columns} if found.summary else {}
    roles = from_mapping(found.mapping).roles
    return [
        *columns.values(),
        *(ColumnSummary(name, roles[name], []) for name in roles if name not in columns),
    ]
