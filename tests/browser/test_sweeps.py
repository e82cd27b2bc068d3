import pytest
from playwright.sync_api import expect

from tests.support.sweeps import SMALL


@pytest.mark.parametrize("overrides", [{"threads": 1}])
def test_start_a_sweep_watch_it_sharpen_replay_a_cell_and_attach_it(page, project):
    page.goto(f"/projects/{project}/sweeps")
    page.get_by_label("Side of the grid").fill("5")
    expect(page.locator("#estimate")).to_contain_text("must be from 6")
    page.get_by_label("Side of the grid").fill("12")
    page.get_by_label("Repeats").fill("20000")
    expect(page.locator("#estimate")).to_contain_text("1,500,000 episodes")
    page.get_by_role("button", name="Start the sweep").click()
    if page.get_by_role("heading", level=1).inner_text() == "A large sweep":
        page.get_by_role("button", name="Run it").click()

    expect(page.locator(".answer")).to_contain_text("further")
    expect(page.locator(".plot[data-drawn]")).to_have_count(3)
    page.get_by_role("button", name="Stop and keep").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    page.locator("[id^=heatmaps-direct] .plot[data-drawn] .nsewdrag").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Direct talk, sensor range 3, radio range 3")
    expect(page.locator("#replay-time")).to_contain_text("Score so far")
    page.get_by_label("Iteration").fill("200")
    final = page.locator("#replay-time").inner_text().split()[-1]
    expect(page.locator("#replay-score")).to_contain_text(f"scored {final}")
    with_views = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    page.get_by_label("Sensor ranges").uncheck()
    assert page.locator("canvas").evaluate("canvas => canvas.toDataURL()") != with_views

    page.get_by_label("Variant").fill("Talkers")
    page.get_by_role("button", name="Attach").click()
    expect(page.get_by_text("Attached to Talkers")).to_be_visible()


def test_the_report_draws_every_chart_with_no_server(browser, cli, tmp_path):
    options = [
        f"--{name}={value}" for name, value in {**SMALL, "target-score": 0.3, "mode": "direct"}.items()
    ]
    cli("sweep", *options, "--report=report.html")
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url)
    )
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator(".plot").count() > 15
    expect(page.locator(".plot:not([data-drawn])")).to_have_count(0)
    page.close()
    assert faults == []
