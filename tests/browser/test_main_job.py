"""A first visit, from the printed link to all three methods."""

import json

from playwright.sync_api import expect


def marl_results():
    def run(level, seed):
        returns = {"episode_return": [level + seed / 4, level + seed / 2]}
        return {"absolute_metrics": returns, "step_1": {"step_count": 100, **returns}}

    def task(bonus):
        levels = {"steady": 10, "bold": 20, "idle": 1}
        return {
            name: {f"seed_{n}": run(level + bonus, n) for n in range(5)} for name, level in levels.items()
        }

    content = json.dumps({"Warehouse": {"aisle": task(0), "dock": task(3)}}).encode()
    return {"name": "results.json", "mimeType": "application/json", "buffer": content}


def test_sign_in_upload_judge_rate_and_sweep(page):
    answer = page.locator(".answer")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def go(section):
        page.get_by_role("navigation", name="Project").get_by_role("link", name=section).click()
        page.wait_for_load_state()

    page.get_by_label("New project").fill("Warehouse robots")
    press("Create project")
    go("Add data")
    page.get_by_label("Choose files").set_input_files(marl_results())
    expect(answer).to_contain_text("30 runs of 3 variants")
    press("Add to project")

    page.get_by_text("Start a tree from my metrics").click()
    press("See the verdict")
    expect(answer).to_contain_text("bold is better than steady and idle")
    expect(page.locator(".standings tbody th")).to_have_text(["bold", "steady", "idle"])
    expect(page.locator(".branches .score")).to_have_count(3)
    expect(page.locator("#ranking-chart .ytick")).to_have_count(3)

    go("Ratings")
    page.locator("main a[href*='/ratings/new']").first.click()
    page.locator("select[name=variant]").select_option("bold")
    page.get_by_label("Game type").select_option("role")
    press("Open the form")
    for criterion, level in {
        "impact": 1,
        "knowledge": 2,
        "success": 2,
        "interaction": 3,
        "deliberation": 3,
    }.items():
        page.locator(f'input[name="answer.{criterion}"][value="{level}"]').check()
    expect(page.locator("#e")).to_contain_text("E = 8.5")
    press("Submit")
    expect(answer).to_contain_text("E = 8.5")
    expect(page.locator("#radar .plot[data-drawn]")).to_be_visible()

    go("Sweeps")
    page.get_by_label("Side of the grid").fill("11")
    page.get_by_label("Repeats").fill("64")
    press("Start the sweep")
    expect(answer).to_contain_text("further")
    expect(page.locator("[data-refresh]")).to_have_count(0)
    expect(page.locator("[id^=heatmaps] .plot[data-drawn]")).to_have_count(3)
    page.locator("[id^=heatmaps-direct] .plot[data-drawn] .nsewdrag").click()
    page.get_by_label("Variant").fill("bold")
    press("Attach")
    go("Overview")
    expect(page.locator("tr", has_text="bold").last).to_contain_text("10 runs, 1 rating, an anytime score")
