"""How uvicorn serves the app: with httptools, which is several times as quick as its own parser, and two mends."""

import httptools
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

LARGEST_HEAD = 64 * 1024


def options_for(app: ASGIApp, *, seconds_to_finish: int = 5) -> uvicorn.Config:
    """Serve on the sockets that the server is given, or else on any free port of this machine.

    There is no access log, because the addresses of links are secrets.
    """
    return uvicorn.Config(
        app,
        port=0,
        http=_Connection,
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=seconds_to_finish,
    )


class _Connection(HttpToolsProtocol):
    """One client's connection.

    httptools keeps headers of any size, and so would let anybody fill the memory. It also drops the body of a
    request that offers another protocol, as Java's client does with every first request.
    """

    _bytes_of_headers = 0

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        # A piece of the body or the request's end starts the count again, so only headers and trailers pile up.
        self._bytes_of_headers += len(data)
        try:
            while offered := self._read(data):
                data = offered
        except httptools.HttpParserError:
            self.send_400_response("This is not an HTTP request.")
            return
        if self._bytes_of_headers > LARGEST_HEAD:
            self.send_400_response(f"The request's address and headers are over {LARGEST_HEAD // 1024} KB.")

    def on_headers_complete(self) -> None:
        self._bytes_of_headers = 0
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._bytes_of_headers = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._bytes_of_headers = 0
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def _read(self, data: bytes) -> bytes | None:
        """Parse the data. If a request offers another protocol, return it without the offer, to be read again."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            kept = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
            if len(kept) == len(self.headers):
                raise httptools.HttpParserError("A tunnel was asked for.") from None
            line = b"%s %s HTTP/%s" % (
                self.parser.get_method(),
                self.url,
                self.parser.get_http_version().encode(),
            )
            self.parser = httptools.HttpRequestParser(self)
            return b"\r\n".join([line, *kept, b"", data[offer.args[0] :]])
        return None
