from playwright.sync_api import expect

from agentgauge.features.history import history
from tests.support.long_projects import Build, add_long_project, shrink
from tests.support.nightlies import VIDEO, add_nightlies


def test_a_click_on_a_bad_cell_leads_to_the_worst_run_its_video_and_its_journal(page, db, caller, project):
    add_nightlies(db, caller, project)
    page.goto(f"/projects/{project}/history")
    expect(page.locator(".answer")).to_contain_text("Overall first dropped in <n4>")
    page.get_by_label("Node").select_option("Stalls")
    expect(page.locator(".answer")).to_contain_text("Stalls first dropped in <n4>")

    cells = page.locator("#grid [data-drawn] .nsewdrag")
    cells.scroll_into_view_if_needed()
    box = cells.bounding_box()
    # The fourth build of five, in the second scenario of two.
    cell = {"x": box["width"] * 0.7, "y": box["height"] * 0.75}
    cells.hover(position=cell)
    expect(page.locator("#grid .hovertext")).to_contain_text("<n4>, fog")
    cells.click(position=cell)

    expect(page.locator(".answer")).to_contain_text("for <n4> in fog")
    worst = page.locator("#costliest tbody tr").first
    expect(worst).to_contain_text("seed 3")
    expect(worst.get_by_role("link", name="Video")).to_have_attribute("href", VIDEO)
    expect(page.locator("#journal-lines")).to_contain_text("lost the buoy")
    worst.get_by_role("link", name="Journal").click()
    page.wait_for_url("**/journals/*?agent=Tug&kind=stall")
    expect(page.locator("main")).to_contain_text("lost the buoy")


def test_a_click_on_the_whole_history_opens_those_builds(page, db, caller, project, monkeypatch):
    shrink(monkeypatch, window=10)
    good, bad = Build(0.5, seeds=(0, 1, 2)), Build(0.4, seeds=(0, 1, 2))
    add_long_project(db, caller, project, {f"night {n}": good if n < 50 else bad for n in range(1, 161)})
    history.get(db, caller, project_id=project)
    page.goto(f"/projects/{project}/history")
    expect(page.locator(".answer")).to_contain_text("Overall dropped in night 50, and has not come back")

    plot = page.locator("#whole [data-drawn] .nsewdrag")
    plot.scroll_into_view_if_needed()
    point = {"x": plot.bounding_box()["width"] * 49 / 160, "y": 20}
    plot.hover(position=point)
    expect(page.locator("#whole .hovertext")).to_contain_text("night 49 to night 50")
    plot.click(position=point)
    expect(page.locator(".answer")).to_contain_text("Overall first dropped in night 50")
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".pager")).to_contain_text("Builds 25–44 of 160")
