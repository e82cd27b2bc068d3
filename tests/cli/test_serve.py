import socket

import httpx

from tests.support.programs import server_process


def test_the_printed_link_and_a_token_from_the_command_line_get_in(cli, tmp_path):
    made = cli("token", "create", "nightly")
    (token,) = made.out.split()
    with server_process(f"sqlite:///{tmp_path / 'agentgauge.db'}", tmp_path) as server:
        assert httpx.get(server.sign_in_link, follow_redirects=True, timeout=120).status_code == 200
        listed = httpx.get(f"{server.url}/api/v1/tokens", headers={"Authorization": f"Bearer {token}"})
    assert [item["name"] for item in listed.json()["items"]] == ["nightly"]
    assert not any(token.encode() in path.read_bytes() for path in tmp_path.glob("agentgauge.db*"))


def test_a_taken_port_is_refused_before_anything_is_made(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = cli("serve", "--port", taken.getsockname()[1])
    assert finished.code == 2
    assert "--port" in finished.err
    assert list(tmp_path.iterdir()) == []


def test_a_bad_setting_is_refused_by_its_name(cli, monkeypatch):
    monkeypatch.setenv("AGENTGAUGE_MAX_UPLOAD_MB", "lots")
    finished = cli("token", "create", "x")
    assert finished.code == 2
    assert 'AGENTGAUGE_MAX_UPLOAD_MB is "lots"' in finished.err


def test_a_public_address_without_its_scheme_is_refused_in_words(cli, monkeypatch):
    monkeypatch.setenv("AGENTGAUGE_PUBLIC_URL", "gauge.test")
    assert '"gauge.test": Give a scheme and a host' in cli("token", "create", "x").err


def test_a_command_that_needs_the_servers_database_makes_none_in_the_wrong_folder(cli, tmp_path):
    for command in ("user list", "user reset-password ana", "token create nightly --project Harbour"):
        finished = cli(*command.split())
        assert (finished.code, "There is no database at" in finished.err) == (2, True)
    assert list(tmp_path.iterdir()) == []
