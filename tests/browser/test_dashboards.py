from playwright.sync_api import expect

from agentgauge.features.dashboards import boards, pins
from tests.support.pins import verdict_pin
from tests.support.projects import add_rivals


def test_pin_arrange_share_and_revoke(page, new_page, db, caller, project):
    add_rivals(db, caller, project)
    page.goto(f"/projects/{project}/verdict")
    page.get_by_role("link", name="Pin verdict").click()
    page.get_by_role("button", name="Pin live").click()
    expect(page.locator(".pin .answer")).to_contain_text("Hare is better than Tortoise")

    page.goto(f"/projects/{project}/verdict")
    page.locator("#waterfall").get_by_role("link", name="Pin").click()
    page.get_by_label("Title").fill("The gap")
    page.get_by_role("button", name="Pin frozen").click()

    page.get_by_role("link", name="Arrange").click()
    page.get_by_label("Text").fill("Speed decides it.")
    page.get_by_role("button", name="Add the note").click()
    # The note takes the focus as the page loads.
    expect(page.locator(".pin.is-note")).to_be_focused()
    page.get_by_role("button", name="Move Note earlier").press("Enter")
    expect(page.locator(".pin h2")).to_have_text(["Quality", "Note", "The gap"])
    expect(page.get_by_role("button", name="Move Note earlier")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".pin h2")).to_have_text(["Note", "Quality", "The gap"])
    page.get_by_role("link", name="Done").click()

    page.get_by_role("link", name="Share").click()
    page.get_by_role("button", name="Make a link").click()
    expect(page.get_by_text("works only on this computer")).to_be_visible()
    link = page.locator(".snippet code").inner_text()
    stranger = new_page(phone=True)
    stranger.goto(link)
    expect(stranger.locator(".pin").first).to_have_text("Speed decides it.")
    expect(stranger.locator(".plot[data-drawn]")).to_have_count(2)
    assert stranger.evaluate("document.documentElement.scrollWidth <= innerWidth")
    stranger.goto("about:blank")

    page.get_by_text("Revoke", exact=True).click()
    page.get_by_role("button", name="Yes, revoke").click()
    expect(page.get_by_role("status")).to_have_text("The link is revoked.")
    assert stranger.request.get(link).status == 404


def test_a_report_draws_offline_and_fits_the_paper(browser, site, db, caller, project, tmp_path):
    add_rivals(db, caller, project)
    board = boards.create(db, caller, project_id=project, name="Weekly").id
    for new in (
        verdict_pin(db, caller, project, "Now"),
        verdict_pin(db, caller, project, "Why", "waterfall"),
    ):
        pins.add(db, caller, dashboard_id=board, new=new)
    report = tmp_path / "report.html"
    report.write_bytes(site.get(f"/projects/{project}/dashboards/{board}/files/report.html").content)

    page, requests, faults = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto(report.as_uri())
    expect(page.locator(".plot[data-drawn]")).to_have_count(2)
    assert (requests, faults) == ([report.as_uri()], [])

    # Paper is narrower than the screen, and Plotly is not told.
    page.emulate_media(media="print")
    edges = page.evaluate("""() => {
      document.documentElement.style.width = "600px";
      return [...document.querySelectorAll(".xtick")].map((tick) => tick.getBoundingClientRect().right);
    }""")
    assert 400 < max(edges) <= 600
    page.close()
