"""One person stays one rater on a slow network, on two devices and without their cookies."""

import pytest
from playwright.sync_api import expect

from agentgauge.services.paging import Window
from agentgauge.services.ratings import raters
from tests.browser.test_ratings import choose, fits
from tests.support.ratings import Studio

SLOW = {"offline": False, "latency": 500, "downloadThroughput": -1, "uploadThroughput": -1}


@pytest.fixture
def studio(db, caller, project):
    return Studio(db, caller, project)


def count_raters(studio):
    return studio.call(raters.list_raters, window=Window()).total


def start(device, link, name):
    device.goto(link)
    device.get_by_label("Your name").fill(name)
    device.get_by_role("button", name="Start").click()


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
