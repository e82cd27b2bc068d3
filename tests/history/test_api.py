from xml.etree import ElementTree

from tests.support.nightlies import VIDEO, add_nightlies
from tests.support.projects import add_tree


def test_history_leads_from_the_drop_to_the_journal_lines_and_the_video(api, db, caller, project):
    add_nightlies(db, caller, project)
    found = api.get(f"/projects/{project}/history", params={"node": "Stalls"}).json()
    (drop,) = found["history"]["drops"]
    assert (drop["variant"], drop["worst"]["scenario"], found["builds"][3]["commit"]) == (
        "<n4>",
        "fog",
        "9f2c1ab",
    )
    assert [round(point["raw"]) for point in found["history"]["grid"]["fog"]] == [0, 1, 0, 14, 14]

    cell = api.get(f"/projects/{project}/history/build", params={"variant": "<n4>", "scenario": "fog"}).json()
    worst = cell["inspection"]["leaves"][0]["worst"][0]
    assert (cell["inspection"]["reference"], worst["seed"], worst["agent"]) == ("<n1>", "3", "Tug")
    assert cell["runs"][worst["key"]] == {"has_journal": True, "video_url": VIDEO}
    assert {line["event"]["text"] for line in cell["lines"]} == {"lost the buoy"}

    for query, valid in (({"variant": "n9"}, "<n5>"), ({"variant": "<n4>", "scenario": "ice"}, "fog")):
        refused = api.get(f"/projects/{project}/history/build", params=query)
        assert (refused.status_code, valid in refused.json()["detail"]) == (422, True)


def test_the_gate_holds_the_newest_build_to_the_pinned_baseline(api, db, caller, project):
    path = f"/projects/{project}/gate"
    assert api.post(path).status_code == 422
    add_nightlies(db, caller, project)
    gate = api.post(path).json()
    assert (gate["passed"], gate["candidate"], gate["baseline"]) == (False, "<n5>", "<n1>")
    for passing in (
        {"baseline": "previous"},
        {"candidate": "<n3>"},
        {"candidate": "<n1>"},
        {"node": "Cargo"},
    ):
        assert api.post(path, json=passing).json()["passed"]
    assert 'scenario "fog", seed 3 (15), agent "Tug"' in api.post(path, params={"format": "markdown"}).text
    assert ElementTree.fromstring(api.post(path, params={"format": "junit"}).content).get("failures") == "2"


def test_a_worst_run_finds_its_journal_though_that_was_imported_apart(api, db, caller, project):
    table = "variant,seed,speed\nn1,1,0.9\nn1,2,0.2\nn1,3,0.5\n"
    events = (
        '{"variant": "n1", "seed": 2, "time": 4, "agent": "Tug", "kind": "stall", "text": "ran aground"}\n'
    )
    for file in (("events.jsonl", events), ("runs.csv", table)):
        api.post(f"/projects/{project}/imports", files={"file": file}).raise_for_status()
    add_tree(db, caller, project, speed=1)
    found = api.get(f"/projects/{project}/history/build", params={"variant": "n1"}).json()
    worst = found["inspection"]["leaves"][0]["worst"]
    assert [found["runs"][run["key"]]["has_journal"] for run in worst] == [True, False, False]
    assert [line["event"]["text"] for line in found["lines"]] == ["ran aground"]
