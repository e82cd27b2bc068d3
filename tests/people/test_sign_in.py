from datetime import timedelta

from agentgauge.access import credentials


def test_the_link_signs_in_once(stranger, sign_in_link):
    assert stranger.get("/").status_code == 401
    assert "Projects" in stranger.get(sign_in_link).text
    stranger.cookies.clear()
    again = stranger.get(sign_in_link)
    assert again.status_code == 401
    assert "used already" in again.text


def test_an_old_link_is_refused(stranger, db, caller, monkeypatch):
    monkeypatch.setattr(credentials, "LINK_LIFE", timedelta(seconds=-1))
    assert stranger.get(f"/sign-in/{credentials.create_link(db, caller)}").status_code == 401


def test_a_token_signs_in_and_leads_back_to_the_page_asked_for(stranger, token, project):
    assert f'value="/projects/{project}?a=1"' in stranger.get(f"/projects/{project}?a=1").text
    assert stranger.post("/sign-in", data={"token": "wrong"}).status_code == 401
    reply = stranger.post("/sign-in", data={"token": token, "back": f"/projects/{project}"})
    assert (reply.status_code, reply.url.path) == (200, f"/projects/{project}")


def test_signing_in_never_leads_to_another_site(stranger, token):
    for back in ("//example.invalid", "/\\example.invalid", "https://example.invalid", "/\t/example.invalid"):
        reply = stranger.post("/sign-in", data={"token": token, "back": back}, follow_redirects=False)
        assert reply.headers["location"] == "/"


def test_a_copied_cookie_is_dead_after_signing_out(site, stranger):
    stranger.cookies.update(site.cookies)
    assert stranger.get("/").status_code == 200
    assert "signed out" in site.post("/sign-out").text
    assert stranger.get("/").status_code == 401


def test_a_refused_form_keeps_what_was_typed_and_marks_the_field(site, project):
    reply = site.post("/projects", data={"name": "Harbour"})
    assert reply.status_code == 409
    assert "already is a project named" in reply.text
    assert 'name="name" value="Harbour"' in reply.text
    assert 'aria-invalid="true"' in reply.text


def test_an_old_session_is_refused(stranger, sign_in_link, monkeypatch):
    monkeypatch.setattr(credentials, "SESSION_LIFE", timedelta(seconds=-1))
    assert stranger.get(sign_in_link, follow_redirects=False).cookies
    assert stranger.get("/").status_code == 401
