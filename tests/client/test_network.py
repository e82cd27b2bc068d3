"""Proxies and certificates. Every server here is the test's own, on a loopback address."""

import os
import select
import socket
import socketserver
import threading

import httpx
import pytest

from agentgauge.client import network
from agentgauge.client.connection import Connection


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """No proxy of the developer's applies, and the test's server counts as one on another machine."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(network, "_LOOPBACK", ())
    return monkeypatch.setenv


@pytest.fixture
def socks(url):
    """A SOCKS5 proxy that leads only to the test's server, or with `broken` answers nonsense."""

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            near = self.request
            near.recv(64)
            near.sendall(b"What?" if proxy.broken else b"\5\0")
            if proxy.broken or not near.recv(64):
                return
            near.sendall(b"\5\0\0\1" + bytes(6))
            proxy.used = True
            with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as far:
                while data := (source := select.select([near, far], [], [])[0][0]).recv(65536):
                    (far if source is near else near).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.used = proxy.broken = False
        proxy.daemon_threads = True
        proxy.address = f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield proxy
        proxy.shutdown()


@pytest.mark.parametrize(
    ("exempt", "server", "direct"),
    [
        ("::1/128, fd00::/8", "http://[fd00::5]:8000", True),
        ("::1/128,[::1]", "http://gauge.test", False),
        ("10.0.0.0/8", "http://10.2.3.4", True),
        ("10.0.0.0/8", "http://192.0.2.1", False),
        ("other.test,*", "http://gauge.test", True),
        (".Lab.test", "https://gauge.lab.test", True),
        ("lab.test", "https://biglab.test", False),
        ("http://gauge.test:8000", "http://gauge.test:8000", True),
        ("gauge.test:9000", "http://gauge.test:8000", False),
    ],
)
def test_no_proxy_may_name_networks_domains_and_ports(environment, exempt, server, direct):
    environment("ALL_PROXY", "proxy.test:3128")
    environment("NO_PROXY", exempt)
    assert (network.proxy_for(httpx.URL(server)) is None) == direct


def test_settings_that_do_not_concern_the_server_do_no_harm(environment, url, token, project):
    environment("NO_PROXY", "::1/128")
    environment("HTTPS_PROXY", "gopher://proxy.test")
    environment("SSL_CERT_FILE", "gone.pem")
    with Connection(url, token) as server:
        assert server.call("GET", "/projects")["total"] == 1


@pytest.mark.parametrize("scheme", ["socks5h", "socks"])
def test_a_run_is_delivered_through_a_socks_proxy(environment, socks, start, read, scheme):
    environment("ALL_PROXY", f"{scheme}://{socks.address}")
    with start() as run:
        run.log({"depth": 4})
    run._courier._server.close()
    assert socks.used and read(run.id, "depth")["values"] == [4]


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("SSL_CERT_FILE", "gone.pem", 'SSL_CERT_FILE names "gone.pem"'),
        ("SSL_CERT_FILE", __file__, "no certificate can be read"),
        ("HTTPS_PROXY", "socks4://me:secret@{}", "HTTPS_PROXY is not"),
        ("ALL_PROXY", "socks5://me:secret@{}", "the proxy socks5://127.0.0.1"),
    ],
)
def test_a_gate_that_cannot_connect_does_not_blame_the_build(environment, socks, cli, url, name, value, told):
    socks.broken = True
    environment(name, value.format(socks.address))
    ended = cli("gate", "--project", "Harbour", "--url", url.replace("http", "https"))
    assert ended.code == 2 and told in ended.err
    assert "Traceback" not in ended.err and "secret" not in ended.err


def test_nor_does_a_gate_that_fails_in_an_unforeseen_way(cli, url, monkeypatch):
    monkeypatch.setattr(Connection, "call", lambda *_, **__: {})
    ended = cli("gate", "--project", "Harbour", "--url", url)
    assert ended.code == 2 and "KeyError" in ended.err
