"""JSON bodies: pydantic models for most routes, and msgspec on the raw bytes for the hot ones."""

import json
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from fastapi import Depends, Request, Response
from pydantic import BaseModel, ConfigDict

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats

T = TypeVar("T")


class Body(BaseModel):
    """A request's body, in which a mistyped key is refused rather than ignored."""

    model_config = ConfigDict(extra="forbid")


async def _raw(request: Request) -> bytes:
    return await request.body()


RawBody = Annotated[bytes, Depends(_raw)]


def decode(body: bytes, shape: type[T]) -> T:
    """A raw body as `shape`. Also takes the bare NaN and Infinity that Python's `json` writes."""
    try:
        try:
            return msgspec.json.decode(body, type=shape)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            # Encoding it again refuses half a character, as the first attempt does.
            return msgspec.msgpack.decode(msgspec.msgpack.encode(json.loads(body)), type=shape)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        place = place.strip(".`")
        raise BadInput(f"{place or 'The request'}: {cause}.", field=place or None) from None
    except (ValueError, OverflowError, RecursionError) as error:
        raise BadInput(f"The request's body is not JSON: {error}.") from None


def declares(shape: type) -> dict[str, Any]:
    """The `openapi_extra` that documents a raw body of this shape."""
    (schema,), parts = msgspec.json.schema_components([shape], ref_template="{name}")
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": _inline(schema, parts)}}}
    }


def encoded(document: object) -> Response:
    """A reply that skips pydantic, for large documents."""
    return Response(msgspec.json.encode(document), media_type="application/json")


def json_numbers(values: Floats) -> list[float | str]:
    """The values, with those that JSON lacks as "NaN", "Infinity" and "-Infinity"."""
    numbers: list[float | str] = values.tolist()
    for index in np.flatnonzero(~np.isfinite(values)):
        numbers[index] = json.dumps(numbers[index])
    return numbers


def json_steps(steps: Floats) -> list[float | None]:
    """Whole steps as integers. A point without a step has null."""
    with np.errstate(invalid="ignore"):
        whole = steps.astype(np.int64)
    listed: list[float | None] = (whole if np.array_equal(whole, steps) else steps).tolist()
    for index in np.flatnonzero(np.isnan(steps)):
        listed[index] = None
    return listed


def _inline(schema: Any, parts: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inline(item, parts) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inline(parts[schema["$ref"]], parts)
    return {key: _inline(value, parts) for key, value in schema.items()}
