import re

from playwright.sync_api import expect

from tests.browser.test_add_data import drop
from tests.browser.tutorials.test_swarm_engineer import in_a_line
from tests.support.manual import ROOT


def quoted_answers():
    page = (ROOT / "docs/tutorials/league.md").read_text(encoding="utf-8")
    return re.findall(r"^ +> (.*)", page, re.MULTILINE)


def test_dropped_games_lead_to_the_cross_table_and_its_cells_to_their_games(tutorial, page):
    too_close, beaten, cycle, mix = quoted_answers()
    answer, menu = page.locator(".answer"), page.get_by_role("navigation", name="Project")

    def add(name):
        menu.get_by_role("link", name="Add data").click()
        page.wait_for_url("**/imports")
        drop(page, tutorial.folder / name)
        page.get_by_role("button", name="Add to project").click()
        page.wait_for_url("**/matches*")

    tutorial.run("monday.csv 3")
    page.get_by_label("New project").fill("Bots")
    page.get_by_role("button", name="Create project").click()
    add("monday.csv")
    expect(answer).to_contain_text(too_close)

    tutorial.run("tuesday.csv 200")
    add("tuesday.csv")
    expect(answer).to_have_text(beaten)
    for sentence in (cycle, mix):
        expect(page.locator("#results")).to_contain_text(sentence)
    expect(page.locator(".plot[data-drawn]")).to_have_count(4)
    page.locator("#cross-table .plot").get_by_text("8*", exact=True).click(force=True)
    expect(answer).to_contain_text("Even took 8% of the points in 406 games against Pincer")

    page.go_back()
    page.locator("[name=scenario]").select_option("Fog")
    expect(answer).to_contain_text("In Fog: No winner: Even leads")
    assert in_a_line(tutorial.run("agentgauge rank")).startswith(beaten)
