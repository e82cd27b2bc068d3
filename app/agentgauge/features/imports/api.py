"""The REST API of imports, and the options for reading files as the fields of a form."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request, Response

from agentgauge.errors import BadInput
from agentgauge.features.imports import drafts, history
from agentgauge.features.imports.history import Import
from agentgauge.features.imports.uploads import UploadedFile
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.mapping import from_mapping, overlaid, parse_mapping, with_overlap
from agentgauge.web.bodies import Body, encoded
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn, option_namer
from agentgauge.web.forms import Form, Submitted
from agentgauge.wording import nearest, quoted

SETTINGS = (
    "variant",
    "variant_from",
    "decimal",
    "delimiter",
    "encoding",
    "sheet",
    "pattern",
    "time_format",
    "format",
    "overlap",
)
SWITCHES = ("replace", "keep_both")
ROLE_FIELDS = {
    "variant_by": "variant",
    "run_by": "run",
    "step_by": "step",
    "agent_by": "agent",
    "scenario_by": "scenario",
    "task_by": "task",
    "state_by": "state",
    "metric": "metric",
    "ignore": "ignore",
}

_LARGEST_MAPPING = 1_000_000


def uploads_in(form: Form) -> list[UploadedFile]:
    return [UploadedFile(file.filename or "", file.file) for file in form.files("file")]


def options_in(form: Form) -> ReadOptions:
    """Read the options from a form: a `mapping`, as text or a file, overruled by fields named like the flags."""
    saved = next((file.file.read(_LARGEST_MAPPING) for file in form.files("mapping")), form.text("mapping"))
    typed: dict[str, Any] = {name: form.text(name) for name in SETTINGS if form.text(name)}
    typed["roles"] = {
        column: role for name, role in ROLE_FIELDS.items() for column in form.texts(name) if column
    }
    options = overlaid(parse_mapping(saved) if saved else ReadOptions(), from_mapping(typed, "The form"))
    return with_overlap(options, replacing=_is_on(form, "replace"), keeping_both=_is_on(form, "keep_both"))


def _is_on(form: Form, name: str) -> bool:
    if (text := form.text(name).lower()) not in ("", "true", "1", "false", "0"):
        raise BadInput(f"The field {name} must be true or false.", field=name)
    return text in ("true", "1")


router = APIRouter(tags=["imports"])

_FIELDS: dict[str, Any] = {
    "file": {"type": "array", "items": {"type": "string", "format": "binary"}},
    "mapping": {"type": "string", "description": "A saved mapping, as JSON."},
    **{name: {"type": "array", "items": {"type": "string"}} for name in ROLE_FIELDS},
    **{name: {"type": "string"} for name in SETTINGS},
    **{name: {"type": "boolean"} for name in SWITCHES},
}
_UNDER_WAY: dict[int | str, dict[str, Any]] = {
    202: {"description": "A job is reading the files", "content": {"application/json": {}}}
}
_UPLOAD = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": {"type": "object", "required": ["file"], "properties": _FIELDS}}
        },
    }
}


class MappingChange(Body):
    mapping: dict[str, Any]


@router.post("/projects/{project_id}/imports", status_code=201, openapi_extra=_UPLOAD, responses=_UNDER_WAY)
def start_import(
    project_id: int, form: Submitted, caller: SignedIn, db: Db, settings: Config, preview: bool = False
) -> Response:
    """Import the files, all or nothing. With `preview`, keep them as a draft to look at and confirm.

    Past 5 MB the reply is 202, and the import is to be polled until it has no `job`.
    """
    for name in form.data:
        if name not in _FIELDS:
            hint = "Put it in the address: ?preview=true." if name == "preview" else nearest(name, _FIELDS)
            raise BadInput(f"{quoted(name)} is not a field of this request.", hint=hint, field=name)
    files, options = uploads_in(form), options_in(form)
    if not files:
        raise BadInput(
            'No file came. Send a form with the field "file": curl -F file=@results.csv', field="file"
        )
    try:
        started = drafts.start(
            db, caller, settings, project_id=project_id, files=files, options=options, confirmed=not preview
        )
    except BadInput as refusal:
        typed = (name for name in ROLE_FIELDS for it in form.texts(name) if refusal.field == f"roles.{it}")
        refusal.field = next(typed, refusal.field)
        raise
    return _reply(form.request, started, 201)


@router.get("/projects/{project_id}/imports")
def list_imports(request: Request, project_id: int, window: Paging, caller: SignedIn, db: Db) -> Response:
    page = history.list_imports(db, caller, project_id=project_id, window=window)
    return encoded(replace(page, items=[found.worded(option_namer(request)) for found in page.items]))


@router.get("/imports/{import_id}")
def get_import(request: Request, import_id: int, caller: SignedIn, db: Db) -> Response:
    return encoded(history.get(db, caller, import_id=import_id).worded(option_namer(request)))


@router.patch("/imports/{import_id}", responses=_UNDER_WAY)
def change_mapping(
    request: Request, import_id: int, body: MappingChange, caller: SignedIn, db: Db, settings: Config
) -> Response:
    """Preview a draft again, with another mapping."""
    return _reply(
        request, drafts.preview(db, caller, settings, import_id=import_id, options=from_mapping(body.mapping))
    )


@router.post("/imports/{import_id}/confirm", responses=_UNDER_WAY)
def confirm_import(request: Request, import_id: int, caller: SignedIn, db: Db, settings: Config) -> Response:
    confirmed = drafts.confirm(db, caller, settings, import_id=import_id)
    confirmed.raise_refusal()
    return _reply(request, confirmed)


@router.delete("/imports/{import_id}", status_code=204)
def discard_import(import_id: int, caller: SignedIn, db: Db, settings: Config) -> None:
    """Drop a draft, and stop any work on it."""
    drafts.discard(db, caller, settings, import_id=import_id)


@router.post("/imports/{import_id}/undo")
def undo_import(request: Request, import_id: int, caller: SignedIn, db: Db) -> Response:
    return _reply(request, history.undo(db, caller, import_id=import_id))


@router.post("/imports/{import_id}/redo")
def redo_import(request: Request, import_id: int, caller: SignedIn, db: Db) -> Response:
    return _reply(request, history.redo(db, caller, import_id=import_id))


def _reply(request: Request, found: Import, status: int = 200) -> Response:
    response = encoded(found.worded(option_namer(request)))
    response.status_code = 202 if found.job else status
    response.headers["Location"] = f"/api/v1/imports/{found.id}"
    return response
