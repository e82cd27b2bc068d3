"""The base of every pydantic model that is given users' input."""

from contextlib import suppress
from itertools import islice
from typing import Any

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, model_validator
from pydantic_core import CoreSchema


def _stop_at_first_fault(schema: Any, handler: GetCoreSchemaHandler, seen: set[int]) -> None:
    """Set `fail_fast` on every collection in a schema, and in those that it refers to."""
    if not isinstance(schema, dict | list) or id(schema) in seen:
        return
    seen.add(id(schema))
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "tuple", "dict"):
            schema["fail_fast"] = True
        elif schema.get("type") == "definition-ref":
            with suppress(LookupError):  # It refers back to a schema that is still being made.
                _stop_at_first_fault(handler.resolve_ref_schema(schema), handler, seen)
    for part in schema.values() if isinstance(schema, dict) else schema:
        _stop_at_first_fault(part, handler, seen)


class Closed(BaseModel):
    """Input in which a mistyped key is refused rather than ignored.

    A fault takes over a kilobyte to describe, and a reply names only the first few. So few are looked for.
    """

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _with_few_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        unknown = islice((key for key in given if key not in cls.model_fields), 3)
        return {key: given[key] for key in (*cls.model_fields, *unknown) if key in given}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler(source)
        _stop_at_first_fault(schema, handler, set())
        return schema
