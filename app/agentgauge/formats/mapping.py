"""A mapping: the options that made a file read rightly, saved as JSON for next time."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions
from agentgauge.wording import nearest, quoted

VERSION = 1

_FIELDS = tuple(ReadOptions.__dataclass_fields__)


def to_mapping(options: ReadOptions) -> dict[str, Any]:
    settled = {name: value for name in _FIELDS if (value := getattr(options, name))}
    return {"version": VERSION, **msgspec.to_builtins(settled)}


def from_mapping(document: object, name: str = "The mapping") -> ReadOptions:
    if not isinstance(document, dict):
        raise BadInput(f'{name} must be a JSON object, such as {{"roles": {{"ai": "variant"}}}}.')
    if document.get("version", VERSION) != VERSION:
        raise BadInput(f"{name} is of version {quoted(document['version'])}. Upgrade AgentGauge to use it.")
    for key in document:
        if key != "version" and key not in _FIELDS:
            raise BadInput(
                f"{name} has the unknown key {quoted(key)}.", hint=nearest(key, _FIELDS), field=key
            )
    try:
        return msgspec.convert(document, ReadOptions)
    except msgspec.ValidationError as error:
        raise BadInput(f"{name} cannot be used: {error}.") from None


def parse_mapping(text: str | bytes, name: str = "The mapping") -> ReadOptions:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{name} is not JSON: {error}.") from None
    return from_mapping(document, name)


def load_mapping(path: Path) -> ReadOptions:
    try:
        return parse_mapping(path.read_bytes(), str(path))
    except OSError as error:
        raise BadInput(f"{path}: the mapping cannot be read ({error.strerror}).") from None


def overlaid(saved: ReadOptions, typed: ReadOptions) -> ReadOptions:
    """Overrule saved options with those that were typed. A typed role takes that role from the saved columns."""
    overruled = set(typed.roles.values()) - {"metric", "ignore"}
    kept = {name: role for name, role in saved.roles.items() if role not in overruled}
    settled = {name: value for name in _FIELDS if (value := getattr(typed, name))}
    base = replace(saved, variant=None) if typed.variant_from else saved
    return replace(base, **{**settled, "roles": kept | dict(typed.roles)})


def with_overlap(options: ReadOptions, *, replacing: bool, keeping_both: bool) -> ReadOptions:
    if replacing and keeping_both:
        raise BadInput(
            "Runs cannot both replace earlier ones and count beside them. Choose one.", field="replace"
        )
    return replace(
        options, overlap="replace" if replacing else "keep_both" if keeping_both else options.overlap
    )
