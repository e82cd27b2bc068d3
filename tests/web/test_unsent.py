"""A form that is sent after its session has ended."""

import pytest

from agentgauge.access import credentials
from agentgauge.web.unsent import MOST_BYTES, UnsentForm
from tests.support.forms import Page, visit
from tests.support.people import PASSWORD, add_account
from tests.web.test_once import (
    stored,
)

TEXT = 'Two lines,\nand <b>"marks"</b> é'


@pytest.fixture
def refused(site, dashboard):
    site.cookies.clear()
    return dashboard.press("Comment", text=TEXT)


def test_a_comment_outlasts_a_failed_sign_in_and_is_sent_once(refused, dashboard, said, token):
    assert refused.status == 401
    assert 'and <b>"marks"</b> é' in refused.text
    waiting = refused.press("Sign in", name="admin", password="wrong").press("Use this token", token=token)
    assert 'and <b>"marks"</b> é' in waiting.text
    assert said() == []
    assert waiting.press("Send it").url.path == dashboard.url.path
    refused.press("I have signed in elsewhere: send it")
    assert said() == [TEXT]


def test_nothing_is_stored_for_a_stranger(site, db, dashboard):
    site.cookies.clear()
    before = stored(db)
    assert "Your form is kept" in dashboard.press("Comment", text=TEXT).text
    assert stored(db) == before


def test_a_kept_form_is_shown_to_nobody_else(refused, stranger, db, token):
    waiting = refused.press("Use this token", token=token)
    stranger.get(f"/sign-in/{credentials.create_link(db, add_account(db, 'Mira'))}")
    assert "No form is waiting" in visit(stranger, waiting.url).text


def test_a_password_is_never_kept(site):
    form = visit(site, "/account").form_with("Save password")
    site.cookies.clear()
    for stamps in (form["fields"], {}):
        reply = site.post(form["action"], data=stamps | {"new": PASSWORD})
        assert reply.status_code == 401
        assert PASSWORD not in reply.text
        assert 'name="unsent"' not in reply.text


def test_another_sites_form_is_not_kept(stranger, dashboard, token):
    form, foreign = dashboard.form_with("Comment"), {"Sec-Fetch-Site": "cross-site"}
    reply = stranger.post(form["action"], data=form["fields"] | {"text": "Planted"}, headers=foreign)
    assert reply.status_code == 403
    assert "Planted" not in reply.text
    planted = UnsentForm(form["action"], [("text", "Planted")]).packed
    assert (
        stranger.post("/sign-in", data={"token": token, "unsent": planted}, headers=foreign).status_code
        == 403
    )
    assert "unsent" not in stranger.get("/sign-in", params={"unsent": planted}).text


@pytest.mark.parametrize("packed", ["é", "AAAA", UnsentForm("//example.invalid", []).packed])
def test_a_damaged_form_is_refused(site, packed):
    reply = site.post("/unsent", data={"unsent": packed})
    assert reply.status_code == 422
    assert "damaged" in reply.text


def test_a_form_that_is_too_large_to_keep_says_how_to_send_it(site, dashboard):
    site.cookies.clear()
    assert "then reload this one" in dashboard.press("Comment", text="a" * MOST_BYTES).text


def test_a_bare_button_leads_back_to_its_page(site, project, token):
    here = f"/projects/{project}/settings"
    form = visit(site, here).form_with("Yes, delete project")
    site.cookies.clear()
    refused = site.post(form["action"], data=form["fields"], headers={"Referer": f"{site.base_url}{here}"})
    assert Page(site, refused).press("Use this token", token=token).url.path == here
