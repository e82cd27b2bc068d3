"""A link as it is handed to other people."""

from dataclasses import dataclass

import segno
from starlette.requests import Request

from agentgauge.web.dependencies import base_url


@dataclass(frozen=True, slots=True)
class SharedLink:
    """A link with its `qr_code`, which is a PNG image as a data URL."""

    url: str
    qr_code: str


def shared_link(request: Request, secret: str) -> SharedLink:
    url = f"{base_url(request)}/links/{secret}"
    return SharedLink(url, segno.make_qr(url, error="m").png_data_uri(scale=12))
