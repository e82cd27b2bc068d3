import json
import re
from statistics import fmean

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

MY_ANSWERS = {
    "Build 12": ("Medium", "Medium", "Sometimes", "Medium", "Medium"),
    "Build 13": ("Medium", "Complete", "Usual", "High", "Medium"),
}


def go(page, name, role="link", within=None):
    """Press something that leads to another page, and wait until that page's scripts have run."""
    with page.expect_navigation():
        (within or page).get_by_role(role, name=name, exact=True).first.click()


def open_section(page, name):
    go(page, name, within=page.get_by_role("navigation", name="Project"))


def answer(page):
    return page.locator(".answer").first


def test_two_builds_are_compared_and_the_guards_bad_night_is_explained_by_a_link(tutorial, page, new_page):
    tutorial.run("playtests.py")
    add_playtests(page, tutorial.folder / "village")
    add_ratings(page, tutorial.folder / "village")
    weigh_the_evidence(page)
    assert "8 journals hold" in tutorial.run("agentgauge journal")
    find_the_bad_night(page)
    read_the_link(new_page(phone=True), share(page))


def add_playtests(page, files):
    page.get_by_role("textbox").first.fill("Village")
    go(page, "Create project", "button")
    chosen = [files / name for name in ("Build 12.jsonl", "Build 13.jsonl", "telemetry.csv")]
    page.locator("input[type=file]").first.set_input_files(chosen)
    page.wait_for_url("**/imports/*")
    expect(answer(page)).to_contain_text("16 runs of 2 variants")
    go(page, "Add to project", "button")
    open_section(page, "Journals")
    expect(answer(page)).to_contain_text("Build 13 and Build 12 differ most in “stuck” events")
    shares = [f"{share_achieved(journal):.0%}" for journal in chosen[:2]]
    expect(page.locator("#compared tr", has_text="Goals achieved").locator("td")).to_have_text(shares)


def share_achieved(journal):
    events = map(json.loads, journal.read_text(encoding="utf-8").splitlines())
    return fmean(event["achieved"] for event in events if event["kind"] == "goal")


def add_ratings(page, files):
    open_section(page, "Ratings")
    go(page, "Import a sheet")
    page.locator("input[type=file]").set_input_files(files / "ratings.csv")
    go(page, "Preview", "button")
    go(page, "Import", "button")
    for build, answers in MY_ANSWERS.items():
        go(page, "Rate", within=page.locator("#scores tr", has_text=build))
        expect(page.locator("#criterion-success")).to_contain_text(f"The journals suggest {answers[2]}")
        for question, level in zip(page.locator(".question").all(), answers, strict=True):
            question.get_by_role("radio", name=re.compile(f"^{level}")).check()
        go(page, "Submit", "button")
    expect(answer(page)).to_contain_text("Build 13 is rated highest")
    expect(page.get_by_role("link", name="The answers of 3 raters")).to_have_count(2)


def weigh_the_evidence(page):
    open_section(page, "Overview")
    go(page, "Start a tree from my metrics")
    for evidence in ("Ratings", "Journals", "Measurements"):
        expect(page.get_by_role("region", name=evidence).get_by_role("checkbox").last).to_be_checked()
    page.get_by_role("radiogroup", name="player deaths").get_by_label("Lower").check()
    go(page, "See the verdict", "button")
    expect(answer(page)).to_contain_text("Build 13 is better than Build 12, and that is unlikely to be noise")
    expect(page.locator("#why")).to_contain_text(re.compile(r"frame time \(ms\)\s*-0\.\d"))


def find_the_bad_night(page):
    go(page, "AgentGauge")
    go(page, "Guard patrol")
    # The demo's simulation may still be running. Its page then refreshes itself.
    expect(answer(page)).to_contain_text("night 30")
    open_section(page, "History")
    expect(answer(page)).to_contain_text(re.compile("dropped in night 14.*Getting stuck"))
    go(page, "See the worst runs")
    go(page, "Journal")
    expect(page.locator("#lines li").first).to_contain_text("stuck")


def share(page):
    open_section(page, "History")
    go(page, "Share")
    page.get_by_label("Your own words").fill("Please look at the corners of the Warehouse.")
    go(page, "Make the link", "button")
    return page.locator(".snippet code").first.inner_text()


def read_the_link(stranger, link):
    stranger.goto(link)
    for words in ("dropped in night 14", "Getting stuck", "Warehouse", "cut the corners", "Please look at"):
        expect(stranger.locator("main")).to_contain_text(words)
    expect(stranger.locator(".plot[data-drawn]").first).to_be_visible()
    assert stranger.locator("a[href^='/projects']").count() == 0
