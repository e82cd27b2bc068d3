"""A mapping: the options that made a file read rightly, saved as JSON for next time."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import msgspec

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions, Role
from agentgauge.records.runs import Overlap
from agentgauge.wording import listing, nearest, quoted

VERSION = 1

_FIELDS = tuple(ReadOptions.__dataclass_fields__)
_CHOICES = {"decimal": (".", ","), "variant_from": ("folder", "file"), "overlap": get_args(Overlap)}


def to_mapping(options: ReadOptions) -> dict[str, Any]:
    settled = {name: value for name in _FIELDS if (value := getattr(options, name))}
    return {"version": VERSION, **msgspec.to_builtins(settled)}


def from_mapping(document: object, name: str = "The mapping") -> ReadOptions:
    if not isinstance(document, dict):
        raise BadInput(f'{name} must be a JSON object, such as {{"roles": {{"ai": "variant"}}}}.')
    if document.get("version", VERSION) != VERSION:
        raise BadInput(f"{name} is of version {quoted(document['version'])}. Upgrade AgentGauge to use it.")
    for key, value in document.items():
        if key != "version" and key not in _FIELDS:
            raise BadInput(
                f"{name} has the unknown key {quoted(key)}.", hint=nearest(key, _FIELDS), field=key
            )
        for given in value.values() if key == "roles" and isinstance(value, dict) else ():
            if given not in get_args(Role):
                raise BadInput(
                    f"{name} has the unknown role {quoted(given)}.", hint=_how_to_write(key), field=key
                )
        try:
            msgspec.convert({key: value}, ReadOptions)
        except msgspec.ValidationError:
            cause = f"{name} cannot have {quoted(value)} as its {key}."
            raise BadInput(cause, hint=_how_to_write(key), field=key) from None
    return msgspec.convert(document, ReadOptions)


def _how_to_write(key: str) -> str:
    if key == "roles":
        roles = get_args(Role)
        return f"Map each column's name to {listing(roles, most=len(roles), last='or')}."
    return f"Choose {listing(map(quoted, _CHOICES[key]), last='or')}." if key in _CHOICES else "Give text."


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
