"""A slow or broken network, a second device and lost cookies repeat nothing and lose nothing."""

import re

import pytest
from playwright.sync_api import expect

from agentgauge.access import credentials
from agentgauge.features.dashboards import boards, links, pins
from agentgauge.features.people import members
from agentgauge.features.trees import trees
from agentgauge.store.paging import Window
from tests.browser.conftest import PATIENCE_MS, PHONE
from tests.support.people import PASSWORD, add_member
from tests.support.pins import verdict_pin
from tests.support.programs import eventually
from tests.support.projects import add_rivals


@pytest.fixture
def device(browser, url, db):
    """Opens a browser of its own, signed in as `who`. Its console may tell of requests that failed."""
    contexts, errors = [], []

    def open_page(who=None, **options):
        contexts.append(browser.new_context(base_url=url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        if who:
            page.request.get(f"/sign-in/{credentials.create_link(db, who)}", max_redirects=0)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def board(db, caller, project):
    return boards.create(db, caller, project_id=project, name="Weekly").id


@pytest.fixture
def editor(device, db, caller, project):
    page = device(caller)
    page.goto(f"/projects/{project}/trees/{add_rivals(db, caller, project).id}")
    return page


def click_twice_slowly(page, label):
    """The second click comes while the reply to the first is still on its way. Gives the number of posts."""
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    speeds = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", {"latency": 1500, **speeds})
    with page.expect_event("load"):
        page.get_by_role("button", name=label).evaluate(
            "(button) => { button.click(); setTimeout(() => button.click(), 400); }"
        )
    network.detach()
    return len(posts)


def weights(page):
    return page.get_by_label("Weight of Speed"), page.get_by_label("Weight of Care")


def test_a_double_click_on_a_slow_network_and_a_reload_make_one_token(device, db, caller):
    page = device(caller)
    page.goto("/tokens")
    page.get_by_label("What is it for?").fill("Nightly")
    assert click_twice_slowly(page, "Create token") == 2
    shown = page.locator(".snippet code").first.inner_text()
    page.reload()
    expect(page.locator(".snippet code").first).to_have_text(shown)
    assert credentials.list_tokens(db, caller, window=Window()).total == 1


def test_a_double_tap_on_an_invitation_signs_the_newcomer_in(device, site, project):
    invited = site.post(f"/projects/{project}/team/join-links", data={"role": "viewer"}).text
    page = device(**PHONE)
    page.goto(re.search(r"/join/\w{40}", invited)[0])
    page.get_by_label("Name").fill("Mira")
    page.get_by_label("Password").fill(PASSWORD)
    assert click_twice_slowly(page, re.compile("join", re.IGNORECASE)) == 2
    expect(page.locator(".masthead")).to_contain_text("Harbour")


@pytest.mark.parametrize("by", ["password", "link"])
def test_a_comment_outlasts_lost_cookies(device, db, caller, project, board, by):
    """By password, it needs no scripts."""
    member = add_member(db, caller, project, "rater")
    page = device(member, java_script_enabled=by == "link")
    page.goto(f"/projects/{project}/dashboards/{board}")
    page.get_by_label("Add a comment").fill("Roll it back.\nToday.")
    page.context.clear_cookies()
    with page.expect_navigation():
        page.get_by_role("button", name="Comment").click()
    if by == "link":
        page.goto(f"/sign-in/{credentials.create_link(db, member)}", wait_until="commit")
    else:
        page.get_by_role("textbox", name="Name").fill("rater")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in", exact=True).click()
    page.get_by_role("button", name="Send it", exact=True).click()
    expect(page.locator(".comment .written")).to_have_text(["Roll it back.\nToday."])


def test_two_devices_keep_both_changes_to_the_settings(device, caller, project):
    desk, phone = device(caller), device(caller, **PHONE)
    for page, label in ((desk, "Description"), (phone, "Name")):
        page.goto(f"/projects/{project}/settings")
        page.get_by_label(label).fill(f"New {label}")
    for page in (desk, phone, phone):
        with page.expect_navigation():
            page.get_by_role("button", name="Save").click()
    desk.goto(f"/projects/{project}/settings")
    expect(desk.get_by_label("Name")).to_have_value("New Name")
    expect(desk.get_by_label("Description")).to_have_value("New Description")


def test_the_editor_keeps_its_work_through_every_failed_save(editor, device, db, caller, project):
    speed, fault = weights(editor)[0], editor.locator("#fault")
    save, address = editor.get_by_role("button", name="Save", exact=True), editor.url
    speed.fill("7")
    expect(editor.locator("#unsaved")).to_be_visible()

    editor.context.set_offline(True)
    save.click()
    expect(fault).to_contain_text("The server did not answer")
    editor.context.set_offline(False)

    editor.route(address, lambda route: route.fulfill(status=500, body="Broken"), times=1)
    save.click()
    expect(fault).to_contain_text("The server could not answer")

    editor.context.clear_cookies()
    save.click()
    expect(fault).to_contain_text("no longer signed in")
    editor.request.get(f"/sign-in/{credentials.create_link(db, caller)}", max_redirects=0)

    other = device(caller)
    other.goto(address)
    weights(other)[1].fill("3")
    other.get_by_role("button", name="Save", exact=True).click()
    expect(other.get_by_text("Saved as version 2")).to_be_visible()
    save.click()
    expect(editor.locator("#theirs")).to_contain_text("Version 2 was saved while you were editing")

    editor.reload()
    expect(editor.locator("#theirs")).to_contain_text("Version 2 was saved while you were editing")
    expect(speed).to_have_value("7")
    editor.get_by_role("button", name="Save mine in its place").click()
    expect(editor.get_by_text("Saved as version 3")).to_be_visible()
    expect(editor.locator("#recovered")).to_be_hidden()
    assert trees.of_project(db, caller, project_id=project).tree.find("Speed").weight == 7


def test_a_new_tree_whose_reply_was_lost_is_saved_once(device, db, caller, project):
    add_rivals(db, caller, project)
    page = device(caller)
    page.goto(f"/projects/{project}/trees/blank")
    page.get_by_label("Metric to add").fill("speed")
    page.get_by_role("button", name="Add metric").click()
    page.get_by_role("button", name="↑ Higher is better").click()
    expect(page.get_by_label("Best", exact=True)).to_be_visible()
    page.route(page.url, lambda route: (route.fetch(max_redirects=0), route.abort()), times=1)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#fault")).to_contain_text("The server did not answer")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("link", name="Full verdict")).to_be_visible()
    assert trees.list_trees(db, caller, project_id=project, window=Window()).total == 2


def test_undo_and_redo_go_one_edit_at_a_time_even_after_a_reload(editor):
    speed, care = weights(editor)
    first = speed.input_value(), care.input_value()
    for field, keys in ((speed, "12"), (care, "34"), (speed, "56")):
        field.select_text()
        field.press_sequentially(keys)
    editor.reload()
    expect(speed).to_have_value("56")

    for keys, values in [
        (["Control+z"], ("12", "34")),
        (["Control+z", "Control+z"], first),
        (["Control+Shift+z"], ("12", first[1])),
        (["Control+y"], ("12", "34")),
    ]:
        for key in keys:
            editor.keyboard.press(key)
        expect(speed).to_have_value(values[0])
        expect(care).to_have_value(values[1])

    editor.get_by_role("link", name="Discard them").click()
    expect(speed).to_have_value(first[0])
    expect(editor.locator("#recovered")).to_be_hidden()


def test_an_open_dashboard_stops_saying_live_and_says_why(device, db, caller, project, board):
    add_rivals(db, caller, project)
    pins.add(db, caller, dashboard_id=board, new=verdict_pin(db, caller, project, "Now"))
    member = add_member(db, caller, project, "viewer")
    page = device(member)

    def says(badge, why=None):
        def on_return_to_the_tab():
            page.evaluate("document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))")
            notes = " ".join(page.get_by_role("alert").all_inner_texts())
            return page.locator(".pin header .badge").inner_text() == badge and (
                why in notes if why else not notes
            )

        eventually(on_return_to_the_tab)

    page.goto(f"/projects/{project}/dashboards/{board}")
    for end, why, mend in [
        (lambda: page.context.set_offline(True), "did not answer", lambda: page.context.set_offline(False)),
        (
            page.context.clear_cookies,
            "no longer signed in",
            lambda: page.request.get(f"/sign-in/{credentials.create_link(db, member)}", max_redirects=0),
        ),
        (
            lambda: boards.delete(db, caller, dashboard_id=board),
            '"Weekly" is deleted',
            lambda: boards.restore(db, caller, dashboard_id=board),
        ),
    ]:
        end()
        says("Not updating", why)
        mend()
        says("Live")
    members.remove(db, caller, project_id=project, member_id=member.user_id)
    says("Not updating", "Your access has ended")

    link, secret = links.create(db, caller, dashboard_id=board)
    page.goto(f"/links/{secret}/dashboard")
    says("Live")
    links.revoke(db, caller, link_id=link.id)
    says("Not updating", "was revoked")


def test_going_back_and_pressing_again_makes_another_link(device, caller, project):
    page, made = device(caller), set()
    page.goto(f"/projects/{project}/team")
    for _ in range(3):
        page.get_by_role("button", name="Make a link").click()
        made.add(page.get_by_text(re.compile("/join/")).inner_text())
        page.wait_for_load_state()
        page.go_back()
    assert len(made) == 3


def test_presses_in_the_editor_wait_for_a_slow_reply(editor):
    flips, held = editor.locator("[id^=flip-]"), []
    before = flips.all_inner_texts()
    editor.route("**/trees/*", lambda route: held.append(route), times=1)
    flips.nth(0).click()
    flips.nth(1).click()
    held[0].continue_()
    for place in (0, 1):
        expect(flips.nth(place)).not_to_have_text(before[place])
