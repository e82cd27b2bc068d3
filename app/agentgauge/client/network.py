"""Finds the proxy and the certificates that the environment names for one server.

httpx would read all of them at once, and raise for a setting that has nothing to do with this server.
"""

from __future__ import annotations

import os
import re
import ssl
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import ip_address, ip_network
from urllib.request import getproxies

import httpx

from agentgauge.errors import BadInput
from agentgauge.wording import quoted

# What a request raises when no answer comes. httpx lets the errors of its optional SOCKS library through.
FAULTS: tuple[type[Exception], ...] = (httpx.RequestError,)
with suppress(ImportError):
    from socksio import SOCKSError

    FAULTS += (SOCKSError,)

# A proxy could not reach this machine's own server.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def proxy_for(server: httpx.URL) -> httpx.Proxy | None:
    proxies = getproxies()
    scheme = server.scheme if server.scheme in proxies else "all"
    exempt = (*_LOOPBACK, *proxies.get("no", "").replace(",", " ").lower().split())
    if scheme not in proxies or any(_covers(entry, server) for entry in exempt):
        return None
    kind, _, address = proxies[scheme].strip().rpartition("://")
    if kind.startswith("socks") and not find_spec("socksio"):
        raise BadInput(
            f'{scheme.upper()}_PROXY names a SOCKS proxy, which needs `pip install "httpx[socks]"`. '
            f"Install that, or add {server.host} to NO_PROXY."
        )
    try:
        # GNOME writes `socks://`.
        return httpx.Proxy(f"{'socks5' if kind == 'socks' else kind or 'http'}://{address}")
    except (ValueError, httpx.InvalidURL):
        # The value is not shown, since it may hold a password.
        raise BadInput(
            f"{scheme.upper()}_PROXY is not the address of an HTTP or SOCKS5 proxy. "
            f"Write it like http://proxy:3128, or add {server.host} to NO_PROXY."
        ) from None


def certificates_for(server: httpx.URL) -> ssl.SSLContext:
    if server.scheme != "https":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise BadInput(
            f"SSL_CERT_FILE names {quoted(os.environ.get('SSL_CERT_FILE', ''), 200)}, from which no certificate "
            f"can be read ({error.strerror}). Correct it, or unset it."
        ) from None


def _covers(entry: str, server: httpx.URL) -> bool:
    """Tell whether an entry of NO_PROXY is `*`, or the server's network, host or domain, perhaps with its port."""
    entry = re.sub(f":{server.port}$", "", entry.rpartition("://")[2]).strip("[]/")
    with suppress(ValueError):
        return ip_address(server.host) in ip_network(entry, strict=False)
    return entry == "*" or f".{server.host}".endswith(f".{entry.lstrip('*.')}")
