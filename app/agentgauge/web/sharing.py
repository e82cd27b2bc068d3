"""A link as it is handed to other people."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

import segno
from starlette.requests import Request

from agentgauge.web.dependencies import base_url


@dataclass(frozen=True, slots=True)
class SharedLink:
    """`qr_code` is a PNG image, as a data URL. A `local_only` link works on no other computer."""

    url: str
    qr_code: str
    local_only: bool


def shared_link(request: Request, secret: str) -> SharedLink:
    url = f"{base_url(request)}/links/{secret}"
    return SharedLink(url, segno.make_qr(url, error="m").png_data_uri(scale=12), is_local_only(request))


def is_local_only(request: Request) -> bool:
    host = urlsplit(base_url(request)).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
