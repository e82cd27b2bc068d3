import re

from playwright.sync_api import expect

LOG = """Loading the harbour
[1.0] Old Pilot -> Clerk: Which berth is free?
[7.0] Clerk -> Old Pilot: Take the <b>third</b>.
[90.0] Old Pilot -> Player: Moored at last.
"""


def test_a_games_own_log_is_read_by_a_pattern_then_searched_and_tagged(page, project):
    page.goto(f"/projects/{project}/journals")
    page.get_by_role("link", name="Add a journal").click()
    page.wait_for_url("**/imports*")
    page.locator("input[type=file]").first.set_input_files(
        {"name": "harbour.log", "mimeType": "text/plain", "buffer": LOG.encode()}
    )
    page.wait_for_url("**/imports/*")
    page.get_by_label("Pattern of a log's lines").fill("[{time}] {agent} -> {to}: {text}")
    expect(page.get_by_text("1 line of the file could not be read")).to_be_visible()
    page.get_by_role("button", name=re.compile("^Add")).click()
    expect(page.get_by_text("Added 1 run")).to_be_visible()
    page.get_by_role("navigation", name="Project").get_by_role("link", name="Journals").click()
    page.get_by_role("link", name="harbour", exact=True).click()

    expect(page.get_by_role("heading", level=1)).to_contain_text("3 messages in 2 interactions")
    expect(page.locator(".plot[data-drawn]")).to_have_count(3)
    expect(page.locator("#timeline .ytick")).to_have_text(["Old Pilot", "Clerk"])

    page.get_by_label("Goal of the interaction from line 1").select_option("information")
    expect(page.locator("#interaction .figures")).to_contain_text("Time on information6 s")

    # Tagging loaded the page anew. Its script is listening once it has drawn the charts.
    expect(page.locator(".plot[data-drawn]")).to_have_count(3)
    page.get_by_label("Search").fill("third")
    expect(page.locator("#lines .said")).to_have_text(["Take the <b>third</b>."])
    expect(page).to_have_url(re.compile("search=third"))

    page.locator("#timeline .scatterlayer .point").nth(1).click(force=True)
    expect(page.locator("#lines [aria-current]")).to_contain_text("Moored at last.")
