import csv
import io

from tests.journal.makers import DOCK


def test_events_are_posted_read_tagged_and_judged_by_the_projects_settings(api, project):
    run = api.post(f"/projects/{project}/runs", json={"variant": "v1"}).json()
    at = f"/runs/{run['id']}"
    assert "logged no event" in api.get(f"{at}/journal").json()["detail"]
    refused = api.post(f"{at}/events", json={"events": [*DOCK, {"agent": "Ann"}]})
    assert (refused.status_code, "events[14]" in refused.json()["detail"]) == (422, True)
    assert [api.post(f"{at}/events", json={"events": DOCK, "key": "a"}).json() for _ in "12"] == [
        {"stored": 14}
    ] * 2

    journal = api.get(f"{at}/journal").json()
    missing = journal["criteria"]["knowledge"]["topics"][0]["findings"]["rows"][0]
    (line,) = api.get(f"{at}/events", params=missing["lines"]).json()["items"]
    assert (line["event"]["name"], line["outcome"]) == ("berth", "not known by then")

    assert api.put(f"{at}/interactions/8", json={"goal": "information"}).status_code == 204
    assert [each["goal"] for each in api.get(f"{at}/interactions").json()["items"]] == ["information", ""]

    settings = f"/projects/{project}/journal-settings"
    changed = api.get(settings).json() | {"gap": 5, "thresholds": {"knowledge": {"medium": 0.1, "high": 0.5}}}
    assert [api.put(settings, json=changed).status_code for _ in "12"] == [200, 409]
    assert api.put(settings, json={"gapp": 5}).status_code == 422
    (listed,) = api.get(f"/projects/{project}/journals").json()["items"]
    assert listed["outline"]["figures"]["interactions"] == 3
    pooled = api.get(f"/variants/{listed['variant_id']}/evidence").json()
    assert pooled["criteria"]["knowledge"]["suggestion"]["level"] == 3


def test_an_export_holds_no_formula_and_imports_as_the_same_journal(api, project):
    run = api.post(f"/projects/{project}/runs", json={"variant": "v1"}).json()["id"]
    api.post(f"/runs/{run}/events", json={"events": DOCK})
    exported = api.get(f"/runs/{run}/events.csv").content
    assert [row["text"] for row in csv.DictReader(io.StringIO(exported.decode()))][11] == "'=Moored."
    api.post(
        f"/projects/{project}/imports", files={"file": ("again.csv", exported + b"9,\r\n")}
    ).raise_for_status()
    again, first = api.get(f"/projects/{project}/journals").json()["items"]
    assert again["outline"] | {"title": ""} == first["outline"] | {"title": ""}
    assert (again["variant"], again["unread"]["count"]) == ("again", 1)


def test_a_form_may_say_how_times_are_written(api, project):
    imports = f"/projects/{project}/imports"
    files = {"file": ("a.csv", b"time,agent,text\n2025-19-03,Ann,Hi\n")}
    refused = api.post(imports, files=files)
    assert (refused.status_code, "time_format" in refused.json()["detail"]) == (422, True)
    assert api.post(imports, files=files, data={"time_format": "%Y-%d-%m"}).status_code == 201
    (run,) = api.get(f"/projects/{project}/runs").json()["items"]
    (line,) = api.get(f"/runs/{run['id']}/events").json()["items"]
    assert line["event"]["time"] == "2025-03-19T00:00:00"
