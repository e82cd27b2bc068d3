"""JSON bodies: pydantic models for most routes, and msgspec on the raw bytes for the hot ones."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import Depends, Request, Response
from fastapi.responses import StreamingResponse

from agentgauge.errors import BadInput
from agentgauge.records.closed import Closed
from agentgauge.web.sizes import BATCH_VALUES

T = TypeVar("T")


class Body(Closed):
    """A request's body."""


async def raw_body(request: Request) -> bytes:
    request.state.allowance.values = BATCH_VALUES
    return await request.body()


RawBody = Annotated[bytes, Depends(raw_body)]


def decode(body: bytes, shape: type[T]) -> T:
    """Decode a raw body as `shape`. Also takes the bare NaN and Infinity that Python's `json` writes."""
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


def streamed(key: str, parts: Iterable[Sequence[object]], **others: object) -> Response:
    """Stream `{…others, key: […]}`, so that the client can read one part of a long list while the next is made."""

    def pieces() -> Iterator[bytes]:
        yield msgspec.json.encode({**others, key: []}).removesuffix(b"]}")
        for place, part in enumerate(filter(None, parts)):
            yield (b"," if place else b"") + memoryview(msgspec.json.encode(part))[1:-1]
        yield b"]}"

    return StreamingResponse(pieces(), media_type="application/json")


def _inline(schema: Any, parts: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inline(item, parts) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inline(parts[schema["$ref"]], parts)
    return {key: _inline(value, parts) for key, value in schema.items()}
