from concurrent.futures import ThreadPoolExecutor


def test_a_project_is_made_renamed_deleted_and_restored(api):
    made = api.post("/projects", json={"name": " Docks "}).json()
    address = f"/projects/{made['id']}"
    assert api.patch(address, json={"name": "Quays", "revision": 1}).json()["name"] == "Quays"
    assert api.patch(address, json={"name": "Piers", "revision": 1}).status_code == 409
    assert api.delete(address).status_code == 204
    assert (api.get(address).status_code, api.get("/projects").json()["total"]) == (404, 0)
    other = api.post("/projects", json={"name": "Quays"}).json()
    assert "Rename it" in api.post(f"{address}/restore").json()["detail"]
    api.delete(f"/projects/{other['id']}")
    assert api.post(f"{address}/restore").json()["name"] == "Quays"


def test_runs_that_start_at_once_share_one_project_and_variant(api):
    def start(seed):
        project = api.post("/projects", json={"name": "Swarm", "exist_ok": True}).json()["id"]
        body = {"variant": "A", "parameters": {"seed": 2**63 + seed, "fast": True}}
        return project, api.post(f"/projects/{project}/runs", json=body).status_code

    with ThreadPoolExecutor(8) as pool:
        ((project, status),) = set(pool.map(start, range(8)))
    assert status == 201
    (variant,) = api.get(f"/projects/{project}/variants").json()["items"]
    assert variant["parameters"] == {"fast": "true"}
    seeds = {run["seed"] for run in api.get(f"/projects/{project}/runs").json()["items"]}
    assert seeds == {str(2**63 + seed) for seed in range(8)}


def test_lists_are_paged(api):
    for name in "abcde":
        api.post("/projects", json={"name": name})
    page = api.get("/projects", params={"limit": 2, "offset": 1}).json()
    assert ([item["name"] for item in page["items"]], page["total"]) == (["d", "c"], 5)


def test_a_bad_request_gets_a_problem_that_names_the_place(api, project):
    as_json = {"Content-Type": "application/json"}
    for reply, status, words in [
        (api.post("/projects", json={}), 422, "name is missing"),
        (api.post("/projects", json={"name": "a", "descripton": ""}), 422, "descripton"),
        (api.post("/projects", json={"name": "  "}), 422, "cannot be empty"),
        (api.post("/projects", json={"name": "x" * 501}), 422, "500 characters"),
        (api.post("/projects", json={"name": "Harbour"}), 409, '"Harbour"'),
        (api.post("/projects", content='{"name": "a\\u0000"}', headers=as_json), 422, "NUL"),
        (api.post("/projects", content='{"name": "a\\ud800"}', headers=as_json), 422, "character"),
        (api.post("/projects", content='{"name": ', headers=as_json), 422, "not JSON"),
        (api.post("/projects", data={"name": "a"}), 422, "Content-Type"),
        (api.get("/projects", params={"limit": 0}), 422, "limit"),
        (api.get(f"/projects/{10**30}"), 404, "no project"),
        (api.get("/nothing"), 404, "/api/v1/nothing"),
        (api.put("/projects"), 405, "PUT"),
        (
            api.post(f"/projects/{project}/runs", json={"variant": "A", "video_url": "javascript:x"}),
            422,
            "http://",
        ),
    ]:
        assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json"), (
            words
        )
        assert words in reply.json()["detail"]
    assert api.get("/projects").json()["total"] == 1
    assert api.get(f"/projects/{project}/variants").json()["total"] == 0


def test_a_run_is_started_once_for_each_key_and_a_heartbeat_does_not_revive_it(api, project):
    first, again = (
        api.post(f"/projects/{project}/runs", json={"variant": "A", "key": "k"}).json() for _ in range(2)
    )
    assert first == again
    api.patch(f"/runs/{first['id']}", json={"state": "crashed"})
    assert api.patch(f"/runs/{first['id']}", json={"state": "running"}).json()["state"] == "crashed"


def test_a_project_has_one_baseline_and_lists_variants_by_date(api, project):
    for name, date in [("b2", "2026-03-02T00:00:00+02:00"), ("b1", "2026-03-01")]:
        api.post(f"/projects/{project}/variants", json={"name": name, "date": date, "is_baseline": True})
    listed = api.get(f"/projects/{project}/variants").json()["items"]
    assert [(v["name"], v["date"], v["is_baseline"]) for v in listed] == [
        ("b1", "2026-03-01T00:00:00Z", True),
        ("b2", "2026-03-01T22:00:00Z", False),
    ]


def test_a_revoked_token_stops_working(api, stranger):
    made = api.post("/tokens", json={"name": "nightly"}).json()
    headers = {"Authorization": f"Bearer {made['token']}"}
    assert stranger.get("/api/v1/projects", headers=headers).status_code == 200
    assert made["token"] not in api.get("/tokens").text
    api.delete(f"/tokens/{made['id']}")
    assert stranger.get("/api/v1/projects", headers=headers).status_code == 401
