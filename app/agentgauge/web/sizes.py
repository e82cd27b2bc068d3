"""How large a request's body may be, in bytes and in the values that it is parsed into."""

import json
import re
from dataclasses import dataclass
from itertools import islice

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message, Receive

from agentgauge.errors import TooLarge
from agentgauge.records.limits import MEGABYTE, Limits
from agentgauge.wording import number

_UPLOAD_PATHS = re.compile(
    r"(/api/v1)?/(projects/[^/]+/imports|archives)$|/mlflow/api/2\.0/mlflow-artifacts/artifacts/"
)
# Its group is the link's secret.
LINK_PATH = re.compile(r"(?:/api/v1)?/links/([^/]*)")
# What leads up to the next value of a JSON text: anything, strings too, and then a comma or an opening bracket.
_JSON_VALUE = re.compile(r'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?)*+.?', re.DOTALL)
_FIELD_BREAKS = {"application/x-www-form-urlencoded": b"&", "multipart/form-data": b"\r\n--"}

# A batch of points or events is read by a parser that stops at the first fault, so it may hold more.
BATCH_VALUES = 2_000_000


@dataclass(slots=True)
class RequestLimit:
    """What one request may send. An upload's `values` are not counted, since its files go to disk."""

    size: int
    values: int | None
    advice: str

    @property
    def too_long(self) -> str:
        return f"The request is larger than {number(self.size / MEGABYTE)} MB. {self.advice}"


def allowance_for(path: str, limits: Limits, *, signed_in: bool) -> RequestLimit:
    if not signed_in:
        # The largest rating form has 100 notes of 5,000 characters, and cites 20,000 lines.
        # Signing in may carry the form that was sent as a session ended.
        size, values = (2 * MEGABYTE, 25_000) if LINK_PATH.match(path) else (MEGABYTE, 100)
        return RequestLimit(min(size, limits.body_bytes), values, "Go back, and shorten the longest texts.")
    if _UPLOAD_PATHS.match(path):
        return RequestLimit(limits.upload_bytes, None, "Send it in parts, or raise AGENTGAUGE_MAX_UPLOAD_MB.")
    return RequestLimit(limits.body_bytes, 200_000, "Send it in parts, or raise AGENTGAUGE_MAX_BODY_MB.")


def within(allowance: RequestLimit, request: Request, receive: Receive) -> Receive:
    """Wrap `receive` so that it refuses a body past the allowance, before the part that passes it is parsed."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > allowance.size:
        raise TooLarge(allowance.too_long)
    counter = _Counter(request.headers.get("content-type", ""))

    async def receive_within_allowance() -> Message:
        part = await receive()
        counter.size += len(body := part.get("body", b""))
        # FastAPI turns any other exception raised here into a bare 400.
        if counter.size > allowance.size:
            raise HTTPException(413, allowance.too_long)
        if allowance.values and counter.passes(allowance.values, body, part.get("more_body", False)):
            raise HTTPException(413, f"The request holds more than {allowance.values:,} values. Send fewer.")
        return part

    return receive_within_allowance


class _Counter:
    """Counts a form's fields as they come, since they are parsed as they come, and JSON's values at its end."""

    def __init__(self, content_type: str) -> None:
        self.size = 0
        self._break = _FIELD_BREAKS.get(content_type.partition(";")[0].strip().lower())
        self._fields = 0
        self._parts: list[bytes] = []

    def passes(self, most: int, part: bytes, has_more: bool) -> bool:
        if self._break:
            self._fields += part.count(self._break)
            return self._fields > most
        self._parts.append(part)
        if has_more or self.size <= most:
            return False
        body, self._parts = b"".join(self._parts), []
        if sum(map(body.count, (b",", b"[", b"{"))) <= most:
            return False
        values = _JSON_VALUE.finditer(body.decode(json.detect_encoding(body), "replace"))
        return next(islice(values, most + 1, None), None) is not None
