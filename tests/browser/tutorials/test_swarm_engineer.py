import re

from playwright.sync_api import expect

from tests.support.manual import ROOT

FORM = {
    "agents": "40",
    "target_score": "0.4",
    "observation_cost": "3",
    "communication_cost": "2",
    "observation": "1-8",
    "communication": "1-16",
    "repeats": "200",
}


def in_a_line(text):
    return " ".join(text.split())


def quoted_answers():
    page = (ROOT / "docs/tutorials/swarm-engineer.md").read_text(encoding="utf-8")
    return [in_a_line(quote.replace(">", "")) for quote in re.findall(r"(?:^ +> .*\n)+", page, re.MULTILINE)]


def test_the_cheapest_ranges_are_found_and_a_policy_of_ones_own_needs_less(tutorial, page):
    built_in, own = quoted_answers()
    answer, menu = page.locator(".answer"), page.get_by_role("navigation", name="Project")

    page.get_by_label("New project").fill("Swarm")
    page.get_by_role("button", name="Create project").click()
    menu.get_by_role("link", name="Sweeps").click()
    for name, value in FORM.items():
        page.locator(f"[name={name}]").fill(value)
    page.get_by_role("checkbox", name="Imitation").uncheck()
    page.get_by_role("button", name="Start the sweep").click()
    expect(page.get_by_role("button", name="Add repeats")).to_be_visible()
    expect(answer).to_have_text(built_in)
    expect(page.locator(".plot[data-drawn]")).to_have_count(3)

    page.get_by_label("Radio cost").fill("1")
    expect(answer).to_contain_text("is direct talk, with sensor range 1 and radio range 16, at a cost of 19")
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Direct talk, sensor range 1, radio range 16")
    expect(page.locator("#replay-time")).to_contain_text("Score so far")
    menu.get_by_role("link", name="Overview").click()
    expect(answer).to_have_text(built_in)

    assert in_a_line(tutorial.run("--sensor-range 1-8")).startswith(built_in)
    assert in_a_line(tutorial.run("--policy")).startswith(own)

    menu.get_by_role("link", name="Sweeps").click()
    page.get_by_role("link", name="scout:Scout").click()
    expect(answer).to_have_text(own)
    page.get_by_role("link", name="Comparison").click()
    expect(answer).to_contain_text("ahead of direct talk and stigmergy. Communication accounts for")
    expect(page.locator(".plot[data-drawn]")).to_have_count(4)
