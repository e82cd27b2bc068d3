"""A live part never passes for the answer to fields that it does not answer."""

import re

import pytest
from playwright.sync_api import expect

from agentgauge.features.trees import trees
from tests.support.projects import add_rivals, add_run

FAULTS = {
    "no connection": lambda route: route.abort(),
    "a proxy's error": lambda route: route.fulfill(status=502, body="Bad gateway"),
    "signed out": lambda route: route.fulfill(status=401, content_type="text/html", body="<main></main>"),
}
WEIGHED = re.compile(r"/verdict\?.*weight")


@pytest.fixture
def page(browser, url, sign_in_link):
    """Unlike the usual page, this one expects the console to tell of requests that failed."""
    context, errors = browser.new_context(base_url=url), []
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(sign_in_link)
    yield page
    context.close()
    assert errors == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_slider_leaves_no_old_verdict_to_read_or_save(page, db, caller, project, fault):
    add_rivals(db, caller, project)
    page.goto(f"/projects/{project}/verdict")
    page.route(WEIGHED, FAULTS[fault])
    page.get_by_role("slider", name="Weight of Care").press("End")
    expect(page.get_by_role("alert")).to_contain_text("There is no answer for your last change")
    for old in ("h1", "#ranking-chart", ".standings", "summary:text('Save verdict')"):
        expect(page.locator(old)).to_be_hidden()

    page.unroute(WEIGHED)
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Tortoise is better than Hare")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_text("Save verdict").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".note.good")).to_contain_text("Saved")
    expect(page.locator(".answer").first).to_contain_text("Tortoise is better than Hare")


def test_earlier_weights_cannot_be_kept_while_later_ones_are_on_their_way(page, db, caller, project):
    tree = add_rivals(db, caller, project)
    page.goto(f"/projects/{project}/verdict?weight.Care=0.5")
    held, slider = [], page.get_by_role("slider", name="Weight of Care")
    keep = page.locator("#weighing button")
    page.route(WEIGHED, lambda route: held.append(route))
    for key in ("Home", "End"):
        with page.expect_request(WEIGHED):
            slider.press(key)
    keep.focus()
    expect(keep).not_to_be_focused()

    # The answers come in the wrong order.
    for route in held[::-1]:
        with page.expect_event("requestfinished"):
            route.continue_()
    page.unroute(WEIGHED)
    expect(page.locator("#weighing")).to_contain_text("Tortoise leads")
    weight = float(slider.input_value())
    keep.click()
    expect(page.locator(".note.good")).to_contain_text("saved as version 2")
    assert trees.get(db, caller, tree_id=tree.id).tree.find("Care").weight == weight


def test_a_refresh_does_not_bring_back_the_verdict_of_the_old_weights(page, db, caller, project):
    add_rivals(db, caller, project)
    add_run(db, caller, project, "Hare", state="running", speed=1, care=1)
    page.goto(f"/projects/{project}/verdict")
    held = []
    page.route(WEIGHED, FAULTS["no connection"])
    with page.expect_request(page.url):
        page.route(page.url, lambda route: held.append(route))
    page.get_by_role("slider", name="Weight of Care").press("End")
    expect(page.get_by_role("alert")).to_be_visible()
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.wait_for_timeout(300)
    expect(page.locator("h1")).to_be_hidden()


def test_a_page_says_when_it_has_stopped_updating_and_goes_on_by_itself(page, db, caller, project):
    add_rivals(db, caller, project)
    add_run(db, caller, project, "Fox", state="running", speed=1, care=1)
    page.goto(f"/projects/{project}/runs")
    page.route(page.url, FAULTS["a proxy's error"])
    expect(page.get_by_role("alert")).to_contain_text("This page has stopped updating")
    page.unroute(page.url)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_weights_that_cannot_be_scored_name_no_leader(page, db, caller, project):
    add_rivals(db, caller, project)
    page.goto(f"/projects/{project}/verdict?weight.Care=0")
    expect(page.locator("#weighing")).to_contain_text("Hare leads")
    page.get_by_role("slider", name="Weight of Speed").press("Home")
    expect(page.locator("#weighing")).to_be_hidden()
    page.get_by_role("slider", name="Weight of Care").press("End")
    expect(page.locator("#weighing")).to_contain_text("Tortoise leads")


@pytest.mark.parametrize("overtaken", [False, True])
def test_the_editor_shows_no_score_of_an_earlier_draft(page, db, caller, project, overtaken):
    address = f"/projects/{project}/trees/{add_rivals(db, caller, project).id}"
    page.goto(f"{address}?node=Speed")
    best, answer, held = page.get_by_label("Best", exact=True), page.locator("#score .answer"), []
    page.route(f"**{address}", lambda route: held.append(route))
    with page.expect_request(f"**{address}"):
        best.fill("9")
    if overtaken:
        with page.expect_request(f"**{address}"):
            best.press("Enter")
    expect(answer).to_be_visible()
    held.pop().abort()
    expect(page.locator("#fault")).to_contain_text("The server did not answer")
    expect(answer).to_be_hidden()
    expect(page.locator("#state .leader strong")).to_be_hidden()

    page.unroute(f"**{address}")
    best.press("Enter")
    expect(answer).to_be_visible()
    expect(answer).to_contain_text("Tortoise is better than Hare")
