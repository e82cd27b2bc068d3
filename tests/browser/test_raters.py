"""One person stays one rater on a slow network, on two devices and without their cookies."""

import pytest
from playwright.sync_api import expect

from agentgauge.features.ratings import invitations, raters
from agentgauge.store.paging import Window
from tests.browser.test_kept_work import device as device
from tests.browser.test_ratings import choose, fits
from tests.support.ratings import Studio

SLOW = {"offline": False, "latency": 500, "downloadThroughput": -1, "uploadThroughput": -1}


@pytest.fixture
def studio(db, caller, project):
    return Studio(db, caller, project)


def count_raters(studio):
    return studio.call(raters.list_raters, window=Window()).total


def start(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start").click()


@pytest.mark.parametrize(("player", "scripts"), [(False, True), (False, False), (True, False)])
def test_a_double_tap_on_a_slow_network_makes_one_rater(studio, new_page, player, scripts):
    phone = new_page(phone=True, java_script_enabled=scripts)
    phone.goto(f"/links/{studio.invite('Osprey', player=player).secret}")
    if not player:
        phone.get_by_label("Your name").fill("Ana")
    box = phone.get_by_role("button", name="Start").bounding_box()
    posts = []
    phone.on("request", lambda request: request.method == "POST" and posts.append(request))
    network = phone.context.new_cdp_session(phone)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", SLOW)
    phone.mouse.dblclick(box["x"] + 10, box["y"] + 10, delay=80)
    expect(phone.get_by_role("heading", name="Rate Osprey")).to_be_visible()
    assert scripts or len(posts) == 2
    assert count_raters(studio) == 1


def test_a_judge_goes_on_from_a_second_device_and_after_losing_their_cookies(studio, page, new_page, project):
    link = f"/links/{studio.invite('Osprey').secret}"
    phone = new_page(phone=True)
    start(phone, link, "Ana")
    choose(phone, [1, 2])
    expect(phone.locator("#saved")).to_contain_text("draft saved")

    laptop = new_page()
    start(laptop, link, "Ana")
    laptop.get_by_text("I have kept my own link").click()
    laptop.get_by_label("Your own link").fill(phone.url)
    laptop.get_by_role("button", name="Go on").click()
    expect(laptop.locator("#answered")).to_have_text("2 of 5 answered")

    phone.context.clear_cookies()
    start(phone, link, "Ana")
    assert fits(phone)
    phone.get_by_role("button", name="Ask to be let in").click()
    request = phone.locator(".card strong").inner_text()
    page.goto(f"/projects/{project}/ratings/invitations")
    page.locator(".note", has_text=request).get_by_role("button", name="Let in").click()
    expect(page.get_by_text("Ana can go on now")).to_be_visible()
    phone.get_by_role("link", name="Check again").click()
    phone.get_by_role("link", name="Rate Osprey").click()
    expect(phone.locator("#answered")).to_have_text("2 of 5 answered")
    assert count_raters(studio) == 1


def write_note(page, text):
    page.locator("#criterion-impact").get_by_text("Add a note").click()
    page.get_by_label("Note on Impact").fill(text)


def test_submit_without_a_connection_stays_on_the_form_and_a_new_tab_has_the_answers(studio, device):
    phone = device()
    start(phone, f"/links/{studio.invite('Osprey').secret}", "Ana")
    expect(phone.locator("#answered")).to_have_text("0 of 5 answered")
    phone.context.set_offline(True)
    choose(phone, [1, 2, 2, 3, 3])
    write_note(phone, "A long thought")
    phone.get_by_role("button", name="Submit").click()
    expect(phone.locator("#saved")).to_contain_text("not submitted")
    expect(phone.locator("#trouble")).to_contain_text("There is no connection")
    address, later = phone.url, phone.context.new_page()
    phone.close()

    later.context.set_offline(False)
    later.goto(address)
    expect(later.get_by_label("Note on Impact")).to_have_value("A long thought")
    later.get_by_role("button", name="Submit").click()
    expect(later.get_by_text("Your rating is in")).to_be_visible()
    assert (studio.e(), later.evaluate("localStorage.length")) == ({"Osprey": 8.5}, 0)


def test_answers_given_after_a_revocation_come_back_by_a_new_link_for_that_rater_only(studio, device, db):
    old, tablet = studio.invite("Osprey", hide_names=True), device()
    start(tablet, f"/links/{old.secret}", "Ana")
    expect(tablet.locator("#answered")).to_have_text("0 of 5 answered")
    invitations.set_revoked(db, studio.caller, invitation_id=old.invitation.id, revoked=True)
    choose(tablet, [1, 2, 2, 3, 3])
    write_note(tablet, "A long thought")
    tablet.get_by_role("button", name="Submit").click()
    expect(tablet.locator("#saved")).to_contain_text("not submitted")
    expect(tablet.locator("#trouble")).to_contain_text("This link has been revoked")

    link = f"/links/{studio.invite('Osprey', hide_names=True).secret}"
    start(tablet, link, "Ben")
    expect(tablet.locator("#answered")).to_have_text("0 of 5 answered")
    start(tablet, link, "Ana")
    tablet.get_by_role("button", name="Go on as Ana").click()
    expect(tablet.get_by_label("Note on Impact")).to_have_value("A long thought")
    expect(tablet.locator("#answered")).to_have_text("5 of 5 answered")
    expect(tablet.locator("#saved")).to_contain_text("draft saved")
