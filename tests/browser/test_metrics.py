from playwright.sync_api import expect

import agentgauge


def test_the_page_follows_a_run_from_its_first_point_and_opens_its_agents(page, url, token, project):
    page.goto(f"/projects/{project}/metrics")
    expect(page.get_by_text("Nothing has been measured yet")).to_be_visible()
    with agentgauge.start_run("Harbour", "<b>tugs</b>", url=url, token=token) as run:
        for step in (1, 2):
            run.log({"depth": [step, step + 2], "speed": [7, 9]}, step=step, agent=["Ada", "Bea"])
        expect(page.locator(".answer")).to_have_text("depth ends at 3 in <b>tugs</b>.")
        expect(page.get_by_text("1 run still running")).to_be_visible()
        run.log({"depth": [10, 20]}, step=3, agent=["Ada", "Bea"])
    expect(page.locator(".plot .point")).to_have_count(3)
    expect(page.locator(".legendtext")).to_have_text("<b>tugs</b>")
    expect(page.get_by_text("still running")).to_be_hidden()

    page.get_by_role("link", name="By agent").click()
    expect(page.locator(".legendtext")).to_have_text(["Ada", "Bea"])
    page.get_by_label("Metric").select_option("speed")
    expect(page.locator(".answer")).to_contain_text("speed ends at 8")


def test_the_link_that_mlflows_client_prints_opens_the_run(page, api, url):
    mlflow = f"{url}/mlflow/api/2.0/mlflow"
    run = api.post(f"{mlflow}/runs/create", json={}).json()["run"]["info"]["run_id"]
    api.post(f"{mlflow}/runs/log-metric", json={"run_id": run, "key": "gain", "value": 4, "timestamp": 1})
    page.goto(f"/mlflow/#/experiments/0/runs/{run}")
    expect(page.locator(".answer")).to_have_text('gain is 4 in "run 1" of default.')
