import socketserver
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest

from agentgauge.client.connection import Connection, Unreachable
from tests.support.programs import required


def test_a_certificate_that_is_not_trusted_is_named_as_the_fault(tmp_path):
    pem = tmp_path / "server.pem"
    options = ["req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run(
        [required("openssl"), *options, "-keyout", pem, "-out", pem], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)

    def greet(connection, *_):
        with suppress(OSError):
            context.wrap_socket(connection, server_side=True).close()

    with socketserver.TCPServer(("127.0.0.1", 0), greet) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with (
            Connection(f"https://127.0.0.1:{server.server_address[1]}", "token") as client,
            pytest.raises(Unreachable, match="Set SSL_CERT_FILE"),
        ):
            client.call("GET", "/projects")
