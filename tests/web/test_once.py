"""A form is carried out once, however often it is sent."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
from sqlalchemy import select

from agentgauge.access import credentials, sent_forms
from agentgauge.features.comments import comments
from agentgauge.features.dashboards import boards
from agentgauge.server import create_app
from agentgauge.store.paging import Window
from agentgauge.store.tables import metadata
from agentgauge.web import once
from tests.support.forms import Page, visit
from tests.support.people import PASSWORD, add_account
from tests.support.programs import serving
from tests.support.projects import add_rivals


def stored(db, *, without=()):
    with db.read() as session:
        tables = [table for name, table in metadata().tables.items() if name not in without]
        return {table.name: session.execute(select(table)).all() for table in tables}


def test_a_second_press_changes_nothing_and_leads_to_the_same_page(site, db, caller, project, board):
    add_rivals(db, caller, project)
    here = f"/projects/{project}"
    for address, button, typed in [
        (f"{here}/dashboards/{board}", "Comment", {"text": "Ship it"}),
        (f"{here}/dashboards/{board}/links", "Make a link", {}),
        (f"{here}/dashboards/pin?address={here}/verdict", "Pin live", {}),
        (f"{here}/dashboards/share", "Make the link", {}),
        (f"{here}/trees/new", "See the verdict", {}),
        (f"{here}/team", "Make a link", {}),
        (f"{here}/settings", "Save", {"name": "Dock"}),
        ("/tokens", "Create token", {"name": "Nightly"}),
    ]:
        page, before = visit(site, address), stored(db, without=["sent_forms"])
        first = page.press(button, typed)
        after = stored(db, without=["sent_forms"])
        second = page.press(button, typed)
        assert before != after == stored(db, without=["sent_forms"]), address
        assert (second.status, second.url, second.text) == (200, first.url, first.text), address


def test_two_servers_that_get_a_form_at_the_same_moment_make_one_token(
    url, site, settings, db, caller, monkeypatch
):
    """The first to take the form is held up until the other has found it taken."""
    create, look_up, waiting = credentials.create_token, sent_forms.look_up, threading.Event()
    monkeypatch.setattr(sent_forms, "look_up", lambda *given: (waiting.set(), look_up(*given))[1])
    monkeypatch.setattr(
        credentials, "create_token", lambda *given, **named: (waiting.wait(30), create(*given, **named))[1]
    )
    fields = visit(site, "/tokens").form_with("Create token")["fields"] | {"name": "Nightly"}
    headers = {"Host": site.base_url.netloc.decode(), "Cookie": "=".join(*site.cookies.items())}
    with serving(create_app(settings)) as other, ThreadPoolExecutor() as pool:
        replies = pool.map(
            lambda url: httpx.post(
                f"{url}/tokens", data=fields, headers=headers, timeout=120, trust_env=False
            ),
            [url, other],
        )
        (secret,) = {re.search(r"ag_\w{40}", reply.text)[0] for reply in replies}
    assert credentials.list_tokens(db, caller, window=Window()).total == 1
    assert credentials.identify(db, secret=secret, kind="token").user_id == caller.user_id
    everything = repr(stored(db))
    assert secret not in everything
    assert fields["_once"][0] not in everything


def test_a_reply_with_a_secret_goes_to_nobody_else(site, stranger, db):
    page = visit(site, "/tokens")
    assert "ag_" in page.press("Create token", name="Nightly").text
    stranger.get(f"/sign-in/{credentials.create_link(db, add_account(db, 'Mira'))}")
    page.client = stranger
    other = page.press("Create token", name="Nightly")
    assert other.status == 409
    assert "ag_" not in other.text


def test_a_form_that_was_refused_changed_or_loaded_again_is_carried_out(site, dashboard, said):
    assert dashboard.press("Comment", text=" ").status == 422
    for text in ("Yes", "No", "Yes"):
        dashboard.press("Comment", text=text)
    visit(site, dashboard.url).press("Comment", text="Yes")
    assert said() == ["Yes", "No", "Yes", "Yes"]


def test_the_same_form_works_once_the_cause_of_its_refusal_is_gone(site, project):
    home = visit(site, "/")
    button = next(iter(next(form for form in home.forms if form["action"] == "/projects")["buttons"]))
    assert home.press(button, name="Harbour").status == 409
    visit(site, f"/projects/{project}/settings").press("Save", name="Dock")
    assert home.press(button, name="Harbour").status == 200


def test_posts_without_a_key_and_those_of_a_live_page_always_run(site, dashboard, said):
    form = dashboard.form_with("Comment")
    for _ in range(2):
        site.post(form["action"], data={"text": "Script"})
        site.post(form["action"], data=form["fields"] | {"text": "Live"}, headers={"X-Refresh": "1"})
    assert said() == ["Script", "Live"] * 2


def test_an_upload_is_told_apart_by_its_contents(site, api, project):
    form = next(
        form for form in visit(site, f"/projects/{project}/imports").forms if form.get("id") == "upload"
    )
    replies = [
        site.post(
            form["action"], data=form["fields"], files={"file": ("a.csv", f"variant,speed\nA,{speed}\n")}
        )
        for speed in (1, 1, 2)
    ]
    assert replies[0].url == replies[1].url != replies[2].url
    assert all("speed" in reply.text for reply in replies)


def test_a_late_repeat_is_told_that_nothing_happened(dashboard, said, monkeypatch):
    monkeypatch.setattr(once, "_SLIP", timedelta(0))
    assert "sent before" not in dashboard.press("Comment", text="Yes").text
    assert "sent before" in dashboard.press("Comment", text="Yes").text
    assert said() == ["Yes"]


def test_a_form_whose_reply_has_expired_is_repeated_only_on_purpose(db, dashboard, said, monkeypatch):
    monkeypatch.setattr(sent_forms, "REPLY_LIFE", timedelta(0))
    monkeypatch.setattr(sent_forms, "PATIENCE", timedelta(0))
    dashboard.press("Comment", text="Yes")
    again = dashboard.press("Comment", text="Yes")
    assert (again.status, said()) == (409, ["Yes"])
    assert [row.reply for row in stored(db)["sent_forms"]] == [None]
    again.press("Send it again")
    assert said() == ["Yes", "Yes"]


def test_a_crash_keeps_what_was_written_and_offers_to_send_it_again(site, dashboard, said, monkeypatch):
    # The server hangs up after a crash.
    site.headers["Connection"] = "close"
    with monkeypatch.context() as broken:
        broken.delattr(comments, "add")
        crashed = dashboard.press("Comment", text="A long thought")
    assert crashed.status == 500
    assert "A long thought" in crashed.text
    crashed.press("Send it again")
    assert said() == ["A long thought"]


def test_a_comment_on_a_dashboard_that_has_gone_can_still_be_copied(db, caller, board, dashboard):
    boards.delete(db, caller, dashboard_id=board)
    gone = dashboard.press("Comment", text="A long thought")
    assert gone.status == 404
    assert "A long thought" in gone.text


def test_a_double_click_on_a_new_password_stays_signed_in_though_the_first_reply_is_lost(site):
    page, old = visit(site, "/account"), dict(site.cookies)
    page.press("Save password", new=PASSWORD)
    site.cookies.clear()
    form = page.form_with("Save password")
    cookie = {"Cookie": "=".join(*old.items())}
    second = Page(site, site.post(form["action"], data=form["fields"] | {"new": PASSWORD}, headers=cookie))
    assert "Your password is saved" in second.text


def test_the_page_to_sign_in_works_again_after_signing_out(stranger, db):
    add_account(db, "Mira")
    page = visit(stranger, "/sign-in")
    for _ in range(2):
        assert "signed out" in page.press("Sign in", name="Mira", password=PASSWORD).press("Sign out").text
