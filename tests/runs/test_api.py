def test_a_run_has_a_task_and_a_length_which_its_end_may_correct(api, site, project):
    runs = f"/projects/{project}/runs"
    run_id = api.post(runs, json={"variant": "v1", "task": "<b>maze", "duration": 600}).json()["id"]
    assert api.patch(f"/runs/{run_id}", json={"state": "running"}).json()["duration"] == 600
    ended = api.patch(f"/runs/{run_id}", json={"state": "finished", "duration": 42.5}).json()
    assert (ended["task"], ended["duration"]) == ("<b>maze", 42.5)
    assert api.get(runs).json()["items"] == [api.get(f"/runs/{run_id}").json()] == [ended]
    page = site.get(runs).text
    assert "task: &lt;b&gt;maze" in page and "42 s" in page


def test_a_length_is_a_finite_number_of_seconds(api, project):
    for duration in ("-1", "NaN", "1e999", "true", '"ten"'):
        body = f'{{"variant": "v1", "duration": {duration}}}'
        refused = api.post(
            f"/projects/{project}/runs", content=body, headers={"Content-Type": "application/json"}
        )
        assert refused.is_client_error and refused.json()["field"] == "duration"
