"""One judge's form on a laptop and on a phone, and on a network that holds requests up or loses them."""

import pytest
from playwright.sync_api import expect

from agentgauge.features.ratings import answers
from agentgauge.store.paging import Window
from tests.support.ratings import Studio


@pytest.fixture
def studio(db, caller, project):
    return Studio(db, caller, project)


@pytest.fixture
def open_form(studio, new_page):
    studio.playtest("Osprey")
    address = f"/links/{studio.invite('Osprey', rater='Ana', hide_names=True).secret}/forms/1"

    def opened(**device):
        page = new_page(**device)
        page.goto(address)
        expect(page.locator("#answered")).to_contain_text("of 5")
        return page

    return opened


def radio(page, key, level):
    return page.locator(f'[name="answer.{key}"][value="{level}"]')


def write(page, key, text):
    note = page.locator(f'[name="note.{key}"]')
    if not note.is_visible():
        page.locator(f"#criterion-{key}").get_by_text("Add a note").click()
    note.fill(text)


def is_saved(page):
    expect(page.locator("#saved")).to_contain_text("draft saved")


def submitted(studio, page):
    expect(page.get_by_text("Your rating is in")).to_be_visible()
    (rating,) = studio.call(answers.list_ratings, key="game", window=Window()).items
    return rating.answers


def test_a_tap_on_a_phone_left_open_keeps_the_laptops_draft_and_shows_it(studio, open_form):
    phone, laptop = open_form(phone=True), open_form()
    for key in ("impact", "knowledge", "success", "interaction"):
        radio(laptop, key, 3).check()
    write(laptop, "impact", "They grow")
    is_saved(laptop)

    radio(phone, "deliberation", 1).tap()
    expect(phone.locator("#saved")).to_contain_text("with your answers from elsewhere")
    expect(phone.locator("#answered")).to_have_text("5 of 5 answered")
    expect(phone.locator('[name="note.impact"]')).to_have_value("They grow")

    write(laptop, "impact", "They grow fast")
    radio(laptop, "success", 2).check()
    is_saved(laptop)
    phone.get_by_role("button", name="Submit").tap()
    given = submitted(studio, phone)
    assert ([answer.level for answer in given.values()], given["impact"].note) == (
        [3, 3, 2, 3, 1],
        "They grow fast",
    )


def test_on_a_slow_network_the_last_choice_counts_though_a_reply_is_lost(studio, open_form):
    phone, held = open_form(phone=True), []
    for key in ("impact", "knowledge", "success", "interaction", "deliberation"):
        radio(phone, key, 2).tap()
    is_saved(phone)
    phone.route(
        "**/forms/1", lambda route: held.append(route) if route.request.method == "POST" else route.fallback()
    )

    def next_request():
        while not held:
            phone.wait_for_timeout(20)
        return held.pop()

    write(phone, "impact", "Helo")
    radio(phone, "impact", 3).tap()
    arrives = next_request()
    arrives.fetch()
    arrives.fulfill(status=200, body="A hotel's sign-in page")
    expect(phone.locator("#saved")).to_contain_text("not saved")

    radio(phone, "impact", 2).tap()
    slow = next_request()
    write(phone, "impact", "Hello")
    radio(phone, "success", 1).tap()
    phone.get_by_role("button", name="Submit").tap()
    slow.continue_()
    for _ in ("the last draft", "the form"):
        next_request().continue_()
    given = submitted(studio, phone)
    assert ([answer.level for answer in given.values()], given["impact"].note) == ([2, 2, 1, 2, 2], "Hello")


def test_enter_in_the_search_keeps_the_ticked_lines(open_form):
    phone = open_form(phone=True)
    write(phone, "success", "See these")
    phone.locator("#criterion-success").get_by_role("button", name="Cite journal lines").tap()
    phone.get_by_label("Cite line 2").check()
    phone.get_by_label("Search the lines").fill("butcher")
    phone.keyboard.press("Enter")
    expect(phone.locator(".lines li")).to_have_count(1)
    phone.get_by_label("Cite line 4").check()
    phone.get_by_role("button", name="Cite these lines").tap()
    expect(phone.locator("#criterion-success")).to_contain_text("2 lines cited")
