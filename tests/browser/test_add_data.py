import re

from playwright.sync_api import expect

from agentgauge.features.imports import drafts


def drop(page, path):
    """As from the desktop, which only the browser's own protocol can do with a folder."""
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": data})


def test_a_dropped_table_follows_its_roles_and_its_runs_can_be_left_out(page, project, tmp_path):
    (tmp_path / "out" / "deep").mkdir(parents=True)
    (tmp_path / "out" / "deep" / "trial.csv").write_text("brain,reach\nold,1\nold,2\nnew,9\n")
    page.goto(f"/projects/{project}/imports")
    drop(page, tmp_path / "out")
    answer, role = page.locator(".answer"), page.get_by_label("brain", exact=True)
    expect(answer).to_contain_text("3 runs of 1 variant")
    role.focus()
    role.select_option("variant")
    expect(answer).to_contain_text("3 runs of 2 variants")
    expect(page.locator("#answer")).to_contain_text("2 variants × 1 to 2 runs")
    expect(role).to_be_focused()
    page.get_by_role("button", name="Add to project").click()
    page.wait_for_url(f"/projects/{project}")

    page.goto(f"/projects/{project}/runs")
    expect(page.get_by_role("button", name="Leave out")).to_be_disabled()
    page.get_by_label("Tick every run").check()
    page.get_by_label("Tick 1 of new").uncheck()
    page.get_by_role("button", name="Leave out").click()
    expect(answer).to_contain_text("Verdicts leave out 2")


def test_a_pasted_log_is_previewed_as_its_pattern_is_typed(page, project):
    page.goto(f"/projects/{project}/imports")
    page.get_by_text("Paste text instead").click()
    page.get_by_label("lines of a log").fill("Map ready\n3.5 | Cook says Soup is on\n4 | Guard says Good\n")
    page.get_by_role("button", name="Preview text").click()
    expect(page.locator(".answer")).to_contain_text("cannot be added")
    expect(page.locator("#contents")).to_contain_text("4 | Guard says Good")
    page.get_by_label("Pattern").fill("{time} | {agent} says {text}")
    expect(page.locator(".answer")).to_contain_text("2 events")
    expect(page.locator("#contents")).to_contain_text(re.compile("2 events.*Map ready", re.DOTALL))


def test_a_large_folder_shows_progress_and_leads_on_to_the_project(page, project, tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "INLINE_BYTES", 0)
    for name in ("sac", "td3"):
        (tmp_path / "out" / name).mkdir(parents=True)
        (tmp_path / "out" / name / "progress.csv").write_text(f"step,reach\n1,{len(name)}\n")
    page.goto(f"/projects/{project}/imports")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "out")
    expect(page.get_by_role("group", name="Variants")).to_contain_text("td3")
    page.get_by_role("button", name="Add to project").click()
    page.wait_for_url(f"/projects/{project}")
    expect(page.get_by_text("Added 2 runs of 2 variants")).to_be_visible()
