"""What a real server makes of the bytes on a connection."""

import json
import socket
from http.client import HTTPResponse
from urllib.parse import urlsplit

import pytest

from agentgauge.features.runs import runs
from agentgauge.web.connections import LARGEST_HEAD

OFFER = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n"


@pytest.fixture
def line(url):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30) as connection:
        yield connection


def reply_on(line):
    with HTTPResponse(line) as reply:
        reply.begin()
        return reply.status, reply.read()


def test_a_request_that_offers_http_2_keeps_its_body_and_its_connection(line, token, db, caller, project):
    run = runs.start(db, caller, project_id=project, variant="A")
    head = f"POST /api/v1/runs/{run}/measurements HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    body = json.dumps({"points": [{"metric": "energy", "value": 2}]}).encode()
    sized = head.encode() + OFFER + b"Content-Length: %d\r\n\r\n" % len(body) + body
    chunked = (
        head.encode() + OFFER + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    )
    for request in (sized, chunked, sized):
        line.sendall(request)
        assert reply_on(line) == (200, b'{"stored":1}')
    assert runs.read_measurements(db, caller, run_id=run, metric="energy").values.tolist() == [2, 2, 2]


def test_headers_without_an_end_are_refused_but_many_that_end_are_not(line):
    start = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nCookie: "
    for _ in range(3):
        line.sendall(start + b"a" * (LARGEST_HEAD // 2) + b"\r\n\r\n")
        assert reply_on(line)[0] == 200
    line.sendall(start.ljust(LARGEST_HEAD + 1, b"a"))
    assert reply_on(line) == (400, b"The request's address and headers are over 64 KB.")


@pytest.mark.parametrize(
    "sent", [b"hello\r\n\r\n", b"CONNECT localhost:1 HTTP/1.1\r\nHost: localhost\r\n\r\n"]
)
def test_what_is_no_request_for_a_page_is_refused(line, sent):
    line.sendall(sent)
    assert reply_on(line) == (400, b"This is not an HTTP request.")
