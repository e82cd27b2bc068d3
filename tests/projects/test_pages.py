import re

from agentgauge.features.runs import variants


def test_a_deleted_project_comes_back(site, project):
    assert "1 deleted project" in site.post(f"/projects/{project}/delete").text
    assert site.get(f"/projects/{project}").status_code == 404
    assert "is restored" in site.post(f"/projects/{project}/restore").text


def test_the_second_of_two_editors_is_told_and_keeps_their_text(site, project):
    address = f"/projects/{project}/settings"
    site.post(address, data={"name": "Quay", "revision": 1})
    late = site.post(address, data={"name": "Pier", "description": "My long text", "revision": 1})
    assert late.status_code == 409
    assert "Somebody else" in late.text
    assert "My long text" in late.text


def test_describing_a_variant_keeps_its_place_unless_its_date_is_changed(site, db, caller, project):
    made = variants.put(db, caller, project_id=project, name="b1")
    address = f"/projects/{project}/variants/{made.id}"
    fields = {"name": "b1", "date": f"{made.date:%Y-%m-%dT%H:%M}", "note": "New paths", "is_baseline": "on"}
    assert "baseline" in site.post(address, data={**fields, "revision": 1}).text
    assert variants.get(db, caller, variant_id=made.id).date == made.date
    assert site.post(address, data={**fields, "date": "soon", "revision": 2}).status_code == 422
    site.post(address, data={**fields, "date": "2026-01-02T03:04", "revision": 2})
    assert variants.get(db, caller, variant_id=made.id).date.isoformat() == "2026-01-02T03:04:00+00:00"


def test_the_menu_leads_with_the_parts_in_use(site, api, project):
    def place(title):
        return site.get(f"/projects/{project}").text.index(f">{title}</a>")

    assert place("Runs") > place("Add data")
    api.post(f"/projects/{project}/runs", json={"variant": "A"})
    assert place("Runs") < place("Add data")


def test_the_overview_lists_the_compared_variants_before_the_newest(site, api, project):
    for night in range(1, 5):
        run = api.post(f"/projects/{project}/runs", json={"variant": f"night {night}"}).json()["id"]
        api.post(f"/runs/{run}/measurements", json={"points": [{"metric": "wins", "value": 9 - night}]})
        api.patch(f"/runs/{run}", json={"state": "finished"})
    leaf = {"name": "Wins", "metric": "wins", "scale": {"worst": 0, "best": 10}}
    api.post(f"/projects/{project}/trees", json={"name": "Guards", "root": leaf})
    first = api.get(f"/projects/{project}/variants").json()["items"][0]["id"]
    api.patch(f"/variants/{first}", json={"is_baseline": True})
    top, _, table = site.get(f"/projects/{project}").text.partition(">Variants</h2>")
    assert "Make the link" in site.get(re.search(r'href="([^"]+)">Share', top)[1]).text
    assert re.findall(r"night (\d)", table) == ["1", "4", "3", "2"]


def test_the_overview_leads_on_to_the_variants_that_do_not_fit(site, db, caller, project):
    for number in range(12):
        variants.put(db, caller, project_id=project, name=f"build {number}")
    first = site.get(f"/projects/{project}").text
    assert "1–10 of 12" in first
    rest = site.get(re.search(r'href="([^"]+)#variants">Next', first)[1]).text
    assert re.findall(r"build (\d+)", rest) == ["1", "0"]
