from playwright.sync_api import expect

from agentgauge.rating.library import GAME
from tests.support.ratings import Studio

PANEL = {"Ana": [1, 2, 2, 3, 3], "Ben": [1, 2, 3, 3, 3], "Cy": [3, 2, 2, 3, None]}


def card(page, criterion):
    return page.locator(f"#criterion-{criterion.key}")


def choose(page, levels):
    for criterion, level in zip(GAME.criteria, levels, strict=False):
        label = "Cannot judge" if level is None else criterion.scale.label(level)
        card(page, criterion).get_by_role("radio", name=label).first.check()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= 390")


def test_invited_judges_rate_on_their_phones_and_the_lead_sees_where_they_differ(
    page, new_page, db, caller, project
):
    studio = Studio(db, caller, project)
    studio.playtest("Nightjar")
    studio.rate("Nightjar", PANEL["Ana"], rater="Ana")
    page.goto(f"/projects/{project}/ratings/invitations")
    page.get_by_label("Hide the variants' names").check()
    page.get_by_role("button", name="Make the link").click()
    link = page.locator("#link code").inner_text()

    for earlier, (name, levels) in enumerate(list(PANEL.items())[1:], 1):
        phone = new_page(phone=True)
        phone.goto(link)
        phone.get_by_label("Your name").fill(name)
        phone.get_by_role("button", name="Start").click()
        expect(phone.get_by_role("heading", name="Rate Version A")).to_be_visible()
        assert "Nightjar" not in phone.content()
        assert phone.locator(".others").count() == 0
        if name == "Ben":
            cite_and_come_back(phone, link, levels)
        choose(phone, levels)
        shown = {"Ben": "E = 9.5 · 72%", "Cy": "E from 9.1 to 10.1"}[name]
        expect(phone.locator("#e")).to_have_text(shown)
        assert fits(phone)
        phone.get_by_role("button", name="Submit").click()
        expect(phone.get_by_text("Your rating is in")).to_be_visible()
        expect(phone.locator("#criterion-impact .others dt")).to_have_text(list(PANEL)[:earlier])

    page.goto(f"/projects/{project}/ratings")
    expect(page.locator(".answer")).to_contain_text("Nightjar has E = 9.37, 70%")
    expect(page.locator("#radar .plot[data-drawn] .scatterlayer .point")).to_have_count(6)
    expect(page.locator("#agreement")).to_contain_text("over 5 shared questions")
    expect(page.locator("#disputes h4")).to_have_text(["Impact", "Success"])
    expect(page.locator("#disputes")).to_contain_text("He did just what he meant to")
    page.get_by_role("link", name="1 journal line").click()
    expect(page.locator(".lines li")).to_contain_text(["bar the door"])


def cite_and_come_back(phone, link, levels):
    """Answer in part, cite a line, leave, and find it all again by the link that everyone was sent."""
    success = card(phone, GAME.criterion("success"))
    expect(success).to_contain_text("The journals suggest Usual")
    success.get_by_text("Add a note").click()
    success.get_by_role("textbox").fill("He did just what he meant to")
    success.get_by_role("button", name="Cite journal lines").click()
    phone.get_by_label("Cite line 2").check()
    assert fits(phone)
    phone.get_by_role("button", name="Cite these lines").click()
    expect(phone.locator("#answered")).to_have_text("0 of 5 answered")
    choose(phone, levels[:2])
    expect(phone.locator("#saved")).to_contain_text("draft saved")
    phone.goto(link)
    phone.get_by_role("link", name="Go on as Ben").click()
    phone.get_by_role("link", name="Rate Version A").click()
    expect(phone.locator("#answered")).to_have_text("2 of 5 answered")
    expect(success).to_contain_text("1 line cited")
