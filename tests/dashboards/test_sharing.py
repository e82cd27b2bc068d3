"""Sending a page's finding to somebody with no account."""

import re

import pytest

from agentgauge.features.dashboards import boards
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.store.paging import Window
from tests.support.forms import visit
from tests.support.nightlies import add_nightlies
from tests.support.projects import add_rivals, add_variant


@pytest.fixture
def share(site, project):
    return lambda page: visit(
        site, f"/projects/{project}/dashboards/share?address=/projects/{project}/{page}"
    )


def link_on(page):
    return re.search(r"http://\S+/links/\w+/dashboard", page.text)[0]


def test_a_shared_history_tells_when_it_dropped_and_why(share, stranger, db, caller, project):
    add_nightlies(db, caller, project)
    link = link_on(share("history").press("Make the link", note="Roll the radar back?"))
    note, line, grid, why = stranger.get(link.replace("/links/", "/api/v1/links/")).json()["panels"]
    assert (note["note"], grid["finding"]) == ("Roll the radar back?", "")
    assert "dropped in <n4>" in line["finding"]
    assert why["verdict"]["reasons"][0]["sentence"].startswith("Stalls")
    read = visit(stranger, link).text
    assert line["finding"] in read
    assert "New radar" in read
    assert "/projects/" not in stranger.get(link).text


def test_a_shared_verdict_keeps_its_numbers_unless_it_is_to_follow_new_data(
    share, site, api, stranger, db, caller, project
):
    add_rivals(db, caller, project)
    kept = link_on(share("verdict").press("Make the link"))
    live = link_on(share("verdict").press("Make the link", live="on"))
    by_api = api.post(f"/projects/{project}/dashboards/share", json={}).json()["url"]
    add_variant(db, caller, project, "Fox", speed=0.95, care=0.95)
    assert ["Fox" in stranger.get(link).text for link in (kept, live, by_api)] == [False, True, False]
    assert "Hare is better than Tortoise" in stranger.get(by_api).text
    pinning = visit(site, f"/projects/{project}/dashboards/pin")
    assert (pinning.value("dashboard"), pinning.text.count("(shared by link)")) == ("", 3)


def test_a_refused_share_keeps_what_was_typed_and_stores_nothing(share, db, caller, project):
    assert share("trees").status == 422
    add_rivals(db, caller, project)
    for field, value in (("name", " "), ("days", "0")):
        refused = share("verdict").press("Make the link", {field: value}, note="Ship it")
        assert (refused.invalid, refused.value("note")) == ([field], "Ship it")
    for listing in (boards.list_dashboards, saved_verdicts.list_saved):
        assert listing(db, caller, project_id=project, window=Window()).total == 0
