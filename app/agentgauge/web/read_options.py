"""Files, and the options for reading them, as the fields of a form."""

from typing import Any

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.mapping import from_mapping, overlaid, parse_mapping, with_overlap
from agentgauge.services.imports.uploads import Upload
from agentgauge.web.forms import Form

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


def uploads_in(form: Form) -> list[Upload]:
    return [Upload(file.filename or "", file.file) for file in form.files("file")]


def options_in(form: Form) -> ReadOptions:
    """A `mapping`, as text or as a file, overruled by fields named like the command line's options."""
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
