from playwright.sync_api import expect

from agentgauge.features.runs import runs
from tests.support.projects import add_rivals, add_run


def test_a_slider_scores_again_at_once_and_the_view_has_an_address(page, db, caller, project):
    add_rivals(db, caller, project)
    page.goto(f"/projects/{project}/verdict")
    answer = page.get_by_role("heading", level=1)
    expect(answer).to_contain_text("Hare is better than Tortoise")
    expect(page.locator(".plot[data-drawn]")).to_have_count(5)

    page.get_by_role("slider", name="Weight of Care").press("End")
    expect(answer).to_contain_text("Tortoise is better than Hare")
    expect(page.locator("#ranking-chart .ytick").first).to_have_text("Tortoise")
    page.reload()
    expect(answer).to_contain_text("Tortoise is better than Hare")

    page.locator("a.node", has_text="Speed").click()
    expect(answer).to_contain_text("Hare is better than Tortoise")
    expect(page.locator("#units .point")).to_have_count(10)


def test_the_verdict_follows_a_running_run(page, db, caller, project):
    add_rivals(db, caller, project)
    run = add_run(db, caller, project, "Fox", state="running", speed=1, care=1)
    page.goto(f"/projects/{project}/verdict")
    fox = page.locator(".standings tr", has_text="Fox")
    expect(fox).to_contain_text("Not scored yet")
    runs.change(db, caller, run_id=run, state="finished")
    expect(fox.locator("strong")).to_have_text("1")


def test_the_api_reference_works_offline(page):
    page.goto("/docs")
    page.locator("[data-tag=projects]").click()
    expect(page.get_by_text("Create Project")).to_be_visible()
