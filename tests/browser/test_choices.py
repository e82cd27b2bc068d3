"""From an A-or-B link on a phone to a ranking."""

from playwright.sync_api import expect

from tests.browser.test_ratings import fits
from tests.support.choices import SKILLS, play
from tests.support.ratings import Studio


def better_side(page):
    a, b = (page.get_by_role("group", name=f"Journal {side}").inner_text() for side in "AB")
    return "A" if a > b else "B"


def begin(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name="Show the first pair").click()


def test_people_choose_on_a_phone_and_by_keys_and_the_editor_sees_the_ranking(
    db, caller, project, page, new_page
):
    for variant in SKILLS:
        play(Studio(db, caller, project), variant)
    page.goto(f"/projects/{project}/ratings/invitations")
    page.get_by_role("link", name="A or B?").click()
    page.get_by_label("Osprey").check()
    page.get_by_label("Which is better on").fill("Service")
    page.get_by_role("button", name="Make the link").click()
    link = page.locator("#link code").inner_text()

    phone = new_page(phone=True, java_script_enabled=False)
    begin(phone, link, "Ana")
    phone.get_by_role("button", name="About the same").tap()
    phone.get_by_role("button", name="Take it back").tap()
    for number in (1, 2, 3):
        expect(phone.get_by_text(f"Pair {number} of 3")).to_be_visible()
        assert fits(phone)
        button = phone.get_by_role("button", name=f"{better_side(phone)} is better")
        expect(button).to_be_in_viewport()
        button.tap()
    expect(phone.get_by_role("heading", name="That was all. Thank you, Ana.")).to_be_visible()

    desk = new_page()
    begin(desk, link, "Ben")
    for number in (1, 2, 3):
        expect(desk.get_by_text(f"Pair {number} of 3")).to_be_visible()
        expect(desk.locator("#keys")).to_be_visible()
        desk.keyboard.press(better_side(desk).lower())
    expect(desk.get_by_role("heading", name="That was all. Thank you, Ben.")).to_be_visible()

    page.get_by_role("link", name="All invitations").click()
    expect(page.get_by_text("3 of 3 pairs")).to_have_count(2)
    page.get_by_role("link", name="See the ranking").click()
    table = page.locator("table:visible").filter(has_text="Osprey").first.inner_text()
    assert sorted(SKILLS, key=table.index) == list(SKILLS)
