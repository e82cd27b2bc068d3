import re

import pytest

from agentgauge.features.people import passwords
from tests.support.people import PASSWORD, add_member


def invite(site, project, role):
    page = site.post(f"/projects/{project}/team/join-links", data={"role": role, "label": "The new designer"})
    assert "only on this computer" in page.text
    return re.search(r"http://\S+/join/\w+", page.text).group()


def test_an_invitation_makes_one_account_with_its_role(site, stranger, project):
    link = invite(site, project, "rater")
    assert "Join Harbour" in stranger.get(link).text
    for refused in ({"name": "Designer", "password": "short"}, {"name": "ADMIN", "password": PASSWORD}):
        page = stranger.post(link, data=refused)
        assert page.status_code in (409, 422)
        assert f'value="{refused["name"]}"' in page.text
        assert refused["password"] not in page.text
    assert (
        stranger.post(link, data={"name": "Designer", "password": PASSWORD}).url.path
        == f"/projects/{project}"
    )
    assert stranger.get(f"/api/v1/projects/{project}").json()["role"] == "rater"
    assert stranger.post(link, data={"name": "Second", "password": PASSWORD}).status_code == 404
    assert "<strong>Designer</strong> joined as rater" in site.get(f"/projects/{project}/team").text

    stranger.post("/sign-out")
    assert stranger.post("/sign-in", data={"name": " designer", "password": PASSWORD}).status_code == 200


def test_somebody_with_an_account_joins_with_it(site, stranger, db, caller, project):
    add_member(db, caller, project, "viewer")
    link = invite(site, project, "editor")
    assert (
        stranger.post(
            f"{link}?known=true", data={"name": "viewer", "password": "not the password"}
        ).status_code
        == 422
    )
    stranger.post(f"{link}?known=true", data={"name": "viewer", "password": PASSWORD})
    assert stranger.get(f"/api/v1/projects/{project}").json()["role"] == "editor"


def test_guessing_is_throttled_until_the_command_line_resets_the_password(
    stranger, db, caller, project, settings, cli, monkeypatch
):
    add_member(db, caller, project, "editor")

    def sign_in(name, password):
        return stranger.post("/sign-in", data={"name": name, "password": password})

    for name in ("editor", "nobody"):
        replies = [sign_in(name, "a wrong guess") for _ in range(passwords.MOST_FOR_NAME_AT_ADDRESS)]
        assert {(reply.status_code, "do not match" in reply.text) for reply in replies} == {(401, True)}
        assert (sign_in(name, PASSWORD).status_code, "15 minutes" in sign_in(name, PASSWORD).text) == (
            429,
            True,
        )

    monkeypatch.setenv("AGENTGAUGE_DATABASE_URL", settings.database_url)
    assert cli("user", "list").out == "admin\tadministrator\neditor\n"
    assert cli("user", "reset-password", "nobody").code == 2
    new = cli("user", "reset-password", "Editor").out.strip()
    assert [sign_in("editor", password).status_code for password in (PASSWORD, new)] == [401, 200]


def test_a_new_password_signs_out_the_other_browsers(site, stranger):
    assert "is saved" in site.post("/account/password", data={"new": PASSWORD}).text
    assert stranger.post("/sign-in", data={"name": "admin", "password": PASSWORD}).status_code == 200
    assert (
        site.post("/account/password", data={"current": "wrong", "new": "another long one"}).status_code
        == 422
    )
    site.post("/account/password", data={"current": PASSWORD, "new": "another long one"})
    assert (site.get("/").status_code, stranger.get("/").status_code) == (200, 401)


def test_a_browser_signed_in_by_a_token_keeps_its_limits_and_ends_with_it(api, stranger, project):
    made = api.post("/tokens", json={"name": "wall", "project_id": project, "read_only": True}).json()
    assert stranger.post("/sign-in", data={"token": made["token"]}).status_code == 200
    assert stranger.get(f"/projects/{project}").status_code == 200
    assert stranger.post("/tokens", data={"name": "wider"}).status_code == 403
    assert stranger.post(f"/api/v1/projects/{project}/runs", json={"variant": "A"}).status_code == 403
    api.delete(f"/tokens/{made['id']}")
    assert stranger.get("/").status_code == 401


@pytest.mark.parametrize("overrides", [{"public_url": "https://gauge.test"}])
def test_behind_a_tls_proxy_links_and_cookies_are_for_the_public_address(url, api, stranger, token, project):
    proxied = {"Origin": "https://gauge.test", "X-Forwarded-Proto": "https"}
    reply = stranger.post("/sign-in", data={"token": token}, headers=proxied, follow_redirects=False)
    assert (reply.headers["location"], "Secure" in reply.headers["set-cookie"]) == ("/", True)
    link = api.post(f"/projects/{project}/join-links", json={"role": "viewer"}).json()["url"]
    assert link.startswith("https://gauge.test/join/")
