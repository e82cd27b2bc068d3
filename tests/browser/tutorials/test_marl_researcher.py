import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

COUNT_CLICKS = """
addEventListener("click", (event) => {
  // A label passes its click on to its field.
  if (event.target.type !== "file") sessionStorage.clicks = Number(sessionStorage.clicks ?? 0) + 1;
}, true);
"""


@pytest.fixture(autouse=True)
def quiet_mlflow(monkeypatch):
    """Its client would otherwise report its use to its makers."""
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def test_baselines_are_ranked_in_four_clicks_and_an_unchanged_script_is_compared_and_gated(
    tutorial, new_page, sign_in_link
):
    page = new_page()
    page.add_init_script(COUNT_CLICKS)
    answer = page.locator(".answer").first

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()
        page.wait_for_load_state()

    def go(section):
        page.get_by_role("navigation", name="Project").get_by_role("link", name=section).click()

    tutorial.run("baselines.py")
    page.goto(sign_in_link)
    page.get_by_label("New project").fill("Lifting")
    with page.expect_navigation():
        press("Create project")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose files").click()
    chooser.value.set_files(tutorial.folder / "baselines.json")
    expect(answer).to_contain_text("20 runs of 2 variants")
    press("Add and compare")
    press("See the verdict")
    expect(answer).to_contain_text("iql is better than iql_greedy")
    assert page.evaluate("sessionStorage.clicks") == "4"

    go("Add data")
    page.get_by_text("Send data from your own code").click()
    press("Create a token")
    expect(page.get_by_text("Your token is in the lines below")).to_be_visible()
    token = re.search(r"MLFLOW_TRACKING_TOKEN=(\S+)", page.locator("#from-code").inner_text())[1]
    tutorial.run("MLFLOW_TRACKING_URI", token=token)

    go("Overview")
    expect(page.get_by_text("cannot be compared with iql and iql_greedy yet")).to_be_visible()
    page.get_by_role("link", name="Match the runs").click()
    expect(page.get_by_label("lifting/lift-4ag-v0").last).to_have_value("lift-4ag")
    expect(page.get_by_label("{task}/absolute/mean_episode_return")).to_have_value("best_return")
    expect(page.get_by_role("checkbox", name="n_agents")).to_be_checked()
    press("Match and see the verdict")
    expect(answer).to_contain_text(
        "hysteretic is better than iql and iql_greedy, and that is unlikely to be noise"
    )

    go("Metrics")
    page.get_by_role("link", name="See the learning curves behind it").click()
    expect(page.locator(".legendtext")).to_have_text(["iql", "iql_greedy", "hysteretic"])

    failed = tutorial.run("--optimism 0", code=1)
    assert "lift-3ag" in failed and "lift-4ag" in (tutorial.folder / "gate.md").read_text(encoding="utf-8")
    tutorial.run("--baseline iql")
