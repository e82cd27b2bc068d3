"""Requests past a limit are refused by a server that has little memory, and honest ones still fit."""

import json
import socket
import sys

import httpx
import pytest

from tests.support.forms import Page, visit
from tests.support.oversized import one_shared_string

JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def keys(count, value="0"):
    return "{" + ",".join(f'"{key:x}":{value}' for key in range(count)) + "}"


def parts(count):
    part = '--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n\r\n'
    return part * count + "--b--\r\n", {"Content-Type": "multipart/form-data; boundary=b"}


def invited(api, project, **terms):
    """The path of a rater's own link."""
    api.post(f"/projects/{project}/runs", json={"variant": "A"})
    made = api.post(f"/projects/{project}/invitations", json={"variants": ["A"], **terms}).json()
    return "/links/" + api.post(f"/links/{made['secret']}/raters", json={"name": "Ana"}).json()["secret"]


def costly_requests(link, project, run):
    """Each with the status that refuses it."""
    many, deep, here = keys(900_000), "[" * 20_000 + "]" * 20_000, f"/api/v1/projects/{project}"
    return [
        ("/api/v1/links/wrong/raters", many, JSON, 404),
        (f"/api/v1{link}/raters", many, JSON, 413),
        (f"/api/v1{link}/raters", keys(150_000), JSON, 413),
        (f"/api/v1{link}/raters", keys(30_000).encode("utf-16"), JSON, 413),
        (f"/api/v1{link}/raters", deep, JSON, 400),
        (f"/api/v1{link}/forms/imports", many, JSON, 413),
        (f"/api/v1{link}/forms/1", f'{{"answers":{keys(12_000, "[]")}}}', JSON, 422),
        (f"{link}/forms/1", "a=1&" * 90_000, FORM, 413),
        (f"{link}/forms/1", *parts(30_000), 413),
        ("/sign-in", "&" * 9_000_000, FORM, 413),
        ("/sign-in", "a=1&" * 1_000, FORM, 413),
        ("/join/wrong", *parts(1_000), 413),
        ("/api/v1/projects", many, JSON, 413),
        ("/api/v1/projects", keys(190_000), JSON, 422),
        (f"{here}/ratings", f'{{"variant":"A","answers":{keys(99_000, "[]")}}}', JSON, 422),
        (f"{here}/rubrics", '{"rubric":{"criteria":[' + '{"scale":{}},' * 60_000 + "{}]}}", JSON, 422),
        (f"{here}/runs", '{"variant":"A","parameters":{"a":' + "[" * 500 + "]" * 500 + "}}", JSON, 422),
        (f"/api/v1/runs/{run}/events", '{"events":[{"a":[' + "[[]]," * 1_900_000 + "1]}]}", JSON, 413),
        (f"/api/v1/runs/{run}/events", f'{{"events":[{many}]}}', JSON, 422),
        (f"/api/v1/runs/{run}/events", f'{{"events":[{{"a":{deep}}}]}}', JSON, 422),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")
@pytest.mark.slow
def test_a_server_refuses_each_within_its_caps(settings, token, project, tmp_path):
    from tests.support.capped import capped_server

    with capped_server(settings.database_url, tmp_path) as server:
        options = {"headers": {"Authorization": f"Bearer {token}"}, "timeout": 120, "trust_env": False}
        with httpx.Client(base_url=f"{server.url}/api/v1", **options) as api:
            link = invited(api, project)
            run = api.post(f"/projects/{project}/runs", json={"variant": "A"}).json()["id"]
            for path, body, headers, status in costly_requests(link, project, run):
                reply = api.post(server.url + path, content=body, headers=headers)
                assert reply.status_code == status, (path, body[:40], reply.text[:300])
            for route in ("imports", "rating-sheets"):
                reply = api.post(
                    f"/projects/{project}/{route}", files={"file": ("a.xlsx", one_shared_string())}
                )
                assert reply.is_client_error and "unpacks to" in reply.text
            assert api.get(f"{server.url}/healthz").status_code == 200


@pytest.mark.parametrize("path", ["/api/v1/links/wrong/raters", "/links/wrong/forms/1"])
def test_a_wrong_link_is_refused_without_waiting_for_the_body(url, path):
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=60) as line:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000\r\n"
        line.sendall(f"{head}Content-Type: {FORM['Content-Type']}\r\n\r\n".encode())
        assert line.recv(12) == b"HTTP/1.1 404"


def test_a_body_without_a_length_is_held_to_a_links_limit(api, project):
    pieces = iter([b'{"name":"', *[b"x" * 100_000] * 21, b'"}'])
    reply = api.post(f"{invited(api, project)}/raters", content=pieces, headers=JSON)
    assert (reply.status_code, "2 MB" in reply.text) == (413, True)


def test_the_largest_rating_form_fits_through_a_link(api, stranger, project):
    run = api.post(f"/projects/{project}/runs", json={"variant": "A"}).json()["id"]
    api.post(f"/runs/{run}/events", json={"events": [{"agent": "Guard", "text": "Halt."}] * 200})
    criteria = [{"key": f"q{n}", "title": f"Q{n}", "scale": {"labels": ["No", "Yes"]}} for n in range(100)]
    api.post(f"/projects/{project}/rubrics", json={"rubric": {"name": "Long", "criteria": criteria}})
    form = f"{invited(api, project, rubric='long')}/forms/1"
    note = "Well, yes," * 500
    answers = {f"q{n}": {"answer": "Yes", "note": note} for n in range(100)}
    cited = {
        key: answer | {"lines": [f"{run}:{n + 1}" for n in range(200)]} for key, answer in answers.items()
    }
    assert stranger.post(f"/api/v1{form}", json={"answers": cited}).status_code == 200
    typed = {f"answer.q{n}": "1" for n in range(100)} | {f"note.q{n}": note.upper() for n in range(100)}
    shown = next(it["fields"] for it in visit(stranger, form).forms if "version" in it["fields"])
    sent = Page(stranger, stranger.post(form, data=shown | typed | {"submit": ""}))
    assert sent.status == 200, sent.text[:600]
    assert json.dumps(stranger.get(f"/api/v1{form}").json()).count(note.upper()) == 100
