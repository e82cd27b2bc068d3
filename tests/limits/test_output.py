"""What must not be printed: passwords, and the control characters in names."""

import json
import logging
import os
import re
from pathlib import Path

import pytest

import agentgauge
from agentgauge.client.connection import Connection
from agentgauge.client.spool import Spool, spool_folder
from agentgauge.errors import Refusal
from tests.support.programs import free_port

NAME = "new\x1b]0;x\x07\x9b2J\x7f\u202e\n::error::"
RAW = re.compile("[\x07\x1b\x7f\x9b\u202e]|^\\s*::error", re.MULTILINE)


def test_no_command_prints_the_control_characters_in_a_name(cli):
    rows = [{"variant": v, "seed": s, NAME: x + s / 99} for v, x in (("old", 9), (NAME, 1)) for s in range(5)]
    Path("runs.json").write_text(json.dumps(rows))
    leaf = {"name": NAME, "metric": NAME, "scale": {"worst": 0, "best": 10}}
    Path("tree.json").write_text(json.dumps({"name": NAME, "root": {"name": "All", "children": [leaf]}}))
    talk = [{"agent": NAME, "to": "Cook", "text": NAME}, {"agent": "Cook", "to": NAME, "text": "No."}]
    Path("talk.json").write_text(json.dumps(talk))
    evaluate = ("evaluate", "tree.json", "runs.json")
    for command in (
        (*evaluate, "--baseline", "old", "--markdown", "gate.md", "--junit", "gate.xml"),
        (*evaluate, "--baseline", "missing"),
        ("import", "runs.json", "--project", NAME),
        ("journal", "talk.json"),
    ):
        done = cli(*command)
        assert "new␛]0;x␇" in done.out + done.err and not RAW.search(done.out + done.err), command
    assert not RAW.search(Path("gate.md").read_text(encoding="utf-8"))
    assert not re.search("[\x1b\x7f\x9b]", Path("gate.xml").read_text(encoding="utf-8"))
    printed = cli(*evaluate, "--json").out
    assert not RAW.search(printed) and json.loads(printed)["variants"][1]["name"] == NAME


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://ann:hunter2@127.0.0.1:{port}/runs",
        "postgresql://ann@127.0.0.1:{port}/runs?sslmode=disable&password=hunter2",
        "postgresql://ann@127.0.0.1:{port}/runs?sslpassword=hunter2",
    ],
)
def test_a_databases_password_is_not_printed(cli, monkeypatch, address):
    monkeypatch.setenv("AGENTGAUGE_DATABASE_URL", address.format(port=free_port()))
    done = cli("user", "list")
    assert (done.code, "127.0.0.1" in done.err, "hunter2" in done.err) == (2, True, False)


@pytest.mark.parametrize(
    "address",
    [
        "http://ann:hunter2@127.0.0.1:{port}",
        "ann:a@hunter2@127.0.0.1:{port}",
        "ftp://ann:hunter2@127.0.0.1:{port}",
        "http://ann:a/hunter2@127.0.0.1:{port}",
        "http://127.0.0.1:{port}?password=hunter2",
    ],
)
def test_a_servers_password_is_not_printed(cli, address):
    done = cli("gate", "--project", "Reef", "--url", address.format(port=free_port()))
    assert (done.code, "127.0.0.1" in done.err, "hunter2" in done.err) == (2, True, False)


def test_the_collector_neither_logs_nor_spools_a_password(cli, url, token, caplog):
    caplog.set_level(logging.INFO)
    address = url.replace("://", "://ann:hunter2@")
    with Connection(address, token) as server, pytest.raises(Refusal) as refused:
        server.call("GET", "/projects")
    assert "/api/v1/projects" in caplog.text and "hunter2" not in caplog.text + refused.value.message

    spool = Spool.create(spool_folder(), address, "Reef", {"variant": "A"})
    spool.record("finished")
    spool.release()
    assert not any(b"hunter2" in path.read_bytes() for path in spool.folder.iterdir())
    assert spool.is_for(address)
    assert "hunter2" not in cli("send", "--url", url, "--token", token).err


@pytest.mark.skipif(os.name != "posix", reason="These modes are POSIX's")
def test_only_its_owner_may_read_the_spool(url, token):
    before = os.umask(0o022)
    try:
        with agentgauge.start_run("Reef", "A", url=url, token=token) as run:
            run.log({"reach": 1})
            run.log({"reach": "far"})
    finally:
        os.umask(before)
    (refused,) = Path(os.environ["AGENTGAUGE_SPOOL"]).glob("refused-*")
    assert [path.stat().st_mode & 0o777 for path in (refused.parent, refused)] == [0o700, 0o600]
