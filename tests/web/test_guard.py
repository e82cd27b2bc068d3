import pytest


def test_a_wrong_token_is_refused_at_every_door_even_where_there_is_no_route(stranger):
    for path in ("/", "/api/v1/projects", "/mlflow/", "/nowhere", "/api/v1/nowhere"):
        assert stranger.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401, path


def test_a_secret_works_only_as_what_it_was_made_for(stranger, sign_in_link, token):
    link_secret = sign_in_link.rpartition("/")[2]
    assert (
        stranger.get("/api/v1/projects", headers={"Authorization": f"Bearer {link_secret}"}).status_code
        == 401
    )
    assert stranger.get(f"/sign-in/{token}").status_code == 401


def test_a_write_from_another_sites_page_is_refused(site, url):
    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "null"},
        {"Origin": "http://other.invalid"},
    ):
        assert site.post("/projects", data={"name": "Planted"}, headers=headers).status_code == 403
    assert site.get("/api/v1/projects").json()["total"] == 0
    assert site.post("/projects", data={"name": "Ours"}, headers={"Origin": url}).status_code == 200


@pytest.mark.parametrize(
    "overrides", [{"allowed_hosts": "gauge.test, other.test", "public_url": "https://public.test"}]
)
def test_only_known_host_names_are_served(stranger):
    def status(host):
        return stranger.get("/healthz", headers={"Host": host}).status_code

    assert {status(host) for host in ("localhost:80", "[::1]:8000", "Other.test:1", "public.test")} == {200}
    assert status("rebound.invalid") == 403


@pytest.mark.parametrize("overrides", [{"max_body_mb": 0.001}])
def test_a_body_past_the_limit_is_refused_with_or_without_a_length(api):
    body = b'{"name": "Large", "description": "' + b"x" * 2000 + b'"}'
    for content in (body, iter([body[:900], body[900:]])):
        reply = api.post("/projects", content=content, headers={"Content-Type": "application/json"})
        assert reply.status_code == 413
        assert "AGENTGAUGE_MAX_BODY_MB" in reply.json()["detail"]
    assert api.get("/projects").json()["total"] == 0


def test_pages_may_load_nothing_from_elsewhere(site):
    assert site.get("/").headers["content-security-policy"].startswith("default-src 'self';")
